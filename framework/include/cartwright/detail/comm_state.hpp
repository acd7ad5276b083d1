#pragma once

#include <cartwright/naming.hpp>

#include <memory>

namespace cartwright::detail {

struct RankGroup;
struct Links;

enum class Algorithm {
  automatic,
  mpi,
  direct,
  combining,
  personalized,
  non_blocking,
  locality_personalized,
  locality_non_blocking,
  ring,
  mesh,
  hypercube,
  split,
  pairwise,
  wide_area,
};

struct CommOptions {
  Algorithm algorithm = Algorithm::automatic;
  bool checks = false;
  bool shared_memory = true;
  bool all_on_device = false;  // treat host data as a device's, to run that code on a CPU
  bool gpu_aware = false;      // MPI takes device addresses
};

/// All that a Communicator is.
struct CommState {
  std::shared_ptr<RankGroup> group;
  std::shared_ptr<Links> links;  // null if it is fully connected
  std::shared_ptr<const CartesianNaming> naming;
  CommOptions options;
};

}  // namespace cartwright::detail
