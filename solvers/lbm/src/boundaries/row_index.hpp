#pragma once

#include <cartwright/grid/box.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cartwright::detail {

/// Finds the items of a list that belong to the cells of a box. On the host.
class RowIndex {
 public:
  RowIndex() = default;
  explicit RowIndex(const Box& owned) : owned_(owned) {}

  /// The list has grown to `size` by items of `cell`. Cells come in their order, x fastest.
  void note(Cell cell, std::size_t size) {
    if (size == xs_.size()) return;
    starts_.resize(row_of(cell.y, cell.z) + 1, std::ssize(xs_));
    xs_.resize(size, cell.x);
  }

  template <class Visit>
  void for_each_in(const Box& box, const Visit& visit) const {
    if (xs_.empty()) return;
    const bool has_whole_rows = box.extent(0) == owned_.extent(0);
    const int rows_at_once = has_whole_rows ? box.extent(1) : 1;
    for (int z = box.begin.z; z < box.end.z; ++z) {
      for (int y = box.begin.y; y < box.end.y; y += rows_at_once) {
        auto first = xs_.begin() + start_of(row_of(y, z));
        auto last = xs_.begin() + start_of(row_of(y, z) + rows_at_once);
        if (!has_whole_rows) {
          first = std::lower_bound(first, last, box.begin.x);
          last = std::lower_bound(first, last, box.end.x);
        }
        for (; first != last; ++first) visit(first - xs_.begin());
      }
    }
  }

 private:
  [[nodiscard]] std::int64_t row_of(int y, int z) const {
    return std::int64_t{z - owned_.begin.z} * owned_.extent(1) + y - owned_.begin.y;
  }
  [[nodiscard]] std::int64_t start_of(std::int64_t row) const {
    return row < std::ssize(starts_) ? starts_[row] : std::ssize(xs_);
  }

  Box owned_;
  std::vector<std::int64_t> starts_;  // by row
  std::vector<int> xs_;               // by item
};

}  // namespace cartwright::detail
