#include "framework/comm/model/network.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::testing {

Root Network::root_at(int member) const {
  if (wiring.topology != Topology::bipartite) return member;
  const std::vector<bool>& sides = wiring.sides;
  const auto rank =
      static_cast<int>(std::count(sides.begin(), sides.begin() + member, sides[member]));
  return sides[member] == sides[me] ? Root::local(rank) : Root::remote(rank);
}

bool Network::offers(const Collective& collective, std::string_view algorithm) const {
  using enum Name;
  const auto is_among = [&](std::initializer_list<Name> names) {
    return std::ranges::count(names, collective.name) > 0;
  };
  if (collective.is_scan() && wiring.topology != Topology::fully_connected) return false;
  if (algorithm == "combining") {
    return wiring.topology == Topology::graph && !collective.has_root() && comm.has_naming() &&
           wiring.is_isomorphic(comm.naming());
  }
  if (algorithm == "auto" || algorithm == "direct") return true;
  if (algorithm != "mpi") {
    if (wiring.topology != Topology::fully_connected) return false;
    if (algorithm == "pairwise") return is_among({alltoall});
    if (algorithm == "split") return is_among({bcast, reduce, allreduce, scan, exscan});
    if (algorithm == "wide-area")
      return is_among({bcast, reduce, allreduce, scatter, gather, allgather});
    return collective.is_regular() && !is_among({barrier}) &&
           (algorithm != "mesh" || comm.has_naming());
  }
  switch (wiring.topology) {
    case Topology::fully_connected:
      return !is_among({gatherv, scatterv, alltoallv, alltoallw, reduce_scatterv});
    case Topology::bipartite:
      return is_among({barrier, allreduce, allgather, alltoall});
    default:
      return is_among({allgather, allgatherv, alltoall, alltoallv, alltoallw}) &&
             !wiring.has_duplicate_edges();
  }
}

Network fully_connected_network(const Communicator& parent) {
  return {parent, fully_connected(parent.size()), parent.rank()};
}

Network bipartite_network(const Communicator& parent, const std::vector<bool>& sides) {
  return {parent.make_bipartite(sides[parent.rank()]), bipartite(sides), parent.rank()};
}

Network stencil_network(const Communicator& parent, const CartesianNaming& naming,
                        const Stencil& stencil, std::string_view mapping) {
  const Communicator graph = parent.with_naming(naming).make_graph(stencil, mapping);
  return {graph, stencil_graph(naming, stencil), graph.rank()};
}

Network listed_network(const Communicator& parent, const Wiring& wiring, std::string_view mapping) {
  const auto& [sources, destinations] = wiring.members[parent.rank()];
  const Communicator graph = parent.make_graph({sources.begin(), sources.end()},
                                               {destinations.begin(), destinations.end()}, mapping);
  return {graph, wiring, graph.rank()};
}

Communicator past_first_checks(const Communicator& comm) {
  for (int call = 0; call < first_checked_calls; ++call) comm.fail_together([] {});
  return comm;
}

Communicator world_on_two_sites() {
  const int ranks = world().size();
  return adopted_on(ranks == 1 ? "1x1" : fmt::format("1x{}/1x{}", ranks / 2, (ranks + 1) / 2));
}

Communicator named_line() { return world().with_naming(CartesianNaming({world().size()})); }

Communicator ring() {
  const CartesianNaming line({world().size()}, {true});
  return stencil_network(world(), line, Stencil(std::vector<Offset>{{1}})).comm;
}

Network even_and_odd_ranks() {
  std::vector<bool> sides(world().size());
  for (int rank = 1; rank < world().size(); rank += 2) sides[rank] = true;
  return bipartite_network(world(), sides);
}

Network moore_torus() {
  return stencil_network(world(), CartesianNaming(even_dims(3), {true, true, true}), moore(3));
}

std::vector<Network> all_topologies() {
  std::vector<Network> networks{fully_connected_network(world().split(0)), moore_torus()};
  if (world().size() > 1) networks.push_back(even_and_odd_ranks());
  return networks;
}

}  // namespace cartwright::testing
