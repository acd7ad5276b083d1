#include "running/comparison.hpp"

#include <cartwright/error.hpp>

#include "data/mpi_types.hpp"
#include "running/operation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

struct RankedCall {
  CallSummary call;
  int rank;
};

/// The claims of some ranks. If any two calls differ, so do the least and the greatest.
struct Findings {
  RankedCall least;
  RankedCall greatest;
  std::uint64_t block_imbalance;
  std::uint64_t earlier_imbalance;
  std::size_t longest_block;
  bool data_has_left;
};

struct MergeFindings {
  Findings operator()(const Findings& a, const Findings& b) const {
    const auto pick = [](const RankedCall& x, const RankedCall& y, bool least) {
      return (x.call == y.call ? x.rank < y.rank : (x.call < y.call) == least) ? x : y;
    };
    return {pick(a.least, b.least, true),
            pick(a.greatest, b.greatest, false),
            a.block_imbalance + b.block_imbalance,
            a.earlier_imbalance + b.earlier_imbalance,
            std::max(a.longest_block, b.longest_block),
            a.data_has_left || b.data_has_left};
  }
};

const MpiReduction& merging_of_findings() {
  using Merge = CommutativeOp<MergeFindings>;
  static constexpr Merge merge{};
  static const MpiReduction how({&reduction_kind<Findings, Merge>, &merge});
  return how;
}

std::optional<std::string> objection_to(const Findings& findings) {
  constexpr auto advice = "run with CARTWRIGHT_CHECK=1 to see which";
  const auto [first, second] =
      std::minmax(findings.least, findings.greatest,
                  [](const RankedCall& a, const RankedCall& b) { return a.rank < b.rank; });
  if (first.call != second.call) {
    return fmt::format("the ranks disagree on a collective: rank {} has {}, and rank {} has {}",
                       first.rank, describe(first.call, second.call), second.rank,
                       describe(second.call, first.call));
  }
  if (findings.earlier_imbalance != 0) {
    return fmt::format(
        "the ranks disagreed on the kind, a size, the root or the operator of a collective before "
        "{}, so its results are wrong; {}",
        name_of(first.call), advice);
  }
  if (findings.block_imbalance == 0) return std::nullopt;
  return fmt::format("{}: a block is not as long as the one that it is sent to; {}",
                     name_of(first.call), advice);
}

}  // namespace

struct Comparison::State {
  bool is_done(bool may_block) {
    if (request == MPI_REQUEST_NULL) return true;
    if (may_block) MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!may_block && !detail::is_done(request)) return false;
    if (const auto why = objection_to(findings))
      failure = std::make_exception_ptr(InputError(*why));
    if (findings.data_has_left && findings.least.call != findings.greatest.call)
      ledger_of(comm).spoil(failure);
    return true;
  }

  CommState comm;  // Open MPI does not keep a communicator for the collectives under way on it
  Findings findings;
  MPI_Request request = MPI_REQUEST_NULL;
  std::exception_ptr failure = nullptr;
};

Comparison::Comparison(const CommState& comm, const Claim& claim, std::uint64_t more_balance) {
  attend(/*may_block=*/false);
  if (ledger_of(comm).spoiled_by() && claim.call.errand != Errand::end_of_program)
    std::rethrow_exception(ledger_of(comm).spoiled_by());
  const RankedCall mine{claim.call, carrier_of(comm)->rank};
  state_ = std::make_unique<State>(State{
      comm,
      {mine, mine, claim.block_imbalance, ledger_of(comm).close() + more_balance,
       claim.longest_block, claim.call.form == Form::non_blocking && !claim.call.is_checked}});
  // No other collective runs on these.
  MPI_Comm apart = comm.links ? comm.links->lane->comm() : comm.group->messages.get();
  MPI_Iallreduce(MPI_IN_PLACE, &state_->findings, 1, merging_of_findings().type(),
                 merging_of_findings().op(), apart, &state_->request);
}

Comparison::~Comparison() {
  if (state_->request != MPI_REQUEST_NULL) unattended().push_back(std::move(state_));
}

bool Comparison::is_done(bool may_block) { return state_->is_done(may_block); }

void Comparison::require_agreement() {
  const bool may_serve = carrier_of(state_->comm)->may_serve;
  for (unsigned polls = 1; !is_done(!Operation::any_has_duties()); ++polls)
    may_serve ? Operation::pause(polls) : Operation::pause_without_serving(polls);
  if (failure()) std::rethrow_exception(failure());
}

std::exception_ptr Comparison::failure() const { return state_->failure; }

bool Comparison::calls_differ() const {
  return state_->findings.least.call != state_->findings.greatest.call;
}

std::size_t Comparison::longest_block() const { return state_->findings.longest_block; }

void Comparison::finish_unattended() { attend(/*may_block=*/true); }

void Comparison::attend(bool may_block) {
  std::erase_if(unattended(), [&](const std::unique_ptr<State>& state) {
    if (!state->is_done(may_block)) return false;
    if (state->failure) end_job_for_lost_failure(state->failure);
    return true;
  });
}

std::vector<std::unique_ptr<Comparison::State>>& Comparison::unattended() {
  static auto& states = *new std::vector<std::unique_ptr<State>>;  // MPI may use them to its end
  return states;
}

}  // namespace cartwright::detail
