#pragma once

#include <cartwright/grid/box.hpp>

#include "bench/benchmark.hpp"
#include "bench/rank_grid.hpp"

namespace cartwright::bench {

/// A rank's cells and their ghosts in one host array without padding, x fastest. The value of a
/// cell tells its place in the whole grid.
class HaloBlock : public Payload {
 public:
  /// The block at `coords`, with `cells` a side.
  HaloBlock(RankGrid grid, const Coords& coords, int cells);

  void prepare(int stamp) override;
  [[nodiscard]] bool is_right(int stamp) const override;

  [[nodiscard]] const RankGrid& grid() const { return grid_; }
  [[nodiscard]] const Box& owned() const { return owned_; }
  [[nodiscard]] const Box& whole() const { return whole_; }
  [[nodiscard]] std::byte* bytes() { return reinterpret_cast<std::byte*>(values_.data()); }
  [[nodiscard]] double* at(Cell cell);

 private:
  /// Nothing beyond a wall.
  [[nodiscard]] std::optional<double> label(Cell cell, int stamp) const;
  [[nodiscard]] bool is_read(Cell cell) const;

  RankGrid grid_;
  Box owned_{{0, 0, 0}, {1, 1, 1}};
  Box whole_ = owned_;
  std::vector<double> values_;
};

}  // namespace cartwright::bench
