#pragma once

// The data of a sparse exchange. All blocks from one rank to another make a record, which names
// both, so that any rank can pass it on. A message is a run of records.

#include <cartwright/detail/bytes.hpp>
#include <cartwright/mapping/machine.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace cartwright::detail {

struct Record {
  int source;
  int destination;
  std::span<const std::byte> bytes;  // with the header
};

/// Appends the records of a message.
void read_records(std::span<const std::byte> message, std::vector<Record>& records);

struct OutgoingBlock {
  int destination;  // or no_rank
  std::size_t bytes;
  std::byte* room = nullptr;
};

/// What one rank sends. The records for one node lie side by side.
class Outbox {
 public:
  Outbox() = default;

  /// Gives each block with a destination its `room`, for the caller to fill.
  Outbox(int self, const Machine& machine, std::span<OutgoingBlock> blocks);

  [[nodiscard]] const std::vector<Record>& records() const { return records_; }

 private:
  Bytes bytes_;
  std::vector<Record> records_;
};

struct ArrivedBlock {
  int source;
  std::span<const std::byte> bytes;
};

/// The blocks by source, and those of one source in the order in which it gave them.
std::vector<ArrivedBlock> blocks_in(std::vector<Record>& records);

}  // namespace cartwright::detail
