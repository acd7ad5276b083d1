#pragma once

#include <cartwright/detail/mpi_messages.hpp>
#include <cartwright/mapping/mpi.hpp>

namespace cartwright::detail {

/// A non-blocking barrier that also tells all ranks whether any has raised a flag. It is the
/// dissemination barrier of Hensgen, Finkel and Manber (1988); MPI_Iallreduce takes twice the
/// rounds.
class FlagBarrier {
 public:
  FlagBarrier(MPI_Comm comm, int tag, bool flag) : comm_(comm), tag_(tag), flag_(flag) {}

  /// The first call enters it. True when all ranks have.
  bool test() {
    while (is_done(receive_) && is_done(send_)) {
      flag_ = flag_ || heard_;
      if (distance_ >= size_) return true;
      MPI_Irecv(&heard_, 1, MPI_BYTE, (rank_ + size_ - distance_) % size_, tag_, comm_, &receive_);
      MPI_Isend(&flag_, 1, MPI_BYTE, (rank_ + distance_) % size_, tag_, comm_, &send_);
      distance_ *= 2;
    }
    return false;
  }

  [[nodiscard]] bool flag() const { return flag_; }

 private:
  MPI_Comm comm_;
  int tag_;
  int rank_ = rank_in(comm_);
  int size_ = size_of(comm_);
  int distance_ = 1;
  bool flag_;
  bool heard_ = false;
  MPI_Request receive_ = MPI_REQUEST_NULL;
  MPI_Request send_ = MPI_REQUEST_NULL;
};

}  // namespace cartwright::detail
