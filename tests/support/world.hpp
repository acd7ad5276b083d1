#pragma once

#include <cartwright/comm/communicator.hpp>

namespace cartwright::testing {

/// All ranks of the test job. Between collective calls use EXPECT, not ASSERT: a rank that returns
/// early leaves the others waiting.
const Communicator& world();

inline int next_rank() { return (world().rank() + 1) % world().size(); }
inline int previous_rank() { return (world().rank() + world().size() - 1) % world().size(); }
inline bool is_last() { return world().rank() == world().size() - 1; }

/// As a message names it.
inline std::string last_rank() { return "rank " + std::to_string(world().size() - 1); }

/// As even a process grid as MPI can make.
inline std::vector<int> even_dims(int dimension) {
  std::vector<int> dims(dimension);
  MPI_Dims_create(world().size(), dimension, dims.data());
  return dims;
}

}  // namespace cartwright::testing
