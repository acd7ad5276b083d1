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
  explicit Request(std::unique_ptr<detail::Operation> operation, bool persistent = false);
  Request(Request&&) noexcept;
  Request& operator=(Request&&) noexcept;
  ~Request();

  /// Runs a persistent operation once more.
  void start();

  /// Moves messages along; true when the operation is complete.
  bool test();

  void wait();

  /// Of a receive that is complete.
  [[nodiscard]] Status status() const;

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
