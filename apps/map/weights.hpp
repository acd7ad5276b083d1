#pragma once

#include <cartwright/mapping/work.hpp>

#include <optional>
#include <string>

namespace cartwright::app {

/// A grid and its work.
struct Weights {
  std::vector<int> cells;
  WorkSums work;
};

/// Each voxel of an image or an array is a cell, and its number is the weight. Given a list of
/// `values`, the voxels that have one of them weigh 1 and the others 0.
Weights read_weights(const std::string& file, const std::optional<std::string>& values);

}  // namespace cartwright::app
