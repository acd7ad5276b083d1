#pragma once

#include <cartwright/mapping/placement.hpp>

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

namespace cartwright::preload {

struct Message {
  int to;  ///< in MPI_COMM_WORLD
  std::int64_t bytes;
};

/// Counts the bytes that this process sends to each other. Any thread may call it.
class Recorder {
 public:
  explicit Recorder(const char* path);

  void count(Message message) {
    bytes_to_[message.to].fetch_add(message.bytes, std::memory_order_relaxed);
  }

  /// What a persistent request sends whenever it is started.
  void remember(MPI_Request request, std::vector<Message> messages);
  void forget(MPI_Request request);

  /// Starting a request may change its handle, so this takes them from before and after.
  void count_starts(std::span<const MPI_Request> before, const MPI_Request* after);

  /// Writes the record of all ranks, or warns. Collective.
  void write() const;

 private:
  [[nodiscard]] std::vector<GraphEdge> heaviest_edges() const;

  std::filesystem::path path_;
  std::vector<std::atomic<std::int64_t>> bytes_to_;
  std::mutex mutex_;
  std::unordered_map<MPI_Request, std::vector<Message>> persistent_;
};

/// Null unless CARTWRIGHT_RECORD is set and MPI is running.
inline Recorder* recorder = nullptr;

/// Writes the record, if one is being made. Collective.
void end_recording();

}  // namespace cartwright::preload
