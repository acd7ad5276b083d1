#pragma once

#include <mpi.h>

#include <cstdint>
#include <map>
#include <vector>

namespace cartwright::detail {

/// Answers other ranks whenever this one waits in the library. The ranks of a server open and close
/// it together, so all of them know that the others serve.
class Server {
 public:
  Server() = default;
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  virtual ~Server() = default;

  [[nodiscard]] static bool any_is_open() { return !open_servers.empty(); }

  /// It may run the program's code, and so any call of the library.
  static void serve_all();

  /// Whether one server has all ranks of `comm`. They can then agree to use a collective's
  /// non-blocking form, which does not match the blocking one.
  static bool all_serve(MPI_Comm comm);

  /// Sees to it that no rank of `comm` waits for an answer from one that blocks in MPI. Collective.
  static void prepare_to_block(MPI_Comm comm);

 protected:
  void open(MPI_Comm ranks);
  void close();

  /// Does a little of what there is to do.
  virtual void serve() = 0;

  /// Serves until all its ranks are here and none has more to do.
  virtual void settle() = 0;

 private:
  struct Overlap {
    bool has_all;    // the server has all ranks of the communicator
    bool is_inside;  // the communicator has all ranks of the server
  };
  Overlap overlap_with(MPI_Comm comm);
  static void serve_each();

  static inline std::vector<Server*> open_servers;

  MPI_Comm ranks_ = MPI_COMM_NULL;
  std::map<std::uintptr_t, Overlap> overlaps_;
};

}  // namespace cartwright::detail
