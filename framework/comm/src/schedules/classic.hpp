#pragma once

// The algorithms that know nothing of the machine. Most are in chapter 4 of Grama, Gupta, Karypis
// and Kumar, Introduction to Parallel Computing (2003).

#include "schedules/mesh.hpp"

namespace cartwright::detail {

Schedule mesh_schedule(const Mesh& mesh, const Outline& call, int self);
Schedule hypercube_schedule(const Outline& call, int self);

/// For a long block: each rank takes care of one piece, and moves less than two blocks in all.
Schedule split_schedule(const Outline& call, int self);

/// An alltoall with one partner a round.
Schedule pairwise_schedule(const Outline& call, int self);

}  // namespace cartwright::detail
