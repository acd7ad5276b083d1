#include "running/operation.hpp"

#include <cartwright/error.hpp>

#include "running/comparison.hpp"

#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

namespace cartwright::detail {
namespace {

using Clock = std::chrono::steady_clock;

// After a failure, some of the messages that an operation waits for may never come.
constexpr std::chrono::seconds patience{3};

constexpr unsigned polls_between_probes = 32;
constexpr unsigned polls_before_yielding = 1U << 12U;

/// Polling shared memory alone would hold up the messages that MPI has under way.
void let_mpi_progress() {
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
}

}  // namespace

std::vector<Operation*> Operation::on_duty;

Operation::Operation() = default;
Operation::~Operation() = default;

void Operation::await(std::unique_ptr<Comparison> comparison) {
  comparison_ = std::move(comparison);
}

bool Operation::is_compared(bool may_block) {
  if (!comparison_->is_done(may_block)) return false;
  comparison_->failure() ? fail(comparison_->failure()) : comparison_.reset();
  return true;
}

void Operation::idle(unsigned polls) {
  if (polls % polls_between_probes != 0) return;
  let_mpi_progress();
  if (polls >= polls_before_yielding) std::this_thread::yield();
}

void Operation::start() {
  if (given_up_) throw std::logic_error("a request that has failed cannot be started again");
  if (active_) {
    throw std::logic_error("a request was started again before it had finished; wait for it first");
  }
  handed_out_ = false;
  deadline_.reset();
  active_ = true;
  try {
    begin();
  } catch (...) {
    give_up();
    throw;
  }
  on_duty_ = has_duties();
  if (on_duty_) on_duty.push_back(this);
}

void Operation::step(bool may_block) {
  try {
    if (!comparison_ || is_compared(may_block && !deadline_))
      active_ = !advance(may_block && !deadline_);
    if (active_ && deadline_ && Clock::now() > *deadline_) give_up();
  } catch (...) {
    fail(std::current_exception());
    give_up();
  }
  if (on_duty_ && !(active_ && has_duties())) {
    on_duty_ = false;
    std::erase(on_duty, this);
  }
}

void Operation::give_up() {
  cancel();
  active_ = false;
  given_up_ = true;
}

void Operation::fail(std::exception_ptr failure) {
  if (!failure_) failure_ = std::move(failure);
  if (!deadline_) deadline_ = Clock::now() + patience;
}

void Operation::throw_failure() {
  if (handed_out_) throw std::logic_error("the request's handle was released; wait with MPI_Wait");
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

bool Operation::test() {
  serve_duties();
  if (active_) step(/*may_block=*/false);
  if (active_) {
    let_mpi_progress();
    return false;
  }
  throw_failure();
  return true;
}

void Operation::run_to_end() {
  for (unsigned polls = 1; active_; ++polls) {
    step(/*may_block=*/on_duty.size() == (on_duty_ ? 1U : 0U) && !Server::any_is_open());
    if (!active_) break;
    pause(polls);
  }
}

void Operation::wait() {
  run_to_end();
  throw_failure();
}

MPI_Request Operation::hand_out() {
  MPI_Request* request = sole_request();
  if (request == nullptr) {
    throw InputError(
        "only a request that is one MPI call on contiguous host data, with the last index fastest, "
        "has an MPI_Request; call wait() on this one");
  }
  comparison_.reset();
  handed_out_ = true;
  active_ = false;
  return std::exchange(*request, MPI_REQUEST_NULL);
}

Request Operation::started(std::unique_ptr<Operation> operation) {
  Operation& running = *operation;
  Request request(std::move(operation));
  running.start();
  return request;
}

void Operation::retire(std::unique_ptr<Operation> operation) noexcept {
  if (!operation) return;
  if (!mpi_is_running()) {
    std::erase(on_duty, operation.get());
    return;
  }
  // The other ranks may know nothing of an exception here, and never do their part.
  if (std::uncaught_exceptions() > 0) operation->fail(nullptr);
  operation->run_to_end();
  if (operation->failure_ && std::uncaught_exceptions() == 0) {
    end_job_for_lost_failure(operation->failure_);
  }
  if (operation->given_up_) {
    // MPI may still use its buffers. They are never freed, as Kokkos is gone at exit.
    static auto& abandoned = *new std::vector<std::unique_ptr<Operation>>;
    abandoned.push_back(std::move(operation));
  }
}

void Operation::step_those_on_duty() {
  // Backwards, since an operation that is done takes itself off the list.
  for (std::size_t i = on_duty.size(); i > 0; --i) on_duty[i - 1]->step(/*may_block=*/false);
}

void Operation::wait_for(MPI_Request& request) {
  if (any_has_duties()) return wait_until([&] { return is_done(request); });
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void Operation::pause(unsigned polls) {
  serve_duties();
  idle(polls);
}

void Operation::pause_without_serving(unsigned polls) {
  step_those_on_duty();
  idle(polls);
}

}  // namespace cartwright::detail
