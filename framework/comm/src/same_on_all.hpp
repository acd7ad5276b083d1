#pragma once

#include <cartwright/comm/communicator.hpp>

#include <string>
#include <string_view>

namespace cartwright::detail {

/// Throws an InputError on all ranks unless they have the same `text`, which tells of `what`.
/// Collective.
void check_same_on_all(const Communicator& comm, std::string_view what, const std::string& text);

}  // namespace cartwright::detail
