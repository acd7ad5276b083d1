#include "worker.hpp"

#include <pthread.h>
#include <sched.h>

#include <csignal>
#include <system_error>

namespace cartwright::detail {
namespace {

/// A new thread is bound as its rank is, and would take turns with it beside idle cores. The system
/// still keeps it within the job's cpuset.
void run_on_any_core() {
#ifdef __linux__
  cpu_set_t all;
  CPU_ZERO(&all);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) CPU_SET(cpu, &all);
  sched_setaffinity(0, sizeof(all), &all);
#endif
}

void leave_signals_to_other_threads() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

}  // namespace

Worker::Worker(bool has_thread) {
  try {
    if (has_thread) thread_ = std::thread(&Worker::serve, this);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it then does without one
  }
}

Worker::~Worker() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock held(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Worker::add(std::function<void()> job) {
  if (!thread_.joinable()) return attempt(job);
  const std::scoped_lock held(mutex_);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

bool Worker::is_idle() {
  const std::scoped_lock held(mutex_);
  return jobs_.empty();
}

void Worker::wait() {
  std::unique_lock held(mutex_);
  changed_.wait(held, [&] { return jobs_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void Worker::serve() {
  leave_signals_to_other_threads();
  run_on_any_core();
  std::unique_lock held(mutex_);
  while (true) {
    changed_.wait(held, [&] { return is_ending_ || !jobs_.empty(); });
    if (is_ending_) return;
    const std::function<void()> job = std::move(jobs_.front());
    held.unlock();
    attempt(job);
    held.lock();
    jobs_.pop_front();
    changed_.notify_all();
  }
}

void Worker::attempt(const std::function<void()>& job) {
  try {
    if (!failure_) job();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

}  // namespace cartwright::detail
