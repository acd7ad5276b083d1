#pragma once

#include <cartwright/detail/mpi_messages.hpp>

#include <cstddef>
#include <exception>

namespace cartwright::detail {

/// An MPI communicator, freed at the end if it is ours.
class CommHandle {
 public:
  enum class Owner { us, user };

  explicit CommHandle(MPI_Comm comm, Owner owner = Owner::us) : comm_(comm), owner_(owner) {}
  CommHandle(const CommHandle&) = delete;
  CommHandle& operator=(const CommHandle&) = delete;
  ~CommHandle();

  [[nodiscard]] MPI_Comm get() const { return comm_; }

 private:
  MPI_Comm comm_;
  Owner owner_;
};

/// Whether rank 0 of `comm` is among the ranks of `other`, or of its own group if it has two.
bool first_rank_is_in(MPI_Comm comm, MPI_Comm other);

// Copies for the library's own messages. An error on them ends the job, but see below.
MPI_Comm private_copy(MPI_Comm comm);
MPI_Comm private_copy_without_topology(MPI_Comm comm);

/// While one lives, a message that is too long for its buffer is noted and does not end the job.
/// MPI's return value cannot tell: MPICH gives MPI_SUCCESS once an error handler has returned.
class TruncationWatch {
 public:
  TruncationWatch() { current = this; }
  TruncationWatch(const TruncationWatch&) = delete;
  TruncationWatch& operator=(const TruncationWatch&) = delete;
  ~TruncationWatch() { current = nullptr; }

  static inline TruncationWatch* current = nullptr;
  bool truncated = false;
};

/// Open MPI reports the failure of any non-blocking collective to the handler of MPI_COMM_WORLD.
/// While one of these lives, that is the library's.
class WorldErrorsAreOurs {
 public:
  WorldErrorsAreOurs();
  WorldErrorsAreOurs(const WorldErrorsAreOurs&) = delete;
  WorldErrorsAreOurs& operator=(const WorldErrorsAreOurs&) = delete;
  ~WorldErrorsAreOurs();

 private:
  MPI_Errhandler programs_ = MPI_ERRHANDLER_NULL;
};

/// MPI libraries send such a message at once, and cut it off at the end of a shorter buffer.
inline constexpr std::size_t eager_bytes = 4000;

/// Whether a longer message than its buffer may have been written past the end.
bool may_have_overrun(std::size_t sent_bytes);

/// Prints `message` with the rank, and ends the job. It leaves the heap alone.
[[noreturn]] void end_job(int status, const char* message, const char* program = "cartwright");

/// To be called when a message of `sent_bytes` met a shorter buffer. Open MPI writes a long one
/// there all the same. The process's memory is then spoilt, so this ends the job with a message.
void end_job_if_overrun(const char* call, int source, std::size_t sent_bytes, std::size_t room);

/// Ends the job since a collective of the MPI library met too short a buffer.
[[noreturn]] void end_job_for_truncation(const char* call);

/// Ends the job with the failure of a request that no one waited for.
[[noreturn]] void end_job_for_lost_failure(const std::exception_ptr& failure);

}  // namespace cartwright::detail
