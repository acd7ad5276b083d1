#pragma once

#include <cartwright/text.hpp>

#include <mpi.h>

#include <cstdlib>
#include <string>

namespace cartwright::detail {

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

/// Gives rank 0's string or vector to all ranks.
template <class Container>
void share(MPI_Comm comm, Container& values) {
  auto count = static_cast<int>(values.size());
  MPI_Bcast(&count, 1, MPI_INT, 0, comm);
  values.resize(count);
  MPI_Bcast(values.data(), static_cast<int>(count * sizeof values[0]), MPI_BYTE, 0, comm);
}

/// An environment variable. Launchers do not always pass it to every node, so rank 0 speaks for
/// all.
inline std::string shared_setting(MPI_Comm comm, const char* name) {
  const char* value = std::getenv(name);
  std::string text(trim(value == nullptr ? "" : value));
  share(comm, text);
  return text;
}

}  // namespace cartwright::detail
