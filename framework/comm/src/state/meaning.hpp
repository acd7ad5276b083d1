#pragma once

// What each collective means on each topology.

#include <cartwright/detail/call.hpp>

#include "schedules/signature.hpp"
#include "state/state.hpp"

namespace cartwright::detail {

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

/// For a call with equal blocks on a fully connected communicator.
Outline outline_of(const CommState& comm, const Call& call, const Role& role);

/// Why this rank cannot send to `peer`, or else receive from it, if so.
std::optional<std::string> objection_to_peer(const CommState& comm, int peer, bool sends);
/// Why `counts` do not cut a buffer of so many `elements` into a block for each peer, if so.
std::optional<std::string> objection_to_counts(const Counts& counts, std::size_t peers,
                                               std::size_t elements, bool sends);
/// Why the elements of one buffer cannot go into the other, if so.
std::optional<std::string> type_clash(const DataRef& send, const DataRef& receive);

/// Where each block begins, in elements.
std::vector<std::int64_t> displacements_of(const Counts& counts);

}  // namespace cartwright::detail
