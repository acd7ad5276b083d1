#pragma once

#include <cartwright/detail/data.hpp>

namespace cartwright::detail {

/// The same shape as `piece`, without gaps.
Strided packed_like(const Strided& piece);

/// How to copy between two arrays of one shape: as runs of bytes, with axes merged where both sides
/// allow. Axis 0 runs fastest. It holds no addresses.
struct Runs {
  Runs(const Strided& to, const Strided& from);

  bool operator==(const Runs&) const = default;
  [[nodiscard]] Runs reversed() const;
  [[nodiscard]] std::size_t bytes() const { return count * run_bytes; }

  std::size_t run_bytes = 1;
  std::size_t count = 1;
  int axes = 0;
  // Plain arrays, since device code reads them.
  std::size_t extents[Strided::max_axes] = {1, 1};
  std::size_t to_strides[Strided::max_axes] = {};
  std::size_t from_strides[Strided::max_axes] = {};
};

/// Both arrays lie in one memory space. On a device it does not wait.
void copy_strided(const Runs& runs, std::byte* to, const std::byte* from, bool on_device);

struct CopyEnds {
  std::byte* to;
  const std::byte* from;
};

/// Two copies on the host in one pass, for arrays that share cache lines.
void copy_side_by_side(const Runs& runs, CopyEnds first, CopyEnds second);

}  // namespace cartwright::detail
