#pragma once

#include <cartwright/detail/mpi_messages.hpp>

#include <array>
#include <cstdint>

namespace cartwright::detail {

/// Finds out that all ranks are idle and no message is on its way, by Mattern's four counters
/// (1987): two sums in a row show the same numbers of messages sent and received.
class Quiescence {
 public:
  [[nodiscard]] bool is_counting() const { return request_ != MPI_REQUEST_NULL; }

  /// Adds this rank's part to the next sum. It must have nothing to do.
  void count(MPI_Comm comm, std::int64_t sent, std::int64_t received, bool is_closing) {
    before_ = sums_;
    sums_ = {sent, received, is_closing ? 0 : 1};
    MPI_Iallreduce(MPI_IN_PLACE, sums_.data(), 3, MPI_INT64_T, MPI_SUM, comm, &request_);
  }

  /// While it is counting. True if the sum has now come, and shows that all is quiet.
  bool test() {
    return is_done(request_) && sums_[0] == sums_[1] && sums_[0] == before_[0] &&
           sums_[1] == before_[1];
  }

  /// At the last sum.
  [[nodiscard]] bool were_all_closing() const { return sums_[2] == 0; }

 private:
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::array<std::int64_t, 3> sums_{};
  std::array<std::int64_t, 3> before_{};
};

}  // namespace cartwright::detail
