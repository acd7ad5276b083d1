#pragma once

#include <cartwright/comm/checksum.hpp>

#include <bit>
#include <cstdint>
#include <exception>

namespace cartwright::detail {

/// One rank's account of a communicator's collectives. All ranks count them alike, and so know
/// without a message in which ones to compare their arguments. The calls between two comparisons
/// leave a balance, and the ranks' balances add up to 0 if they have agreed.
class Ledger {
 public:
  Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  void set_place(int rank, int ranks) { weight_ = rank == 0 ? 1 - ranks : 1; }

  [[nodiscard]] bool is_due() const { return calls_until_due_ == 0; }

  /// Counts a call, unless a comparison is due.
  [[nodiscard]] bool try_enter(std::uint64_t digest) {
    if (is_due()) return false;
    --calls_until_due_;
    note(digest);
    return true;
  }

  /// Something that all ranks must have alike.
  void note(std::uint64_t value) { history_ = (std::rotl(history_, 27) + value) * 0x2545f491; }

  /// Something whose sum over the ranks must be 0.
  void add(std::uint64_t imbalance) { imbalance_ += imbalance; }

  /// Returns the balance for a comparison, and begins the next.
  std::uint64_t close();

  /// The messages of unlike calls are under way, so all later calls fail too.
  void spoil(std::exception_ptr failure);
  [[nodiscard]] const std::exception_ptr& spoiled_by() const { return spoiled_by_; }

  /// What this process's communicators, past and present, have left that was never compared.
  static std::uint64_t balance_of_all();

 private:
  [[nodiscard]] std::uint64_t balance() const { return weight_ * scrambled(history_) + imbalance_; }

  int calls_until_due_ = 0;
  std::uint64_t history_ = 0;
  std::uint64_t imbalance_ = 0;
  std::uint64_t weight_ = 0;
  std::uint64_t comparisons_ = 0;
  std::exception_ptr spoiled_by_;
};

}  // namespace cartwright::detail
