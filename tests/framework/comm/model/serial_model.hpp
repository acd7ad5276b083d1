#pragma once

// What each collective must leave in each rank's buffers, worked out without any communication.

#include "framework/comm/model/wiring.hpp"

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace cartwright::testing {

using Word = std::uint32_t;
using Words = std::vector<Word>;

/// Fills all memory that a call has no reason to write.
inline constexpr Word untouched = 0xDEADBEEF;

enum class Name {
  barrier,
  bcast,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
  reduce,
  allreduce,
  scan,
  exscan,
  reduce_scatter,
  reduce_scatterv
};

/// The edges that carry data.
enum class Edges { all, from_root, to_root, to_same_or_higher, to_higher };

/// What the length of a block depends on.
enum class Length { zero, fixed, senders_group, sender, receiver, edge };

enum class Sends { one_block, block_per_slot };
enum class Receives { block_per_slot, first_block, joined_blocks, reduction };

struct Collective {
  Name name;
  std::string_view text;
  Edges edges;
  Length length;
  Sends sends;
  Receives receives;

  [[nodiscard]] bool has_root() const {
    return edges == Edges::from_root || edges == Edges::to_root;
  }
  [[nodiscard]] bool is_scan() const { return name == Name::scan || name == Name::exscan; }
  [[nodiscard]] bool is_regular() const { return length <= Length::senders_group; }
};

extern const std::array<Collective, 17> all_collectives;
const Collective& collective_named(Name name);

enum class Operator { sum, min, commutative_function, ordered_function };

Word commutative_function(Word a, Word b);

/// Associative, but not commutative.
Word ordered_function(Word a, Word b);

/// The arguments of one call, on all ranks.
struct Scenario {
  Collective collective;
  std::uint64_t seed = 0;  // of the data and of unequal lengths
  int block = 3;           // in words; unequal blocks are empty, short or about this long
  int root = 0;            // a member
  Operator op = Operator::sum;
  bool displaced = false;  // unequal blocks lie in reverse order, with gaps
  bool in_place = false;   // the two buffers begin at the same address
};

/// A buffer and the blocks in it.
struct Layout {
  bool is_used = true;
  std::int64_t words = 0;
  std::vector<std::int64_t> counts;
  std::vector<std::int64_t> displacements;
};

class SerialModel {
 public:
  SerialModel(const Wiring& wiring, const Scenario& scenario)
      : wiring_(wiring), scenario_(scenario) {}

  [[nodiscard]] Layout send_layout(int member) const;
  [[nodiscard]] Layout receive_layout(int member) const;

  /// The send buffer, which differs from run to run.
  [[nodiscard]] Words sent(int member, int run) const;

  /// What becomes of the receive buffer `before`.
  [[nodiscard]] Words received(int member, int run, Words before) const;

 private:
  [[nodiscard]] bool carries(int from, int to) const;
  [[nodiscard]] std::int64_t length(int from, int sending_slot, int to) const;
  [[nodiscard]] Layout laid_out(std::vector<std::int64_t> counts, bool may_displace) const;
  [[nodiscard]] Words block(int from, int sending_slot, int run) const;
  [[nodiscard]] Words reduced(const std::vector<Words>& blocks, Words before) const;

  const Wiring& wiring_;
  Scenario scenario_;
};

}  // namespace cartwright::testing
