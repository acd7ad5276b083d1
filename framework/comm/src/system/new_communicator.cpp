#include "system/new_communicator.hpp"

#include "system/handle.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void on_shortage(MPI_Comm* /*comm*/, int* code, ...) {
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(*code, text, &length);
  end_job(1, fmt::format("MPI cannot make another communicator. A Grid holds 6 and a HaloPlan 3, "
                         "so keep fewer of them, and let fields share a grid. MPI says: {}",
                         text)
                 .c_str());
}

}  // namespace

ScopedErrorHandler::ScopedErrorHandler(MPI_Comm comm, MPI_Errhandler handler) : comm_(comm) {
  MPI_Comm_get_errhandler(comm, &usual_);
  MPI_Comm_set_errhandler(comm, handler);
}

ScopedErrorHandler::~ScopedErrorHandler() {
  MPI_Comm_set_errhandler(comm_, usual_);
  MPI_Errhandler_free(&usual_);
}

ScopedErrorHandler watch_for_shortage(MPI_Comm parent) {
  static MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  if (handler == MPI_ERRHANDLER_NULL) MPI_Comm_create_errhandler(on_shortage, &handler);
  return {parent, handler};
}

MPI_Comm new_communicator(MPI_Comm parent, const std::function<void(MPI_Comm*)>& make) {
  const ScopedErrorHandler watch = watch_for_shortage(parent);
  MPI_Comm made = MPI_COMM_NULL;
  make(&made);
  MPI_Comm_set_errhandler(made, watch.usual());
  return made;
}

}  // namespace cartwright::detail
