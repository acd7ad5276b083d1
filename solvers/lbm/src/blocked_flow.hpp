#pragma once

// Several steps in one pass over the populations. Streaming in place needs no change for that: a
// step lags one row and one plane behind the one before.

#include <cartwright/detail/plan_race.hpp>
#include <cartwright/grid/blocking.hpp>

#include <optional>

namespace cartwright::detail {

struct FlowState;

class BlockedFlow {
 public:
  BlockedFlow(const FlowState& state, const Blocking& wanted);

  [[nodiscard]] bool shares_passes() const { return depths_.front() > 1; }

  /// Collective.
  void take(FlowState& state, std::int64_t steps);

 private:
  void take_pass(FlowState& state, int depth) const;

  std::int64_t tile_bytes_;
  std::vector<int> depths_;  // of the plans; the second, if any, takes single steps
  PlanRace race_;
};

}  // namespace cartwright::detail
