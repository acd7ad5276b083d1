#pragma once

// An MPI library has only so many communicators. It may run out on some ranks and leave the others
// waiting, so that ends the job, with advice, whatever error handler the program has chosen.

#include <mpi.h>

#include <functional>

namespace cartwright::detail {

/// Gives a communicator another error handler while it lives.
class ScopedErrorHandler {
 public:
  ScopedErrorHandler(MPI_Comm comm, MPI_Errhandler handler);
  ScopedErrorHandler(const ScopedErrorHandler&) = delete;
  ScopedErrorHandler& operator=(const ScopedErrorHandler&) = delete;
  ~ScopedErrorHandler();

  [[nodiscard]] MPI_Errhandler usual() const { return usual_; }

 private:
  MPI_Comm comm_;
  MPI_Errhandler usual_ = MPI_ERRHANDLER_NULL;
};

/// For calls that make communicators from `parent` and free them again.
[[nodiscard]] ScopedErrorHandler watch_for_shortage(MPI_Comm parent);

/// What `make` derives from `parent` and stores. It has the parent's error handler.
MPI_Comm new_communicator(MPI_Comm parent, const std::function<void(MPI_Comm*)>& make);

}  // namespace cartwright::detail
