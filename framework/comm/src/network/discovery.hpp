#pragma once

#include "state.hpp"

namespace cartwright::detail {

/// Learns the network of a communicator that was just adopted, from the job and from
/// CARTWRIGHT_NODES and CARTWRIGHT_PROFILE. Collective, and so are its errors.
void discover_network(const CommState& comm);

/// For a group that is made from ranks of `parent`. Collective over the group.
void inherit_network(RankGroup& group, const RankGroup& parent);

}  // namespace cartwright::detail
