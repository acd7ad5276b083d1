#include <cartwright/comm/communicator.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <cartwright/comm/blocking_section.hpp>
#include <cartwright/comm/placed_ranks.hpp>
#include <cartwright/mapping/mpi.hpp>
#include "calls/agreement.hpp"
#include "data/device.hpp"
#include "network/chooser.hpp"
#include "running/node_memory.hpp"
#include "schedules/algorithms.hpp"
#include "setup/discovery.hpp"
#include "system/new_communicator.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright {
namespace {

using detail::CommState;
using detail::RankGroup;
using Owner = detail::CommHandle::Owner;

CartesianNaming naming_of(MPI_Comm cartesian, int dimension) {
  std::vector<int> dims(dimension);
  std::vector<int> periods(dimension);
  Coords coords(dimension);
  MPI_Cart_get(cartesian, dimension, dims.data(), periods.data(), coords.data());
  return CartesianNaming(dims, {periods.begin(), periods.end()});
}

std::shared_ptr<RankGroup> split_off(MPI_Comm comm, int color, int key) {
  return std::make_shared<RankGroup>(detail::new_communicator(
      comm, [&](MPI_Comm* part) { MPI_Comm_split(comm, color, key, part); }));
}

/// The carrier holds the first group and then the second, each in its own order.
std::shared_ptr<detail::Links> links_between(const RankGroup& own, MPI_Comm both, bool is_second,
                                             MPI_Comm inter, Owner owner) {
  int remote_size = 0;
  MPI_Comm_remote_size(inter, &remote_size);
  return std::make_shared<detail::Links>(
      Topology::bipartite, split_off(both, 0, (is_second ? remote_size : 0) + own.rank), inter,
      owner, detail::consecutive_ranks(is_second ? 0 : own.size, remote_size));
}

CommState adopt_inter(MPI_Comm inter) {
  MPI_Comm merged = detail::new_communicator(
      inter, [&](MPI_Comm* made) { MPI_Intercomm_merge(inter, /*high=*/0, made); });
  const detail::CommHandle both(merged);
  const bool is_second = !detail::first_rank_is_in(merged, inter);
  CommState state;
  state.group = split_off(merged, is_second ? 1 : 0, rank_in(inter));
  state.links = links_between(*state.group, merged, is_second, inter, Owner::user);
  return state;
}

CommState adopt_intra(MPI_Comm comm) {
  CommState state;
  int kind = MPI_UNDEFINED;
  MPI_Topo_test(comm, &kind);
  if (kind == MPI_DIST_GRAPH) {
    state.group = split_off(comm, 0, 0);
    return PlacedRanks(Communicator(state)).adopt_graph(comm).state();
  }
  state.group = std::make_shared<RankGroup>(comm, Owner::user);
  int dimension = 0;
  if (kind == MPI_CART) MPI_Cartdim_get(comm, &dimension);
  if (dimension > 0) state.naming = std::make_shared<CartesianNaming>(naming_of(comm, dimension));
  return state;
}

}  // namespace

Communicator::Communicator(MPI_Comm comm) {
  if (!detail::mpi_is_running()) {
    throw Error("MPI is not running; make a cartwright::Environment first");
  }
  if (comm == MPI_COMM_NULL) throw InputError("a Communicator cannot adopt MPI_COMM_NULL");
  int is_inter = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  // The two groups of an inter-communicator cannot take a common vote.
  const BlockingSection section(comm, /*may_serve=*/is_inter == 0);
  state_ = is_inter != 0 ? adopt_inter(comm) : adopt_intra(comm);
  detail::discover_settings(state_);
  detail::skip_closing_check_if_foreign(state_);
}

int Communicator::rank() const { return state_.group->rank; }
int Communicator::size() const { return state_.group->size; }
Topology Communicator::topology() const { return detail::topology_of(state_); }

int Communicator::remote_size() const {
  if (topology() != Topology::bipartite) {
    throw InputError("only a bipartite communicator has a remote group; call size()");
  }
  return static_cast<int>(state_.links->peers.sources.size());
}

MPI_Comm Communicator::handle() const {
  return (state_.links ? state_.links->user : state_.group->user).get();
}

Communicator Communicator::base() const {
  CommState state{state_.group, nullptr, state_.naming, state_.options};
  state.options.algorithm = detail::Algorithm::automatic;
  return Communicator(std::move(state));
}

Communicator Communicator::unchecked() const { return detail::all_ranks_of(base().state()); }

Neighborhood Communicator::neighborhood() const {
  return topology() == Topology::bipartite ? detail::consecutive_ranks(0, remote_size())
                                           : detail::peers_of(state_);
}

Communicator Communicator::with_naming(CartesianNaming naming) const {
  if (naming.size() != size()) {
    throw InputError(fmt::format("the process grid {} names {} ranks and the communicator has {}",
                                 format_extents(naming.dims()), naming.size(), size()),
                     "dims");
  }
  Communicator result = *this;
  result.state_.naming = std::make_shared<CartesianNaming>(std::move(naming));
  return result;
}

const CartesianNaming& Communicator::naming() const {
  if (!has_naming()) {
    throw InputError("the communicator has no naming; attach one with with_naming()");
  }
  return *state_.naming;
}

Communicator Communicator::with_algorithm(std::string_view name) const {
  Communicator result = *this;
  result.state_.options.algorithm = detail::algorithm_named(name);
  return result;
}

Communicator Communicator::with_checks(bool on) const {
  Communicator result = *this;
  result.state_.options.checks = on ? detail::Checks::all : detail::Checks::some;
  return result;
}

Communicator Communicator::with_staging(bool on) const {
  Communicator result = *this;
  result.state_.options.all_on_device = on && !detail::has_device();
  result.state_.options.gpu_aware = !on && detail::mpi_is_gpu_aware();
  return result;
}

Communicator Communicator::with_shared_memory(bool on) const {
  Communicator result = *this;
  result.state_.options.shared_memory = on;
  return result;
}

Communicator Communicator::with_forwarding(bool on) const {
  Communicator result = *this;
  result.state_.options.forwards = on;
  return result;
}

Communicator Communicator::split(int color, int key) const {
  base().fail_together([&] {
    if (color >= 0) return;
    throw InputError(
        fmt::format("split: rank {} gives the color {}; use 0 or more", rank(), color));
  });
  const BlockingSection section(*this);
  const std::shared_ptr<RankGroup> part = split_off(state_.group->library.get(), color, key);
  detail::inherit_network(*part, *state_.group);
  return Communicator(CommState{part, nullptr, nullptr, base().state_.options});
}

Communicator Communicator::make_bipartite(bool side) const {
  const Communicator everyone = unchecked();
  detail::check_same_call(base().state(), {.errand = detail::Errand::make_bipartite});
  std::array leaders{side ? size() : rank(), side ? rank() : size()};
  everyone.allreduce(leaders, leaders, op::min);
  const int remote_leader = leaders[side ? 0 : 1];
  if (remote_leader == size()) {
    throw InputError(fmt::format(
        "make_bipartite: all {} ranks say {}; each side needs a rank at least", size(), side));
  }
  const BlockingSection section(*this);
  MPI_Comm both = state_.group->library.get();
  CommState state = split(side ? 1 : 0).state();
  MPI_Comm own = state.group->library.get();
  const int tag = state_.group->lane->next_tag(detail::Form::blocking);
  MPI_Comm inter = detail::new_communicator(
      own, [&](MPI_Comm* made) { MPI_Intercomm_create(own, 0, both, remote_leader, tag, made); });
  state.links = links_between(*state.group, both, side, inter, Owner::us);
  detail::inherit_network(*state.links->carrier, *state_.group);
  return Communicator(std::move(state));
}

const Placement* Communicator::placement() const {
  const std::optional<Placement>& placement = state_.group->placement;
  return placement ? &*placement : nullptr;
}

bool Communicator::is_isomorphic() const { return state_.links && state_.links->graph.isomorphism; }

int Communicator::ranks_on_node() const {
  const BlockingSection section(*this);
  return detail::NodeMemory::of(*state_.group).ranks();
}

const PLogP& Communicator::slowest_link() const {
  const detail::Network& network = state_.group->chooser->network();
  const std::span<const int> ranks = network.machine().ranks_by_location();
  return network.link(ranks.front(), ranks.back());
}

}  // namespace cartwright
