#pragma once

#include <cartwright/mapping/machine.hpp>

#include "schedules/schedule.hpp"

namespace cartwright::detail {

/// The time that a schedule takes one rank, in units of the time that a byte takes.
struct Cost {
  double overhead = 0;  // of its messages and rounds
  double volume = 0;

  /// If all blocks were `factor` times as long.
  [[nodiscard]] double total(double factor = 1) const { return overhead + volume * factor; }
};

/// With `shared_memory`, messages within a node go through mailboxes.
Cost cost_of(const Schedule& schedule, const Machine& machine, int rank, bool shared_memory);

}  // namespace cartwright::detail
