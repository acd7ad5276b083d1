#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace cartwright::detail {

/// Does jobs in the order in which they come, and none after one has thrown. A job may run on
/// another thread, so it must call neither MPI, HDF5 nor Kokkos.
class Worker {
 public:
  /// Without a thread, `add` does the job itself.
  explicit Worker(bool has_thread);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Waits for the job that is running, and drops the others.
  ~Worker();

  void add(std::function<void()> job);
  [[nodiscard]] bool is_idle();
  /// Returns when it is idle, or throws what a job has thrown.
  void wait();

 private:
  void serve();
  void attempt(const std::function<void()>& job);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;  // the first stays until it is done
  bool is_ending_ = false;
  std::exception_ptr failure_;  // others read it only while there are no jobs
  std::thread thread_;
};

}  // namespace cartwright::detail
