#pragma once

#include <cartwright/comm/request.hpp>

#include <cartwright/detail/server.hpp>
#include "system/handle.hpp"

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

namespace cartwright::detail {

class Comparison;

/// What a Request runs.
///
/// An operation has duties while other ranks wait for something that only its own code can do, such
/// as passing blocks on. Every wait and test serves the duties of all operations, so ranks may wait
/// for their requests in different orders. They also give each Server its turn.
class Operation {
 public:
  Operation();
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation();

  void start();
  bool test();
  void wait();

  /// It completes only after `comparison`, and fails if that does.
  void await(std::unique_ptr<Comparison> comparison);

  /// From here on, it is the program that sees to completion.
  MPI_Request hand_out();

  [[nodiscard]] virtual ScheduleSummary summary() const = 0;
  [[nodiscard]] virtual std::optional<Status> status() const { return std::nullopt; }

  static Request started(std::unique_ptr<Operation> operation);

  /// The way to destroy an operation that may be under way.
  static void retire(std::unique_ptr<Operation> operation) noexcept;

  /// If so, this rank must not block in MPI.
  [[nodiscard]] static bool any_has_duties() { return !on_duty.empty() || Server::any_is_open(); }
  [[nodiscard]] static bool any_forwards() { return !on_duty.empty(); }
  static void serve_duties();

  /// Serves all duties while it polls `is_done`.
  template <class Condition>
  static void wait_until(const Condition& is_done) {
    for (unsigned polls = 1; !is_done(); ++polls) pause(polls);
  }
  static void wait_for(MPI_Request& request);

  // One turn of a wait, and of one in which no Server may run.
  static void pause(unsigned polls);
  static void pause_without_serving(unsigned polls);

  /// To be called before blocking in a collective call of the MPI library.
  static void finish_duties() {
    wait_until([] { return on_duty.empty(); });
  }

 protected:
  virtual void begin() = 0;

  /// True when the operation is complete.
  virtual bool advance(bool may_block) = 0;

  [[nodiscard]] virtual bool has_duties() const { return false; }

  /// Withdraws what can be withdrawn.
  virtual void cancel() {}

  [[nodiscard]] virtual MPI_Request* sole_request() { return nullptr; }

  /// The operation goes on for a while, so that other ranks can finish. Then its wait throws.
  void fail(std::exception_ptr failure);
  [[nodiscard]] bool is_winding_down() const { return deadline_.has_value(); }

  /// Null unless the ranks were found to disagree on this operation.
  [[nodiscard]] const Comparison* failed_comparison() const { return comparison_.get(); }

 private:
  static void step_those_on_duty();
  static void idle(unsigned polls);

  void step(bool may_block);
  bool is_compared(bool may_block);
  void run_to_end();
  void give_up();
  void throw_failure();

  static std::vector<Operation*> on_duty;

  bool active_ = false;
  bool on_duty_ = false;
  bool handed_out_ = false;
  bool given_up_ = false;
  std::unique_ptr<Comparison> comparison_;
  std::exception_ptr failure_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
};

/// Waits for one of MPI's requests or tests it. Sets `truncated` if its buffer was too short.
inline bool is_complete(MPI_Request& request, bool may_block, MPI_Status& status, bool& truncated) {
  TruncationWatch watch;
  int done = 1;
  may_block ? MPI_Wait(&request, &status) : MPI_Test(&request, &done, &status);
  truncated = watch.truncated;
  return done != 0 || truncated;
}

}  // namespace cartwright::detail
