#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace cartwright {
namespace detail {
class Operation;
}

/// What a receive got.
struct Status {
  int source = 0;
  int tag = 0;
  std::size_t count = 0;  ///< of elements
};

/// What one rank does in one run of a request. The MPI library's own algorithms count nothing.
struct ScheduleSummary {
  std::string_view algorithm;
  int rounds = 0;
  int messages = 0;                ///< to other ranks
  int shared_memory_messages = 0;  ///< those of them that bypass MPI
  std::size_t blocks = 0;          ///< in all messages
  std::size_t bytes = 0;
};

/// An operation that is under way, or a persistent one that can be started again and again. It
/// keeps its Views alive, and its destructor waits for it.
class [[nodiscard]] Request {
 public:
  /// No operation; it is complete.
  Request();
  /// For the library.
  explicit Request(std::unique_ptr<detail::Operation> operation, bool persistent = false);
  /// Takes over the operation.
  Request(Request&&) noexcept;
  /// First waits for the operation that this had.
  Request& operator=(Request&&) noexcept;
  /// Waits. If the operation fails here, where nothing can be thrown, the job ends.
  ~Request();

  /// Runs a persistent operation once more.
  void start();

  /// Moves messages along; true when the operation is complete.
  bool test();

  /// Returns when the operation is complete, or throws its failure.
  void wait();

  /// Of a receive that is complete.
  [[nodiscard]] Status status() const;

  /// The algorithm, and what this rank sends in one run.
  [[nodiscard]] ScheduleSummary summary() const;

  /// Hands MPI's own request to the program, for its MPI_Wait, MPI_Waitall and so on. This then
  /// only keeps the View alive, and must live until that wait. The operation must be one MPI call
  /// on contiguous host data whose last index runs fastest.
  [[nodiscard]] MPI_Request release_handle() &;

 private:
  [[nodiscard]] detail::Operation& operation() const;

  std::unique_ptr<detail::Operation> operation_;
  bool persistent_ = false;
};

/// Waits for all of them, even if one fails.
void wait_all(std::span<Request> requests);

}  // namespace cartwright
