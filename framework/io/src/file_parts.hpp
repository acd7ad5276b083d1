#pragma once

// Values move between a field and a file a few megabytes at a time.

#include <cartwright/grid/cell_bytes.hpp>

#include <span>

namespace cartwright::detail {

inline std::int64_t cell_bytes_of(const FieldSource& field) {
  return std::int64_t{field.components()} * field.state().type.bytes;
}

/// A box cut into parts of one shape, which are numbered in the order of a file: x runs fastest.
/// Where the box is one stretch of the file, so is each part.
class Parts {
 public:
  Parts(const Box& whole, std::int64_t cell_bytes);

  [[nodiscard]] std::int64_t size() const { return indices_.size(); }
  /// Of a part that the end of the box does not cut short.
  [[nodiscard]] Box shape() const { return {{}, shape_}; }
  /// Empty beyond the last.
  [[nodiscard]] Box operator[](std::int64_t number) const;
  /// How many begin below `index` along `axis`, which must be the slowest that the box has.
  [[nodiscard]] std::int64_t count_below(int axis, int index) const;

 private:
  Box whole_;
  Cell shape_;
  Box indices_;
};

/// An array of which each rank has a box.
struct SpreadArray {
  Grid grid;
  Box domain;
  Box owned;
  std::int64_t cell_bytes;
  CellReader read;
};

/// Brings each of an array's Parts to one rank. The parts do not depend on the ranks. The ranks
/// whose boxes have the same range along the grid's last axis take turns at those that begin there.
class PartCollector {
 public:
  /// Collective.
  explicit PartCollector(SpreadArray array);

  [[nodiscard]] const Parts& parts() const { return parts_; }
  /// The same on all ranks.
  [[nodiscard]] std::int64_t rounds() const { return rounds_; }
  /// The number of this rank's part in a round. It is beyond the last if the rank has none.
  [[nodiscard]] std::int64_t own_part(std::int64_t round) const;

  /// Puts the values of that part into `values`. Collective.
  void collect(std::int64_t round, std::vector<std::byte>& values);

 private:
  /// The parts that a rank takes.
  struct Turns {
    std::int64_t first;
    std::int64_t step;
    std::int64_t end;
  };

  [[nodiscard]] std::int64_t part_of(int rank, std::int64_t round) const;

  SpreadArray array_;
  Parts parts_;
  std::vector<Box> blocks_;   // by rank
  std::vector<Turns> turns_;  // by rank
  std::int64_t rounds_ = 0;
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
};

/// This rank's values in small parts, and then empty ones, so that all ranks have as many.
/// Collective.
std::vector<Box> parts_to_read(const FieldSource& field);

/// Calls `write(box, values)` equally often on all ranks, until each value was given once. A box is
/// empty, or one stretch of a file in which x runs fastest and the components lie side by side.
/// Collective.
void in_stretches(const FieldSource& field,
                  const std::function<void(const Box&, std::span<const std::byte>)>& write);

}  // namespace cartwright::detail
