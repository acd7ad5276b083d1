#pragma once

// Collectives in about log p rounds, on any number of ranks. On a power of two, all messages run
// along the edges of a hypercube.

#include "schedules/outline.hpp"

namespace cartwright::detail {

// On a binomial tree: the ranks are halved again and again, and the one that has the data for both
// halves hands it to a rank of the other. So each subtree is a range of ranks, whatever the root.

Schedule binomial_spread(const Outline& call, int self);
Schedule binomial_scatter(const Outline& call, int self);

/// Brings each piece of the root's output to the same place on its rank.
Schedule binomial_deal(const Pieces& pieces, int root, int self);

/// Spreads a piece of each rank by recursive doubling, or after Bruck et al. (1997). That cannot
/// keep an operator's order, which then takes a line of ranks.
Schedule doubling_spread(const Pieces& pieces, int self, bool ordered);

/// The same for pieces that may belong to any rank. On a power of two they are dealt so that the
/// long messages go to the nearest ranks, which also keeps an operator's order.
Schedule nearest_last_spread(const Pieces& pieces, int self, bool ordered);

Schedule doubling_allreduce(const Outline& call, int self);

/// Dimension by dimension, or after Bruck et al.
Schedule doubling_alltoall(const Outline& call, int self);

}  // namespace cartwright::detail
