#pragma once

#include <cartwright/comm/communicator.hpp>

#include <exception>
#include <string>
#include <vector>

namespace cartwright {

/// Starts MPI and Kokkos unless the program has, and ends what it started. While it lives, an
/// uncaught exception ends the job as `report` describes.
class Environment {
 public:
  /// Arguments that begin with "--kokkos-" go to Kokkos and are taken out of `argv`. A bad
  /// CARTWRIGHT_ variable ends the job with status 2, or throws if the program started MPI.
  Environment(int& argc, char** argv);
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;

  /// If it ends MPI, it first ends the job with status 2 if the ranks have disagreed on a
  /// collective and no call has said so.
  ~Environment();

  /// All ranks of the job, fully connected.
  [[nodiscard]] const Communicator& world() const { return world_.front(); }

  /// Prints a failure and returns the exit status for it: 2 for an InputError, otherwise 1.
  /// An Error that all ranks report is printed once. Any other failure is printed with the rank,
  /// and the job ends here.
  [[nodiscard]] int report(const std::exception& failure) const;

 private:
  [[noreturn]] static void terminate_job();
  [[nodiscard]] bool all_ranks_failed() const;
  void finalize();

  bool owns_mpi_ = false;
  bool owns_kokkos_ = false;
  std::vector<Communicator> world_;  // one, until `finalize` frees it
  MPI_Comm failures_ = MPI_COMM_NULL;
  std::string program_;
  Environment* outer_ = nullptr;
  std::terminate_handler outer_handler_ = nullptr;
};

}  // namespace cartwright
