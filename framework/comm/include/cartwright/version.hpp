#pragma once

#include <string>

namespace cartwright {

/// "MAJOR.MINOR.PATCH"
std::string version();

/// The MPI library, the Kokkos version and its back end, one a line.
std::string build_description();

}  // namespace cartwright
