// From a call to the operation that carries it out.

#include <cartwright/comm/collectives.hpp>

#include "calls/call_checks.hpp"
#include "calls/choice.hpp"
#include "network/chooser.hpp"
#include "running/execution_cache.hpp"
#include "running/mpi_collective.hpp"
#include "running/sizing_execution.hpp"
#include "schedules/direct.hpp"

#include <array>

namespace cartwright::detail {
namespace {

/// Plans one call. All ranks come to the same algorithm.
class Planner {
 public:
  Planner(const CommState& comm, const Call& call, Form form)
      : comm_(comm),
        examined_{call, form},
        is_checked_(form == Form::persistent || comm.options.checks == Checks::all) {
    if (is_checked_) {
      check_fully(comm, examined_, [&] { examine(); });
    } else {
      examine();
      comparison_ = spot_check(comm, examined_);
    }
  }

  [[nodiscard]] const ExaminedCall& examined() const { return examined_; }

  std::unique_ptr<Operation> operation() {
    std::unique_ptr<Operation> made =
        examined_.algorithm == Algorithm::mpi
            ? make_mpi_collective(comm_, examined_.call, examined_.role, examined_.form,
                                  examined_.pattern)
            : execution();
    if (comparison_) made->await(std::move(comparison_));
    return made;
  }

  std::unique_ptr<Execution> execution() {
    const Channel channel(comm_, signature().name, examined_.form);
    Operands operands(examined_.call, examined_.role, comm_.options,
                      /*keep=*/examined_.form != Form::blocking);
    if (!needs_outline(examined_.algorithm)) {
      operands.guard_against_overlap(examined_.call, pattern());
    } else if (examined_.role.sends && examined_.role.receives &&
               may_overlap(examined_.call.send, examined_.call.receive)) {
      operands.copy_before_sending();
    }
    if (is_forced_to_combine() && !knows_all_sizes() && examined_.form != Form::persistent) {
      return std::make_unique<SizingExecution>(channel, comm_.links, pattern(),
                                               std::move(operands));
    }
    auto execution =
        std::make_unique<Execution>(channel, as_run(schedule(channel)), std::move(operands));
    if (has_mailboxes()) execution->open_mailboxes(*comm_.links->graph.machine);
    return execution;
  }

 private:
  [[nodiscard]] const Signature& signature() const {
    return signature_of(examined_.call.collective);
  }

  void examine() {
    examined_.role = role_in(comm_, examined_.call);
    examined_.algorithm = algorithm_for(comm_, examined_.call, examined_.role, examined_.form);
    if (needs_pattern(comm_, examined_)) pattern();
  }

  const Pattern& pattern() {
    if (!examined_.pattern) examined_.pattern = pattern_of(comm_, examined_.call, examined_.role);
    return *examined_.pattern;
  }

  [[nodiscard]] bool has_mailboxes() const {
    return examined_.form == Form::persistent && topology_of(comm_) == Topology::graph &&
           comm_.options.uses_mailboxes();
  }
  [[nodiscard]] bool is_forced_to_combine() const {
    return examined_.algorithm == Algorithm::combining;
  }
  [[nodiscard]] bool may_combine() const {
    return examined_.algorithm != Algorithm::direct &&
           can_combine(comm_, examined_.call.collective);
  }
  [[nodiscard]] bool knows_all_sizes() const {
    return signature().is_regular() && comm_.links->graph.all_have_slots;
  }

  /// Unless sizes are checked, an empty message is what tells a receiver that expects more.
  [[nodiscard]] Schedule as_run(Schedule schedule) const {
    if (is_checked_ && examined_.call.collective != Collective::barrier)
      schedule.drop_empty_messages();
    return schedule;
  }

  Schedule schedule(const Channel& channel) {
    if (needs_outline(examined_.algorithm)) {
      return comm_.group->chooser->schedules(examined_.algorithm,
                                             outline_of(comm_, examined_.call, examined_.role),
                                             comm_.naming.get())(comm_.group->rank);
    }
    return examined_.form == Form::persistent ? priced_schedule(channel) : estimated_schedule();
  }

  /// A call that runs once cannot afford a vote, so it goes by what is known of the graph.
  Schedule estimated_schedule() {
    if (may_combine() && knows_all_sizes()) {
      const GraphFacts& graph = comm_.links->graph;
      if (is_forced_to_combine() || expects_gain_from_combining(graph, examined_.call.collective,
                                                                examined_.role.block_bytes())) {
        return combining_schedule(*graph.isomorphism, pattern(),
                                  HopSizes(*graph.isomorphism, examined_.role.block_bytes()));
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

    const auto price = [&](const Schedule& schedule) {
      const RankGroup& ranks = *comm_.group;
      return cost_of(as_run(schedule), ranks.chooser->network(), ranks.rank, has_mailboxes())
          .total();
    };
    std::array prices{price(direct), price(combining)};
    all_ranks_of(comm_).allreduce(prices, prices, op::max);
    return prices[1] < prices[0] ? std::move(combining) : std::move(direct);
  }

  const CommState& comm_;
  ExaminedCall examined_;
  bool is_checked_;
  std::unique_ptr<Comparison> comparison_;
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
  const Algorithm asked = state_.options.algorithm;
  Ledger* ledger = state_.options.checks == Checks::none ? nullptr : &ledger_of(state_);
  if (cache != nullptr && cache->run(call, asked, ledger)) return;
  Planner planner(state_, call, Form::blocking);
  const ExaminedCall& examined = planner.examined();
  if (examined.algorithm == Algorithm::mpi) {
    if (call_mpi_in_place(state_, call, examined.role)) return;
  } else if (cache != nullptr) {
    if (cache->run(call, asked, nullptr)) return;  // it was due for a comparison
    return cache->run_and_keep(call, summary_of(state_, examined), planner.execution());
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
