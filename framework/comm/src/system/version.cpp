#include <cartwright/version.hpp>

#include <cartwright/detail/backend.hpp>

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>

namespace cartwright {

std::string version() { return CARTWRIGHT_VERSION; }

std::string build_description() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string mpi = text.data();
  mpi = mpi.substr(0, mpi.find_first_of(",\n"));
  std::ranges::replace(mpi, '\t', ' ');
  return fmt::format("MPI: {}\nKokkos: {}.{}.{}\nback end: {}", mpi, KOKKOS_VERSION / 10000,
                     KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100,
                     detail::ExecutionSpace::name());
}

}  // namespace cartwright
