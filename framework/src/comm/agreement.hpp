#pragma once

// Checks that take communication. Each is collective and fails on all ranks.

#include "comm/meaning.hpp"

#include <string>

namespace cartwright::detail {

std::string describe_naming(const Communicator& comm);

/// Throws an InputError unless all ranks give the same text.
void require_same(const Communicator& everyone, std::string_view subject, const std::string& text);

/// The ranks make the same call, with the same root, operator and algorithm.
void check_same_call(const CommState& comm, const Call& call, const Role& role, Form form);

/// Where whole buffers meet on a fully connected communicator, those with several axes have the
/// same extents.
void check_same_extents(const CommState& comm, const Call& call, const Role& role);

/// Every block is as long as the one that it is sent to.
void check_block_sizes(const CommState& comm, const Call& call, const Pattern& pattern);

}  // namespace cartwright::detail
