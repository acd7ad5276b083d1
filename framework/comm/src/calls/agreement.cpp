#include "calls/agreement.hpp"

#include <cartwright/detail/failure.hpp>
#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "running/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cartwright {
namespace detail {
namespace {

bool closes_with_check = true;

}  // namespace

std::string describe_naming(const Communicator& comm) {
  if (!comm.has_naming()) return "none";
  const CartesianNaming& naming = comm.naming();
  const std::vector<int> periods(naming.periods().begin(), naming.periods().end());
  return fmt::format("{} (periods {}; {})", format_extents(naming.dims()), fmt::join(periods, ","),
                     naming.order() == Order::row_major ? "row-major" : "column-major");
}

void check_same_call(const CommState& comm, CallSummary call) {
  if (comm.options.checks == Checks::none) return;
  call.is_checked = comm.options.checks == Checks::all;
  if (!call.is_checked && ledger_of(comm).try_enter(call.digest())) return;
  Comparison(comm, {call}).require_agreement();
}

void check_at_close(const Communicator& world) {
  if (!closes_with_check) return;
  Comparison(world.state(), {{.errand = Errand::end_of_program}}, Ledger::balance_of_all())
      .require_agreement();
  Comparison::finish_unattended();
}

void skip_closing_check() { closes_with_check = false; }

void skip_closing_check_if_foreign(const CommState& comm) {
  const bool is_foreign = !first_rank_is_in(carrier_of(comm)->library.get(), MPI_COMM_WORLD);
  if (all_ranks_of(comm).allreduce(is_foreign, op::logical_or)) skip_closing_check();
}

}  // namespace detail

void Communicator::fail_together(const std::function<void()>& work) const {
  const Communicator everyone = detail::all_ranks_of(state_);
  std::string failure = detail::failure_of(work, rank());
  detail::check_same_call(state_, {.errand = detail::Errand::fail_together});
  const int first_failed =
      everyone.allreduce(failure.empty() ? everyone.size() : everyone.rank(), op::min);
  if (first_failed == everyone.size()) return;
  everyone.bcast(failure, first_failed);
  detail::throw_failure(failure);
}

void Communicator::require_same(std::string_view subject, const std::string& text) const {
  const Communicator everyone = detail::all_ranks_of(state_);
  detail::check_same_call(state_, {.errand = detail::Errand::fail_together});
  std::string first = text;
  everyone.bcast(first);
  everyone.fail_together([&] {
    if (text == first) return;
    throw InputError(fmt::format("the ranks disagree on the {}: rank 0 has {}, and rank {} has {}",
                                 subject, first, everyone.rank(), text));
  });
}

}  // namespace cartwright
