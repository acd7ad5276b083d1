#pragma once

// Schedules are plain data. Building, checking and pricing one needs no MPI.

#include <cartwright/comm/request.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace cartwright::detail {

/// Bytes of one of a call's buffers, counted as they travel.
struct Slice {
  static constexpr int scratch = 0;  // the schedule's own buffer

  int buffer = scratch;
  std::size_t offset = 0;
  std::size_t bytes = 0;

  [[nodiscard]] Slice part(std::size_t skipped, std::size_t length) const {
    return {buffer, offset + skipped, length};
  }
  [[nodiscard]] bool follows(const Slice& other) const {
    return buffer == other.buffer && offset == other.offset + other.bytes;
  }
  bool operator==(const Slice&) const = default;
};

struct Message {
  int peer;
  std::vector<Slice> blocks;

  [[nodiscard]] std::size_t bytes() const;
};

struct LocalStep {
  enum class Kind {
    copy,
    combine,   ///< to = from (op) to
    identity,  ///< to = the operator's identity
  };
  Kind kind;
  Slice to;
  Slice from;
};

/// The n-th message of a schedule to a peer meets that peer's n-th from this rank.
struct Round {
  std::vector<Message> sends = {};
  std::vector<Message> receives = {};
  std::vector<LocalStep> steps = {};  // run in order while the messages travel
  std::vector<LocalStep> then = {};   // and these when all have left and arrived
};

/// One rank's part in a collective. A round begins when the one before it is complete.
struct Schedule {
  std::string_view algorithm = {};
  std::vector<Round> rounds = {};
  std::size_t scratch_bytes = 0;

  Slice reserve(std::size_t bytes);

  /// Both ends must agree on all sizes.
  void drop_empty_messages();

  [[nodiscard]] ScheduleSummary summary() const;
};

/// One rank's part in a collective before an algorithm is chosen: which block goes where.
struct Pattern {
  struct Block {
    int peer;  // or no_rank
    Slice slice;
  };

  int self = 0;
  std::vector<Block> sent;  // without a root, one for each destination
  std::vector<Block> received;
  bool one_block_for_all = false;
  bool joined = false;  // a peer gets its blocks as one, since it cannot tell where they end

  /// Where the received blocks, which lie in the scratch buffer, are reduced to.
  std::optional<Slice> reduced;
  bool has_identity = false;
  std::size_t scratch_bytes = 0;
};

/// Appends the reduction of the received blocks, if the pattern has one. It goes by their order,
/// so that the bits do not depend on the algorithm that brought them.
void append_reduction(Schedule& schedule, const Pattern& pattern);

}  // namespace cartwright::detail
