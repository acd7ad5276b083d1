#pragma once

#include <cartwright/comm/communicator.hpp>

#include <functional>
#include <string>
#include <vector>

namespace cartwright::bench {

/// A problem that has been solved once and compared with its closed form.
struct SolvedProblem {
  double error;  ///< the largest, over the solution's amplitude

  /// Takes so many more steps, sums or solves, and returns how often it updated each cell.
  std::function<double(int count)> go_on;
};

/// One solver or loop, on a cube of cells.
struct DeviceCheck {
  std::string name;
  double tolerance;
  int bytes_per_update;  ///< that must pass to and from memory; 0 if that is not a fixed number
  int usual_side;        ///< of a rank's block on a GPU
  SolvedProblem (*solve)(const Communicator& comm, int side);  ///< collective
};

/// The closed forms hold from so many cells a side.
inline constexpr int least_checked_side = 16;

const std::vector<DeviceCheck>& device_checks();

}  // namespace cartwright::bench
