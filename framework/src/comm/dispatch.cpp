// From a call to the operation that carries it out: the checks, and the choice of an algorithm.

#include <cartwright/comm/collectives.hpp>

#include <cartwright/error.hpp>

#include "comm/agreement.hpp"
#include "comm/options.hpp"
#include "comm/run/execution_cache.hpp"
#include "comm/run/mpi_collective.hpp"
#include "comm/run/sizing_execution.hpp"
#include "comm/schedules/direct.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright::detail {
namespace {

bool can_combine(const CommState& comm, const Call& call) {
  return comm.links && comm.links->graph.isomorphism && !signature_of(call.collective).has_root();
}

void check_algorithm(const CommState& comm, const Call& call) {
  const char* name = signature_of(call.collective).name;
  if (comm.options.algorithm == Algorithm::combining && !can_combine(comm, call)) {
    throw InputError(
        fmt::format("{}: the algorithm 'combining' needs an isomorphic graph and a collective "
                    "without a root; 'auto' and 'direct' always work",
                    name),
        "algorithm");
  }
  if (comm.options.algorithm == Algorithm::mpi && !mpi_has_call_for(comm, call)) {
    const bool has_duplicates = comm.links && comm.links->graph.has_duplicate_edges;
    throw InputError(
        fmt::format("{}: the algorithm 'mpi' does not apply {}; 'auto' and 'direct' always work",
                    name,
                    has_duplicates ? "to a graph with two edges between the same ranks, whose "
                                     "blocks MPI libraries swap"
                                   : "to this call on this topology"),
        "algorithm");
  }
}

bool goes_to_mpi(const CommState& comm, const Call& call) {
  return comm.options.algorithm == Algorithm::mpi ||
         (comm.options.algorithm == Algorithm::automatic && topology_of(comm) != Topology::graph &&
          mpi_has_call_for(comm, call));
}

/// Plans one call. All ranks come to the same algorithm.
class Planner {
 public:
  Planner(const CommState& comm, const Call& call, Form form)
      : comm_(comm),
        call_(call),
        form_(form),
        is_checked_(form == Form::persistent || comm.options.checks) {
    if (!is_checked_) {
      examine();
      return;
    }
    all_ranks_of(comm).fail_together([&] {
      examine();
      if (comm.links || !signature().is_regular()) pattern();
    });
    check_same_call(comm, call, role_, form);
    check_same_extents(comm, call, role_);
    if (pattern_) check_block_sizes(comm, call, *pattern_);
  }

  [[nodiscard]] const Role& role() const { return role_; }

  std::unique_ptr<Operation> operation() {
    if (goes_to_mpi(comm_, call_)) return make_mpi_collective(comm_, call_, role_, form_);
    return execution();
  }

  std::unique_ptr<Execution> execution() {
    const Channel channel(comm_, signature().name, form_);
    Operands operands(call_, role_, comm_.options, /*keep=*/form_ != Form::blocking);
    operands.guard_against_overlap(call_, pattern());
    if (is_forced_to_combine() && !knows_all_sizes() && form_ != Form::persistent) {
      return SizingExecution::make(channel, comm_.links, pattern(), std::move(operands));
    }
    Schedule chosen = form_ == Form::persistent ? priced_schedule(channel) : estimated_schedule();
    // Unless sizes are checked, an empty message is what tells a receiver that expects more.
    if (is_checked_ && call_.collective != Collective::barrier) chosen.drop_empty_messages();
    auto execution = std::make_unique<Execution>(channel, chosen, std::move(operands));
    if (has_mailboxes()) execution->open_mailboxes(*comm_.links->graph.machine);
    return execution;
  }

 private:
  [[nodiscard]] const Signature& signature() const { return signature_of(call_.collective); }

  void examine() {
    role_ = role_in(comm_, call_);
    if (comm_.options.algorithm != Algorithm::automatic) check_algorithm(comm_, call_);
  }

  const Pattern& pattern() {
    if (!pattern_) pattern_ = pattern_of(comm_, call_, role_);
    return *pattern_;
  }

  [[nodiscard]] bool has_mailboxes() const {
    return form_ == Form::persistent && topology_of(comm_) == Topology::graph &&
           uses_mailboxes(comm_.options);
  }
  [[nodiscard]] bool is_forced_to_combine() const {
    return comm_.options.algorithm == Algorithm::combining;
  }
  [[nodiscard]] bool may_combine() const {
    return comm_.options.algorithm != Algorithm::direct && can_combine(comm_, call_);
  }
  [[nodiscard]] bool knows_all_sizes() const {
    return signature().is_regular() && comm_.links->graph.all_have_slots;
  }
  [[nodiscard]] std::size_t block_bytes() const {
    return std::max(role_.sent_block, role_.received_block);
  }
  [[nodiscard]] const Cost& cost_of_combining() {
    const GraphFacts& graph = comm_.links->graph;
    return pattern().one_block_for_all ? graph.combined_allgather : graph.combined_alltoall;
  }

  /// A call that runs once cannot afford a vote, so it goes by what is known of the graph.
  Schedule estimated_schedule() {
    if (may_combine() && knows_all_sizes()) {
      const GraphFacts& graph = comm_.links->graph;
      const auto bytes = static_cast<double>(block_bytes());
      if (is_forced_to_combine() || cost_of_combining().total(bytes) < graph.direct.total(bytes)) {
        return combining_schedule(*graph.isomorphism, pattern(),
                                  HopSizes(*graph.isomorphism, block_bytes()));
      }
    }
    return direct_schedule(pattern());
  }

  /// The schedule whose slowest rank is faster.
  Schedule priced_schedule(const Channel& channel) {
    Schedule direct = direct_schedule(pattern());
    if (!may_combine()) return direct;
    const GraphFacts& graph = comm_.links->graph;
    if (!is_forced_to_combine() && cost_of_combining().overhead >= graph.direct.overhead) {
      return direct;
    }
    HopSizes sizes(*graph.isomorphism, pattern());
    exchange_now(channel, HopSizes::schedule(*graph.isomorphism, pattern()),
                 std::as_writable_bytes(std::span(sizes.table())));
    Schedule combining = combining_schedule(*graph.isomorphism, pattern(), sizes);
    if (is_forced_to_combine()) return combining;

    const auto price = [&](Schedule schedule) {
      if (call_.collective != Collective::barrier) schedule.drop_empty_messages();
      return cost_of(schedule, *graph.machine, comm_.group->rank, has_mailboxes()).total();
    };
    std::array prices{price(direct), price(combining)};
    all_ranks_of(comm_).allreduce(prices, prices, op::max);
    return prices[1] < prices[0] ? std::move(combining) : std::move(direct);
  }

  const CommState& comm_;
  const Call& call_;
  Form form_;
  bool is_checked_;
  Role role_;
  std::optional<Pattern> pattern_;
};

void run_on_graph_with_cache(const CommState& comm, const Call& call) {
  std::shared_ptr<ExecutionCache>& cache = comm.links->cache;
  if (!cache) cache = std::make_shared<ExecutionCache>();
  if (cache->run(call, comm.options.algorithm)) return;
  cache->run_and_keep(call, comm.options.algorithm,
                      Planner(comm, call, Form::blocking).execution());
}

/// The cache keeps no execution that must first send sizes.
bool is_for_cache(const CommState& comm, const Call& call) {
  if (topology_of(comm) != Topology::graph) return false;
  const Algorithm algorithm = comm.options.algorithm;
  return algorithm != Algorithm::mpi &&
         (algorithm != Algorithm::combining || comm.links->graph.all_have_slots) &&
         ExecutionCache::takes(call, comm.options);
}

}  // namespace

void Collectives::run(const Call& call) const {
  if (is_for_cache(state_, call)) return run_on_graph_with_cache(state_, call);
  Planner planner(state_, call, Form::blocking);
  if (goes_to_mpi(state_, call) && call_mpi_in_place(state_, call, planner.role())) return;
  Operation::started(planner.operation()).wait();
}

Request Collectives::start(const Call& call) const {
  return Operation::started(Planner(state_, call, Form::non_blocking).operation());
}

Request Collectives::prepare(const Call& call) const {
  return Request(Planner(state_, call, Form::persistent).operation(), /*persistent=*/true);
}

}  // namespace cartwright::detail
