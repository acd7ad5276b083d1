#pragma once

#include <cartwright/comm/buffer.hpp>

namespace cartwright::detail {

/// The same shape as `piece`, without gaps, at `data`.
Strided packed_like(const Strided& piece, std::byte* data);

bool is_packed(const Strided& piece);

/// Copies between two arrays of one shape in one memory space. On a device it does not wait.
void copy_strided(const Strided& to, const Strided& from, bool on_device);

}  // namespace cartwright::detail
