#pragma once

#include "state/state.hpp"

namespace cartwright::detail {

/// What one rank brings to a comparison.
struct Claim {
  CallSummary call;
  std::uint64_t block_imbalance = 0;  // adds up to 0 if each block fits the one that it is sent to
  std::size_t longest_block = 0;
};

/// The ranks of a communicator compare one call, and their ledgers. It is a non-blocking reduction
/// whatever the call, so unlike calls meet in it too.
class Comparison {
 public:
  /// `more_balance` is compared along with the ledger's. Throws if that is spoiled.
  Comparison(const CommState& comm, const Claim& claim, std::uint64_t more_balance = 0);
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;

  /// Does not wait. If no one has seen the outcome, a bad one ends the job later.
  ~Comparison();

  bool is_done(bool may_block);

  /// Waits, and throws the failure if there is one.
  void require_agreement();

  // Once it is done. All ranks have the same outcome.

  /// An InputError, or null.
  [[nodiscard]] std::exception_ptr failure() const;
  [[nodiscard]] bool calls_differ() const;
  [[nodiscard]] std::size_t longest_block() const;

  /// Waits for those that were left under way.
  static void finish_unattended();

 private:
  struct State;
  static void attend(bool may_block);
  static std::vector<std::unique_ptr<State>>& unattended();

  std::unique_ptr<State> state_;
};

}  // namespace cartwright::detail
