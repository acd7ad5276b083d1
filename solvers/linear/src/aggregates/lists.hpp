#pragma once

// Lists for kernels, which the host makes.

#include <cartwright/detail/device_list.hpp>
#include <cartwright/grid/for_each_cell.hpp>

#include <vector>

namespace cartwright::detail {

using NodeValues = DeviceList<double>;

template <class T>
DeviceList<T> upload(const std::vector<T>& items) {
  const Kokkos::View<T*> list(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::linear::aggregates"),
      items.size());
  Kokkos::deep_copy(list, Kokkos::View<const T*, Kokkos::HostSpace>(items.data(), items.size()));
  return list;
}

/// The indices of a list, as cells along x for a loop.
inline Box first_items(std::size_t count) { return {{}, {static_cast<int>(count), 1, 1}}; }

}  // namespace cartwright::detail
