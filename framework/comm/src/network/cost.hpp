#pragma once

#include "network/network.hpp"
#include "schedules/schedule.hpp"

namespace cartwright::detail {

/// The seconds that a schedule takes one rank, to judge by that rank's own messages.
struct Cost {
  double overhead = 0;  // of its messages and rounds
  double volume = 0;

  /// If all blocks were `factor` times as long.
  [[nodiscard]] double total(double factor = 1) const { return overhead + volume * factor; }
};

/// With `shared_memory`, messages within a node go through mailboxes.
Cost cost_of(const Schedule& schedule, const Network& network, int rank, bool shared_memory);

}  // namespace cartwright::detail
