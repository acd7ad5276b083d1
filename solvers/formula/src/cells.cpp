#include <cartwright/solvers/cells.hpp>

namespace cartwright::detail {

void copy_to_device(void* to, const void* from, std::size_t bytes) {
  Kokkos::deep_copy(
      Kokkos::View<char*>(static_cast<char*>(to), bytes),
      Kokkos::View<const char*, Kokkos::HostSpace>(static_cast<const char*>(from), bytes));
}

void copy_to_host(void* to, const void* from, std::size_t bytes) {
  Kokkos::deep_copy(Kokkos::View<char*, Kokkos::HostSpace>(static_cast<char*>(to), bytes),
                    Kokkos::View<const char*>(static_cast<const char*>(from), bytes));
}

}  // namespace cartwright::detail
