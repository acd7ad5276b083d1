// From a call to the operation that carries it out.

#include <cartwright/comm/collectives.hpp>

#include "comm/agreement.hpp"
#include "comm/choice.hpp"
#include "comm/network/chooser.hpp"
#include "comm/options.hpp"
#include "comm/run/execution_cache.hpp"
#include "comm/run/mpi_collective.hpp"
#include "comm/run/sizing_execution.hpp"
#include "comm/schedules/direct.hpp"

#include <array>

namespace cartwright::detail {
namespace {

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
  [[nodiscard]] Algorithm algorithm() const { return algorithm_; }

  std::unique_ptr<Operation> operation() {
    if (algorithm_ == Algorithm::mpi) return make_mpi_collective(comm_, call_, role_, form_);
    return execution();
  }

  std::unique_ptr<Execution> execution() {
    const Channel channel(comm_, signature().name, form_);
    Operands operands(call_, role_, comm_.options, /*keep=*/form_ != Form::blocking);
    if (!needs_outline(algorithm_)) {
      operands.guard_against_overlap(call_, pattern());
    } else if (role_.sends && role_.receives && may_overlap(call_.send, call_.receive)) {
      operands.copy_before_sending();
    }
    if (is_forced_to_combine() && !knows_all_sizes() && form_ != Form::persistent) {
      return SizingExecution::make(channel, comm_.links, pattern(), std::move(operands));
    }
    Schedule chosen = schedule(channel);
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
    algorithm_ = algorithm_for(comm_, call_, role_);
  }

  const Pattern& pattern() {
    if (!pattern_) pattern_ = pattern_of(comm_, call_, role_);
    return *pattern_;
  }

  [[nodiscard]] bool has_mailboxes() const {
    return form_ == Form::persistent && topology_of(comm_) == Topology::graph &&
           uses_mailboxes(comm_.options);
  }
  [[nodiscard]] bool is_forced_to_combine() const { return algorithm_ == Algorithm::combining; }
  [[nodiscard]] bool may_combine() const {
    return algorithm_ != Algorithm::direct && can_combine(comm_, call_.collective);
  }
  [[nodiscard]] bool knows_all_sizes() const {
    return signature().is_regular() && comm_.links->graph.all_have_slots;
  }

  Schedule schedule(const Channel& channel) {
    if (needs_outline(algorithm_)) {
      return comm_.group->chooser->schedules(algorithm_, outline_of(comm_, call_, role_),
                                             comm_.naming.get())(comm_.group->rank);
    }
    return form_ == Form::persistent ? priced_schedule(channel) : estimated_schedule();
  }

  /// A call that runs once cannot afford a vote, so it goes by what is known of the graph.
  Schedule estimated_schedule() {
    if (may_combine() && knows_all_sizes()) {
      const GraphFacts& graph = comm_.links->graph;
      if (is_forced_to_combine() ||
          expects_gain_from_combining(graph, call_.collective, role_.block_bytes())) {
        return combining_schedule(*graph.isomorphism, pattern(),
                                  HopSizes(*graph.isomorphism, role_.block_bytes()));
      }
    }
    return direct_schedule(pattern());
  }

  /// The schedule whose slowest rank is faster.
  Schedule priced_schedule(const Channel& channel) {
    Schedule direct = direct_schedule(pattern());
    if (!may_combine()) return direct;
    const GraphFacts& graph = comm_.links->graph;
    if (!is_forced_to_combine() &&
        graph.combined(pattern().one_block_for_all).overhead >= graph.direct.overhead) {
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
  Algorithm algorithm_ = Algorithm::automatic;
  std::optional<Pattern> pattern_;
};

/// The cache keeps no execution that must first send sizes, or that depends on a naming.
ExecutionCache* cache_for(const CommState& comm, const Call& call) {
  const Algorithm algorithm = comm.options.algorithm;
  const bool may_schedule =
      comm.links ? comm.links->topology == Topology::graph
                 : algorithm != Algorithm::automatic || !comm.group->leaves_all_to_mpi;
  if (!may_schedule || algorithm == Algorithm::mpi || algorithm == Algorithm::mesh ||
      (algorithm == Algorithm::combining && comm.links && !comm.links->graph.all_have_slots) ||
      !ExecutionCache::takes(call, comm.options)) {
    return nullptr;
  }
  std::shared_ptr<ExecutionCache>& cache = comm.links ? comm.links->cache : comm.group->cache;
  if (!cache) cache = std::make_shared<ExecutionCache>();
  return cache.get();
}

}  // namespace

void Collectives::run(const Call& call) const {
  ExecutionCache* cache = cache_for(state_, call);
  if (cache != nullptr && cache->run(call, state_.options.algorithm)) return;
  Planner planner(state_, call, Form::blocking);
  if (planner.algorithm() == Algorithm::mpi) {
    if (call_mpi_in_place(state_, call, planner.role())) return;
  } else if (cache != nullptr) {
    return cache->run_and_keep(call, state_.options.algorithm, planner.execution());
  }
  Operation::started(planner.operation()).wait();
}

Request Collectives::start(const Call& call) const {
  return Operation::started(Planner(state_, call, Form::non_blocking).operation());
}

Request Collectives::prepare(const Call& call) const {
  return Request(Planner(state_, call, Form::persistent).operation(), /*persistent=*/true);
}

}  // namespace cartwright::detail
