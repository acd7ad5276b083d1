#pragma once

#include <cartwright/grid/overlap.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace cartwright::detail {

/// A copy of `items` where kernels can read it.
template <class T>
Kokkos::View<T*> device_list(const std::string& label, const std::vector<T>& items) {
  const Kokkos::View<T*> list(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), items.size());
  const auto on_host = Kokkos::create_mirror_view(list);
  std::ranges::copy(items, on_host.data());
  Kokkos::deep_copy(list, on_host);
  return list;
}

/// Calls `body(i)` for each index of `list`, in parallel.
template <class T, class Body>
void for_each_item(const char* label, const Kokkos::View<T*>& list, const Body& body) {
  using Items = Kokkos::RangePolicy<Kokkos::IndexType<std::int64_t>>;
  if (list.size() > 0)
    Kokkos::parallel_for(label, Items(Overlap::instance(), 0, list.size()), body);
}

}  // namespace cartwright::detail
