#pragma once

#include "courier.hpp"
#include "label.hpp"
#include "tally.hpp"

namespace cartwright::detail {

/// Brings the results of a group's calls to those who wait for them.
class Results {
 public:
  Results(Courier& courier, Server& server, int self)
      : courier_(courier), server_(server), self_(self) {}

  /// For a call of this rank.
  std::shared_ptr<Outcome> expect(const Label& call);

  /// Of a call that has run on this rank.
  void report(const Label& call, Bytes value);
  void report(const Label& call, MemberFailure failure);

  /// Takes any message but a call.
  void receive(const Label& label, Bytes body);

  /// The first failure, since this was last asked, of a call that no one waited for.
  std::exception_ptr take_lost_failure() { return std::exchange(lost_failure_, nullptr); }

  /// Fails the calls that still wait.
  void give_up(const std::string& reason);

 private:
  struct Awaited {
    std::shared_ptr<Outcome> outcome;
    FunctionId combiner = 0;      // if the result goes into a reduction of all members,
    std::uint64_t reduction = 0;  // and the number of that
  };
  struct Collection {
    Tally tally;
    std::size_t parts = 0;
  };

  void reply(Label::Kind kind, const Label& call, Bytes body);
  void receive_reply(const Label& label, Bytes body);
  void collect(int origin, std::uint64_t ticket, Tally tally);
  void announce(std::uint64_t reduction, const Bytes& verdict);

  Courier& courier_;
  Server& server_;
  int self_;
  std::map<std::uint64_t, Awaited> awaited_;                         // by ticket
  std::map<std::uint64_t, std::shared_ptr<Outcome>> reductions_;     // by their numbers
  std::map<std::pair<int, std::uint64_t>, Collection> collections_;  // by origin and ticket
  std::uint64_t last_reduction_ = 0;
  std::exception_ptr lost_failure_;
};

}  // namespace cartwright::detail
