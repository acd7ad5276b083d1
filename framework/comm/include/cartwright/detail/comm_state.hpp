#pragma once

#include <cartwright/naming.hpp>

#include <cstdint>
#include <memory>

namespace cartwright::detail {

struct RankGroup;
struct Links;

enum class Algorithm : std::uint8_t {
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

/// In which collectives the ranks compare their arguments.
enum class Checks : std::uint8_t {
  none,  // for the library's own
  some,  // the first, and then one now and then
  all,
};
struct CommOptions {
  // Side by side, these three are tested at once on the way of a short call.
  Algorithm algorithm = Algorithm::automatic;
  Checks checks = Checks::none;
  bool all_on_device = false;  // treat host data as a device's, to run that code on a CPU

  bool gpu_aware = false;  // MPI takes device addresses
  bool shared_memory = true;
  bool forwards = false;  // in requests too, since no rank blocks in MPI meanwhile

  /// Mailboxes lie on the host, so they would undo what a GPU-aware MPI saves.
  [[nodiscard]] bool uses_mailboxes() const { return shared_memory && !gpu_aware; }
};

/// All that a Communicator is.
struct CommState {
  std::shared_ptr<RankGroup> group;
  std::shared_ptr<Links> links;  // null if it is fully connected
  std::shared_ptr<const CartesianNaming> naming;
  CommOptions options;
};

}  // namespace cartwright::detail
