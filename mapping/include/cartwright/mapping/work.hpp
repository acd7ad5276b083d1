#pragma once

#include <cartwright/mapping/decomposition.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace cartwright {

/// The weights of a box of cells, in a grid of 1 to 3 axes.
struct CellWeights {
  std::array<int, 3> begin = {0, 0, 0};
  std::array<int, 3> extents = {1, 1, 1};
  std::vector<float> values = {};  ///< x fastest
};

/// What is summed over cells.
enum class Tally {
  work,           ///< their weights, as whole numbers, so that no sum depends on its order
  working_cells,  ///< 1 for each whose weight is not 0
};

/// All that a search for cuts knows of the work: the sum over each of the boxes into which `cuts`
/// divide the grid, x fastest. An empty list leaves its axis whole.
using WorkSums = std::function<std::vector<std::int64_t>(const Cuts& cuts, Tally tally)>;

/// The greatest of the weights. Throws an InputError if one is negative or not finite.
float greatest_weight(const CellWeights& part, int dimension);

/// Throws an InputError unless `greatest`, the greatest weight of a whole grid, is above 0.
void require_work(float greatest);

/// The sums over one `part` of a grid of `cells`, whose `greatest` weight sets their unit. Those of
/// all parts add up to the grid's. It keeps 12 bytes a cell, and 8 more to count working cells.
WorkSums work_sums(const std::vector<int>& cells, CellWeights part, float greatest);

}  // namespace cartwright
