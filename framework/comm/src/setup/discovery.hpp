#pragma once

#include "state/state.hpp"

namespace cartwright::detail {

/// Where the ranks run. Collective.
Machine machine_of(MPI_Comm comm);

/// Sets the options and the network of a communicator that was just adopted, from the job and from
/// the CARTWRIGHT_ variables. Collective, inside a BlockingSection, and so are its errors.
void discover_settings(CommState& comm);

/// For a group that is made from ranks of `parent`. Collective over the group.
void inherit_network(RankGroup& group, const RankGroup& parent);

}  // namespace cartwright::detail
