#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/solvers/cells.hpp>

#include <vector>

namespace cartwright::detail {

/// What one link adds to the sum with the index `account`.
struct TallyEntry {
  double amount;
  int account;
  int direction;
};

/// `entry_of(i)` for each index of `list`, on the host.
template <class T, class Function>
std::vector<TallyEntry> tally(const Kokkos::View<T*>& list, const Function& entry_of) {
  const Kokkos::View<TallyEntry*> entries(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::lbm::tally"), list.size());
  for_each_item(
      "cartwright::lbm::tally", list, KOKKOS_LAMBDA(std::int64_t i) { entries(i) = entry_of(i); });
  return host_list(entries);
}

}  // namespace cartwright::detail
