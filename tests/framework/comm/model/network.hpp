#pragma once

#include <cartwright/comm/communicator.hpp>

#include "framework/comm/model/serial_model.hpp"
#include "framework/comm/model/wiring.hpp"
#include "support/mpi_test.hpp"

#include <string_view>

namespace cartwright::testing {

/// A communicator, and what the model takes it to be.
struct Network {
  Communicator comm;
  Wiring wiring;
  int me;  // a member of the wiring

  /// How this rank names a member as the root.
  [[nodiscard]] Root root_at(int member) const;

  /// Whether the collective has a meaning here, and `with_algorithm(algorithm)` can run it.
  [[nodiscard]] bool offers(const Collective& collective, std::string_view algorithm) const;
};

// All are collective over `parent`, which is fully connected.

Network fully_connected_network(const Communicator& parent);
Network bipartite_network(const Communicator& parent, const std::vector<bool>& sides);
Network stencil_network(const Communicator& parent, const CartesianNaming& naming,
                        const Stencil& stencil, std::string_view mapping = "none");

/// From lists of sources and destinations.
Network listed_network(const Communicator& parent, const Wiring& wiring,
                       std::string_view mapping = "none");

/// Makes the collectives in which the ranks always compare their arguments.
Communicator past_first_checks(const Communicator& comm);

/// The world, with half of its ranks in each of two sites.
Communicator world_on_two_sites();

/// The world, named as a line with open ends.
Communicator named_line();

/// All ranks of the world on a periodic line, where each sends to the next.
Communicator ring();

/// The world, with the even ranks in one group and the odd ones in the other.
Network even_and_odd_ranks();

/// The world on a torus with as many of its three axes longer than 1 as can be, where each rank has
/// its 26 Moore neighbors.
Network moore_torus();

/// A new communicator for each topology that this many ranks allow.
std::vector<Network> all_topologies();

}  // namespace cartwright::testing
