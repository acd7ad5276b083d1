#pragma once

// Group Method Invocation, after Maassen, Kielmann and Bal (2002).

#include "call_queue.hpp"
#include "quiescence.hpp"
#include "results.hpp"

namespace cartwright::detail {

/// One member's part in a group: it sends calls, passes them on and runs them.
class GroupEngine final : public Server {
 public:
  /// Collective.
  GroupEngine(const Communicator& members, void* object);

  [[nodiscard]] int self() const { return self_; }
  [[nodiscard]] int size() const { return size_; }

  std::shared_ptr<Outcome> call(const CallPlan& plan, Bytes arguments);
  std::shared_ptr<Outcome> call_each(const CallPlan& plan,
                                     const std::function<Bytes(int)>& arguments_for);

  /// Serves until all members are here or shutting down, and all calls have run.
  void settle();
  void serve_arrived();
  std::exception_ptr take_lost_failure() { return results_.take_lost_failure(); }

  /// False if an exception is under way and the other members are slow to come. This must then be
  /// kept: it refuses their calls until they do.
  bool shut_down();

 private:
  using Clock = std::chrono::steady_clock;

  void serve() override;
  [[nodiscard]] bool is_abandoned() const override { return object_ == nullptr; }
  bool has_settled(bool is_closing);
  bool has_closed();
  std::optional<std::size_t> next_call();
  bool receive();
  bool run_next();
  void check_open() const;
  void spread(const Label& label, Bytes arguments, std::span<const DirectCount> counts);

  int self_;
  int size_;
  void* object_;  // null once the group is gone
  Courier courier_;
  Results results_;
  CallQueue queue_;
  Quiescence quiescence_;
  std::uint32_t epoch_ = 0;
  unsigned polls_ = 0;
  std::optional<Clock::time_point> nests_at_;

  // Of the calls that this rank has made.
  std::uint64_t last_ticket_ = 0;
  std::uint32_t group_calls_ = 0;
  std::map<int, std::uint32_t> direct_calls_;  // by member, since the last call on all
};

}  // namespace cartwright::detail
