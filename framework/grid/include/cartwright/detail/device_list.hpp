#pragma once

#include <Kokkos_Core.hpp>

namespace cartwright::detail {

/// A View with one axis, for members that may be empty. Where GCC 12 can work out an empty View of
/// a Kokkos after 4.6 as a constant, it gets it wrong, and the program crashes (kokkos#8223). A
/// constructor that is not constexpr keeps it from trying.
template <class T>
class DeviceList : public Kokkos::View<T*> {
 public:
  using Kokkos::View<T*>::View;

  KOKKOS_INLINE_FUNCTION DeviceList() {}  // NOLINT(modernize-use-equals-default)
  DeviceList(const Kokkos::View<T*>& view) : Kokkos::View<T*>(view) {}
};

}  // namespace cartwright::detail
