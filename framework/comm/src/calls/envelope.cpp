#include "calls/envelope.hpp"

#include <cartwright/error.hpp>

#include "state/meaning.hpp"

#include <fmt/format.h>

namespace cartwright::detail {

void Envelope::translate_peer(const CommState& state, Way way) {
  if (peer == no_rank || (peer == any_source && way == Way::in)) {
    peer = peer == no_rank ? MPI_PROC_NULL : MPI_ANY_SOURCE;
    return;
  }
  std::optional<std::string> why = objection_to_peer(state, peer, way == Way::out);
  if (!why) return;
  if (peer == MPI_PROC_NULL || peer == MPI_ANY_SOURCE)
    why = "for MPI_PROC_NULL pass no_rank, and for MPI_ANY_SOURCE any_source";
  throw InputError(fmt::format("rank {} cannot {} rank {}: {}", state.group->rank,
                               way == Way::out ? "send to" : "receive from", peer, *why));
}

void Envelope::translate_tag(const CommState& state, Way way) {
  if (tag != any_tag || way == Way::out) {
    throw InputError(
        fmt::format("there is no tag {}; the tags are 0 to {}", tag, state.group->largest_tag));
  }
  tag = MPI_ANY_TAG;
}

}  // namespace cartwright::detail
