#pragma once

// What each collective means on each topology.

#include <cartwright/detail/call.hpp>

#include "schedules/outline.hpp"
#include "state.hpp"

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

/// A rank's part in a call.
struct Role {
  int root = no_rank;  // a rank of the carrier
  bool sends = true;
  bool receives = true;
  std::size_t sent_block = 0;  // in bytes, where all blocks of that side are as long
  std::size_t received_block = 0;

  [[nodiscard]] std::size_t block_bytes() const { return std::max(sent_block, received_block); }
};

/// Throws an InputError for whatever is wrong with a call, as far as one rank can tell.
Role role_in(const CommState& comm, const Call& call);

/// The buffers are numbered from 1, those to send first. A list has one for each peer.
Pattern pattern_of(const CommState& comm, const Call& call, const Role& role);

// For calls with equal blocks on a fully connected communicator.

Outline outline_of(const CommState& comm, const Call& call, const Role& role);
Outline outline_of(const CallDescription& call, int ranks);
Pattern pattern_of(const Outline& call, int self);

/// Why the elements of one buffer cannot go into the other, if so.
std::optional<std::string> type_clash(const DataRef& send, const DataRef& receive);

/// Where each block begins, in elements.
std::vector<std::int64_t> displacements_of(const Counts& counts);

}  // namespace cartwright::detail
