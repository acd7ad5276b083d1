#include "state/ledger.hpp"

#include <cartwright/comm/communicator.hpp>

#include <set>
#include <utility>

namespace cartwright::detail {
namespace {

std::uint64_t balance_of_ended = 0;

/// Never destroyed, since a static object may hold a communicator.
std::set<const Ledger*>& open_ledgers() {
  static auto& ledgers = *new std::set<const Ledger*>;
  return ledgers;
}

}  // namespace

Ledger::Ledger() { open_ledgers().insert(this); }

Ledger::~Ledger() {
  balance_of_ended += balance();
  open_ledgers().erase(this);
}

std::uint64_t Ledger::close() {
  const std::uint64_t closing = balance();
  history_ = ++comparisons_;
  imbalance_ = 0;
  calls_until_due_ = comparisons_ < first_checked_calls ? 0 : calls_per_check - 1;
  return closing;
}

void Ledger::spoil(std::exception_ptr failure) {
  spoiled_by_ = std::move(failure);
  calls_until_due_ = 0;
  weight_ = imbalance_ = 0;  // the ranks notice after different calls
}

std::uint64_t Ledger::balance_of_all() {
  std::uint64_t sum = balance_of_ended;
  for (const Ledger* ledger : open_ledgers()) sum += ledger->balance();
  return sum;
}

}  // namespace cartwright::detail
