#pragma once

#include <cartwright/detail/bytes.hpp>
#include <cartwright/detail/mpi_messages.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

namespace cartwright::detail {

/// Carries messages of any length but 0 between the ranks of a communicator, in order from each to
/// each. It never waits for another rank.
class Courier {
 public:
  /// No one else may send on `comm`.
  explicit Courier(MPI_Comm comm);

  void send(int peer, Bytes message);
  std::optional<Bytes> receive();

  /// Whether a long message has just set out. MPI may move it only while this rank calls MPI.
  [[nodiscard]] bool needs_attention();

  [[nodiscard]] std::int64_t sent() const { return sent_; }
  [[nodiscard]] std::int64_t received() const { return received_; }

  /// Once all messages have been received.
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  struct Transit {
    Bytes message;
    int peer = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    Clock::time_point start = {};  // of a long message that leaves
  };

  void post(int peer, Bytes message, int tag, std::deque<Transit>& list);
  void forget_sent();
  std::optional<Transit> next_from_mpi();
  std::optional<Bytes> first_complete();

  static constexpr std::size_t longest_short_message = 4000;  // MPI sends those at once

  MPI_Comm comm_;
  std::array<std::byte, longest_short_message> slot_{};
  MPI_Request slot_request_ = MPI_REQUEST_NULL;
  bool is_listening_ = false;
  std::deque<Transit> leaving_;
  std::deque<Transit> leaving_long_;
  std::deque<Transit> arriving_;  // long messages, and those that came after them
  std::int64_t sent_ = 0;
  std::int64_t received_ = 0;
};

}  // namespace cartwright::detail
