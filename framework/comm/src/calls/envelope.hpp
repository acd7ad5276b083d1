#pragma once

#include "state/state.hpp"

namespace cartwright::detail {

enum class Way { out, in };

/// A message's peer and tag as MPI takes them.
struct Envelope {
  Envelope(const CommState& state, Way way, int given_peer, int given_tag)
      : comm((state.links ? state.links->messages : state.group->messages).get()),
        peer(given_peer),
        tag(given_tag) {
    if (state.links || peer < 0 || peer >= state.group->size) translate_peer(state, way);
    if (tag < 0 || tag > state.group->largest_tag) translate_tag(state, way);
  }

  MPI_Comm comm;
  int peer;
  int tag;

 private:
  void translate_peer(const CommState& state, Way way);
  void translate_tag(const CommState& state, Way way);
};

inline bool is_self(const CommState& state, const Envelope& envelope) {
  return envelope.peer == state.group->rank && topology_of(state) != Topology::bipartite;
}

}  // namespace cartwright::detail
