#include "calls/choice.hpp"

#include <cartwright/error.hpp>

#include "network/chooser.hpp"
#include "running/mpi_collective.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cartwright {
namespace detail {
namespace {

/// Why the algorithm that is forced cannot run a call, if so.
std::optional<std::string> objection(const CommState& comm, const Call& call) {
  const Algorithm algorithm = comm.options.algorithm;
  if (algorithm == Algorithm::combining && !can_combine(comm, call.collective))
    return "needs an isomorphic graph and a collective without a root";
  if (algorithm == Algorithm::mpi && !mpi_has_call_for(comm, call)) {
    return comm.links && comm.links->graph.has_duplicate_edges
               ? "does not apply to a graph with two edges between the same ranks, whose blocks "
                 "MPI libraries swap"
               : "does not apply to this call on this topology";
  }
  if (is_sparse(algorithm)) return "is for alltoall_crs and alltoallv_crs";
  if (!needs_outline(algorithm)) return std::nullopt;
  if (comm.links) return "needs a fully connected communicator, such as base()";
  const std::vector<Algorithm>& offered = outlined_algorithms(call.collective);
  if (std::ranges::count(offered, algorithm) == 0) {
    std::vector<std::string_view> names(offered.size());
    std::ranges::transform(offered, names.begin(), [](Algorithm each) { return name_of(each); });
    return fmt::format("does not apply to this collective{}{}", names.empty() ? "" : ", which has ",
                       fmt::join(names, ", "));
  }
  if (algorithm == Algorithm::mesh && !comm.naming)
    return "runs along the axes of a naming, which with_naming() attaches";
  return std::nullopt;
}

void check_forced(const CommState& comm, const Call& call) {
  if (const std::optional<std::string> why = objection(comm, call)) {
    throw InputError(
        fmt::format("{}: the algorithm '{}' {}; 'auto' and 'direct' always work",
                    signature_of(call.collective).name, name_of(comm.options.algorithm), *why),
        "algorithm");
  }
}

bool is_modelled(const CommState& comm, const Call& call) {
  return !comm.links && !outlined_algorithms(call.collective).empty();
}

Explanation explain_on_graph(const CommState& comm, const Outline& call) {
  if (!can_combine(comm, call.collective))
    return {"direct", "only a call without a root on an isomorphic graph can combine messages"};
  const GraphFacts& graph = comm.links->graph;
  if (!signature_of(call.collective).is_regular() || !graph.all_have_slots)
    return {"direct", "the sizes would have to travel first"};
  return expects_gain_from_combining(graph, call.collective, call.bytes)
             ? Explanation{"combining", "for blocks this short, fewer messages outweigh more bytes"}
             : Explanation{"direct", "combining would save too few messages for the bytes it adds"};
}

}  // namespace

bool can_combine(const CommState& comm, Collective collective) {
  return comm.links && comm.links->graph.isomorphism && !signature_of(collective).has_root();
}

bool expects_gain_from_combining(const GraphFacts& graph, Collective collective,
                                 std::size_t bytes) {
  const auto factor = static_cast<double>(bytes);
  return graph.combined(signature_of(collective).sent == Blocks::one).total(factor) <
         graph.direct.total(factor);
}

Algorithm algorithm_for(const CommState& comm, const Call& call, const Role& role, Form form) {
  if (comm.options.algorithm != Algorithm::automatic) {
    check_forced(comm, call);
    return comm.options.algorithm;
  }
  // A rank that blocks in the program's own MPI call would not pass the blocks of a request on.
  const bool may_forward = form == Form::blocking || comm.options.forwards;
  if (topology_of(comm) == Topology::graph)
    return may_forward ? Algorithm::automatic : Algorithm::direct;
  if (may_forward && !comm.group->leaves_all_to_mpi && is_modelled(comm, call)) {
    const Algorithm chosen = comm.group->chooser->choose(outline_of(comm, call, role)).algorithm;
    if (chosen != Algorithm::mpi) return chosen;
  }
  return mpi_has_call_for(comm, call) ? Algorithm::mpi : Algorithm::direct;
}

}  // namespace detail

Explanation Communicator::explain(const CallDescription& description) const {
  using namespace detail;
  const Outline outline = outline_of(description, carrier_of(state_)->size);
  const Counts counts{static_cast<std::int64_t>(description.bytes) * size()};
  const bool sends_to_each = signature_of(outline.collective).sent == Blocks::equal;
  const Call call{.collective = outline.collective,
                  .send = {.bytes = description.bytes * (sends_to_each ? size() : 1)},
                  .receive = {.bytes = description.bytes},
                  .receive_counts = &counts};
  if (state_.options.algorithm != Algorithm::automatic) {
    check_forced(state_, call);
    return {name_of(state_.options.algorithm), "with_algorithm() asks for it"};
  }
  if (!description.blocking) {
    return {name_of(algorithm_for(state_, call, {}, Form::non_blocking)),
            "it completes even while other ranks block in the program's own MPI calls"};
  }
  if (topology() == Topology::graph) return explain_on_graph(state_, outline);
  Explanation explanation = is_modelled(state_, call)
                                ? state_.group->chooser->choose(outline).explanation
                                : Explanation{"mpi", "nothing better is known for this call"};
  if (explanation.algorithm == "mpi" && !mpi_has_call_for(state_, call))
    return {"direct", "it is the only algorithm for this call"};
  return explanation;
}

}  // namespace cartwright
