#pragma once

// Which of a call's blocks share memory. Those of a halo interleave, and share none.

#include <cartwright/detail/data.hpp>

#include <cstdint>
#include <span>

namespace cartwright::detail {

/// The address of the last byte of a block that has any.
std::uintptr_t last_byte(const Strided& block);

/// Exact for parts of one array. Where that would take long, it says yes.
bool may_share_bytes(const Strided& a, const Strided& b);

struct Sharing {
  bool of_sent_and_received = false;
  bool among_received = false;
};

Sharing sharing_of(std::span<const Strided> sent, std::span<const Strided> received);

}  // namespace cartwright::detail
