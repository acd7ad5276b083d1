#pragma once

// Which band cuts are worth trying.

#include "methods/bands.hpp"

namespace cartwright::detail {

/// The positions' coordinates along some independent directions, in steps of `unit`.
struct Frame {
  static constexpr int unit = 12;  // keeps halves, thirds and quarters of a step apart

  std::vector<std::vector<int>> coords;  // by axis, by point; from 0
  std::vector<double> spans;
  std::vector<double> crossing;  // the weight that crosses a plane, for each position in it
  std::vector<bool> closed;      // periodic, so that even the first cut is two
};

/// The grid's axes and, if it has other directions, those of the stencil's own lattice.
std::vector<Frame> make_frames(const BandProblem& problem);

/// One way to cut: the axes in turn, and the number of bands across each but the last.
struct Recipe {
  std::vector<int> axes;
  std::vector<int> counts;
  double estimate = 0;  // of the weight cut, per position
};

/// At least one and at most `most`, by a rough estimate.
std::vector<Recipe> best_recipes(const Frame& frame, double part_size, std::size_t most);

}  // namespace cartwright::detail
