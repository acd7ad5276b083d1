#include <cartwright/mapping/reorder.h>

#include <cartwright/error.hpp>
#include <cartwright/mapping/mpi.hpp>
#include <cartwright/mapping/traffic_record.hpp>
#include <cartwright/text.hpp>

#include "gather_edges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace cartwright {
namespace {

thread_local std::string last_error;

/// A communicator of our own, freed at the end.
class Scratch {
 public:
  explicit Scratch(MPI_Comm comm) : comm_(comm) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (comm_ != MPI_COMM_NULL) MPI_Comm_free(&comm_);
  }
  operator MPI_Comm() const { return comm_; }

 private:
  MPI_Comm comm_;
};

/// The first `count` ranks, without a topology; null on the others.
MPI_Comm first_ranks(MPI_Comm comm, int count) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(comm, rank_in(comm) < count ? 0 : MPI_UNDEFINED, 0, &part);
  return part;
}

/// Names the environment variable in an error that its value causes.
template <class Read>
auto reading(const char* variable, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", variable, error.what()));
  }
}

Objective objective_setting(MPI_Comm comm, Objective usual) {
  const std::string name = shared_setting(comm, "CARTWRIGHT_OBJECTIVE");
  return name.empty() ? usual
                      : reading("CARTWRIGHT_OBJECTIVE", [&] { return objective_named(name); });
}

void announce(MPI_Comm comm, const std::string& what, const std::string& description) {
  const char* verbose = std::getenv("CARTWRIGHT_VERBOSE");
  if (rank_in(comm) != 0 || verbose == nullptr || *verbose == '\0' || *verbose == '0') return;
  fmt::print(stderr, "cartwright: {}: {}\n", what, description);
}

/// The record's edges among some processes, numbered by their places in the list.
std::vector<GraphEdge> recorded_edges(const std::string& path, std::span<const int> world_ranks) {
  const TrafficRecord record = reading(
      "CARTWRIGHT_TRAFFIC", [&] { return read_traffic_record(path, size_of(MPI_COMM_WORLD)); });
  std::vector<int> rank_of(record.ranks, no_rank);
  for (int rank = 0; rank < std::ssize(world_ranks); ++rank) rank_of.at(world_ranks[rank]) = rank;
  std::vector<GraphEdge> edges;
  for (const auto& [from, to, bytes] : record.edges) {
    if (rank_of[from] != no_rank && rank_of[to] != no_rank)
      edges.push_back({rank_of[from], rank_of[to], bytes});
  }
  return edges;
}

/// The placement by the record in CARTWRIGHT_TRAFFIC, if there is one. `machine` has the first
/// ranks of `comm`.
std::optional<Placement> place_as_recorded(MPI_Comm comm, const Machine& machine,
                                           const std::string& what) {
  const std::string path = shared_setting(comm, "CARTWRIGHT_TRAFFIC");
  if (path.empty()) return std::nullopt;
  // A process that has been moved plays another's part in the record, and is where that belongs.
  // So its further communicators keep their order, unless they start from the world again.
  static std::atomic<bool> was_moved = false;
  std::vector<int> world_ranks(size_of(comm));
  const int world_rank = rank_in(MPI_COMM_WORLD);
  MPI_Allgather(&world_rank, 1, MPI_INT, world_ranks.data(), 1, MPI_INT, comm);
  const bool is_world =
      size_of(comm) == size_of(MPI_COMM_WORLD) && std::ranges::is_sorted(world_ranks);
  int keeps_order = was_moved && !is_world ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &keeps_order, 1, MPI_INT, MPI_MAX, comm);
  world_ranks.resize(machine.ranks());

  const Objective objective = objective_setting(comm, Objective::sum);
  Placement placement = share_placement(comm, [&] {
    if (keeps_order == 0) return place_graph(recorded_edges(path, world_ranks), machine, objective);
    Placement kept = place_graph({}, machine);
    std::iota(kept.rank_at.begin(), kept.rank_at.end(), 0);
    return kept;
  });
  const int rank = rank_in(comm);
  if (rank < machine.ranks() && placement.rank_at[rank] != rank) was_moved = true;
  if (keeps_order == 0) announce(comm, what, describe_recorded(placement));
  return placement;
}

Stencil parse_stencil(std::string_view text, std::optional<int> dimension) {
  const bool is_list = text.find_first_of("+-0123456789") == 0;
  return is_list ? Stencil::parse_offsets(text) : Stencil::named(text, dimension);
}

/// A setting holds for a whole program, which may make grids of several shapes. Where it does not
/// fit, the default serves.
void warn_of_default(MPI_Comm comm, const char* variable, const std::string& why) {
  static bool warned = false;
  if (rank_in(comm) != 0 || std::exchange(warned, true)) return;
  fmt::print(stderr, "cartwright: warning: {} is ignored for a grid that it does not fit: {}\n",
             variable, why);
}

Stencil stencil_setting(MPI_Comm comm, int dimension) {
  const std::string text = shared_setting(comm, "CARTWRIGHT_STENCIL");
  if (text.empty()) return von_neumann(dimension);
  const bool is_lattice = lowercase(text).starts_with('d');
  Stencil stencil = reading("CARTWRIGHT_STENCIL", [&] {
    return parse_stencil(text, is_lattice ? std::nullopt : std::optional(dimension));
  });
  if (stencil.dimension() == dimension) return stencil;
  warn_of_default(comm, "CARTWRIGHT_STENCIL",
                  fmt::format("it has {} axes and the grid {}", stencil.dimension(), dimension));
  return von_neumann(dimension);
}

std::string method_setting(MPI_Comm comm, const ProcessGraph& graph, const Machine& machine) {
  std::string method = shared_setting(comm, "CARTWRIGHT_MAPPING");
  if (method.empty()) return "best";
  const std::string why =
      reading("CARTWRIGHT_MAPPING", [&] { return why_not_applicable(graph, machine, method); });
  if (why.empty()) return method;
  warn_of_default(comm, "CARTWRIGHT_MAPPING", why);
  return "best";
}

/// The first ranks of `machine`.
Machine first_of(const Machine& machine, int count) {
  std::vector<Location> locations(count);
  for (int rank = 0; rank < count; ++rank) locations[rank] = machine.location(rank);
  return Machine(std::move(locations));
}

int create_cart(MPI_Comm comm, int ndims, const int* dims, const int* periods, const char* stencil,
                MPI_Comm* cart) {
  if (ndims <= 0) return MPI_Cart_create(comm, ndims, dims, periods, /*reorder=*/0, cart);
  const CartesianNaming naming({dims, dims + ndims}, std::vector<bool>(periods, periods + ndims));
  if (naming.size() > size_of(comm)) {
    throw InputError(fmt::format("the grid {} needs {} ranks and the communicator has {}",
                                 format_extents(naming.dims()), naming.size(), size_of(comm)));
  }
  const ProcessGraph graph(naming, stencil != nullptr ? parse_stencil(trim(stencil), ndims)
                                                      : stencil_setting(comm, ndims));
  const Machine machine = first_of(detect_machine(comm), naming.size());
  const std::string what = format_extents(naming.dims()) + " grid";
  std::optional<Placement> placement = place_as_recorded(comm, machine, what);
  if (!placement) {
    const std::string method = method_setting(comm, graph, machine);
    const Objective objective = objective_setting(comm, Objective::time);
    placement = share_placement(comm, [&] { return place(graph, machine, method, objective); });
    announce(comm, what, describe(*placement, /*in_bytes=*/false));
  }

  *cart = MPI_COMM_NULL;
  const Scratch members(first_ranks(comm, naming.size()));
  if (members == MPI_COMM_NULL) return MPI_SUCCESS;
  return MPI_Cart_create(Scratch(apply_placement(members, *placement)), ndims, dims, periods,
                         /*reorder=*/0, cart);
}

/// One vertex of a dist graph, as a message.
class Vertex {
 public:
  Vertex(int indegree, const int* sources, const int* source_weights, int outdegree,
         const int* destinations, const int* destination_weights)
      : words_{indegree, outdegree, source_weights != MPI_UNWEIGHTED ? 1 : 0} {
    const auto append = [&](const int* values, int count) {
      for (int i = 0; i < count; ++i) words_.push_back(values == MPI_UNWEIGHTED ? 1 : values[i]);
    };
    append(sources, indegree);
    append(source_weights, indegree);
    append(destinations, outdegree);
    append(destination_weights, outdegree);
  }

  /// All ranks' outgoing edges, on rank 0. Those out of range are left for MPI to judge.
  [[nodiscard]] std::vector<GraphEdge> gather_edges(MPI_Comm comm) const {
    std::vector<GraphEdge> mine;
    for (int i = 0; i < outdegree(); ++i) {
      const GraphEdge edge{rank_in(comm), destinations()[i], destinations()[outdegree() + i]};
      if (edge.to >= 0 && edge.to < size_of(comm) && edge.weight >= 0) mine.push_back(edge);
    }
    return detail::gather_edges(comm, mine);
  }

  /// Sends this vertex to `to` and becomes the one from `from`.
  void swap_with(MPI_Comm comm, int to, int from) {
    const auto mine = static_cast<int>(words_.size());
    int theirs = 0;
    MPI_Sendrecv(&mine, 1, MPI_INT, to, 0, &theirs, 1, MPI_INT, from, 0, comm, MPI_STATUS_IGNORE);
    std::vector<int> received(theirs);
    MPI_Sendrecv(words_.data(), mine, MPI_INT, to, 0, received.data(), theirs, MPI_INT, from, 0,
                 comm, MPI_STATUS_IGNORE);
    words_ = std::move(received);
  }

  int create_graph(MPI_Comm comm, MPI_Info info, MPI_Comm* graph) const {
    const bool weighted = words_[2] != 0;
    return MPI_Dist_graph_create_adjacent(
        comm, indegree(), sources(), weighted ? sources() + indegree() : MPI_UNWEIGHTED,
        outdegree(), destinations(), weighted ? destinations() + outdegree() : MPI_UNWEIGHTED, info,
        /*reorder=*/0, graph);
  }

 private:
  [[nodiscard]] int indegree() const { return words_[0]; }
  [[nodiscard]] int outdegree() const { return words_[1]; }
  [[nodiscard]] const int* sources() const { return words_.data() + 3; }
  [[nodiscard]] const int* destinations() const { return sources() + indegree() + indegree(); }

  std::vector<int> words_;  // the degrees, whether it is weighted, then the four lists
};

int create_graph(MPI_Comm parent, Vertex vertex, MPI_Info info, MPI_Comm* graph) {
  const Scratch comm(
      first_ranks(parent, size_of(parent)));  // our messages must not meet the user's
  const Machine machine = detect_machine(comm);
  std::optional<Placement> placement = place_as_recorded(comm, machine, "graph");
  if (!placement) {
    const Objective objective = objective_setting(comm, Objective::sum);
    const std::vector<GraphEdge> edges = vertex.gather_edges(comm);
    placement = share_placement(comm, [&] { return place_graph(edges, machine, objective); });
    announce(comm, "graph", describe(*placement, /*in_bytes=*/false));
  }
  const Scratch placed(apply_placement(comm, *placement));
  vertex.swap_with(comm, placement->rank_at[rank_in(comm)], rank_in(placed));
  return vertex.create_graph(placed, info, graph);
}

/// No exception may reach C. Bad arguments are met on all ranks; anything else on one.
template <class Call>
int guarded(MPI_Comm comm, const Call& call) noexcept {
  try {
    return call();
  } catch (const InputError& error) {
    last_error = error.what();
    return MPI_ERR_ARG;
  } catch (const std::exception& error) {
    fmt::print(stderr, "cartwright: error on rank {}: {}\n", rank_in(comm), error.what());
    return MPI_Abort(comm, 1);
  }
}

}  // namespace
}  // namespace cartwright

int cartwright_cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                           const char* stencil, MPI_Comm* cart) {
  return cartwright::guarded(
      comm, [&] { return cartwright::create_cart(comm, ndims, dims, periods, stencil, cart); });
}

int cartwright_dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                          const int* sourceweights, int outdegree,
                                          const int destinations[], const int* destweights,
                                          MPI_Info info, MPI_Comm* graph) {
  return cartwright::guarded(comm, [&] {
    return cartwright::create_graph(
        comm, {indegree, sources, sourceweights, outdegree, destinations, destweights}, info,
        graph);
  });
}

const char* cartwright_last_error() { return cartwright::last_error.c_str(); }
