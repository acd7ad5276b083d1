#pragma once
// Which blocks each collective moves, and from where to where.

#include <cartwright/comm/explanation.hpp>

#include "schedules/outline.hpp"

namespace cartwright::detail {

/// How a buffer holds the blocks of one side of a collective.
enum class Blocks {
  one,      ///< the whole buffer, for all peers or from the root
  equal,    ///< one for each peer
  counted,  ///< the same, as Counts say
  listed,   ///< a buffer for each peer
  reduced,  ///< the whole buffer gets the reduction of one from each peer
};

enum class Flow { everywhere, from_root, to_root, to_later_ranks };

struct Signature {
  const char* name;
  Flow flow;
  Blocks sent;
  Blocks received;

  [[nodiscard]] bool has_root() const { return flow == Flow::from_root || flow == Flow::to_root; }

  /// Whether all blocks are as long, so that a rank knows them all from its own.
  [[nodiscard]] bool is_regular() const {
    const auto regular = [](Blocks blocks) {
      return blocks != Blocks::counted && blocks != Blocks::listed;
    };
    return regular(sent) && regular(received);
  }
};

const Signature& signature_of(Collective collective);

/// Throws an InputError that lists the names.
Collective collective_named(std::string_view name);

/// Drops the blocks that the collective does not move.
void keep_flow(Pattern& pattern, Collective collective, int root);
/// Has the blocks arrive in the scratch buffer, to be reduced to so many bytes of the output.
void receive_for_reduction(Pattern& pattern, std::size_t bytes, bool has_identity);

// For calls with equal blocks over all ranks.
Outline outline_of(const CallDescription& call, int ranks);
Pattern pattern_of(const Outline& call, int self);

}  // namespace cartwright::detail
