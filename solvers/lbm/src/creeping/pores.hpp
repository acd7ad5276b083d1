#pragma once

#include "boundaries/obstacle_map.hpp"

#include <optional>
#include <vector>

namespace cartwright::detail {

struct FlowState;

/// Which of the fluid lies on a path through the domain: one that joins two openings, or goes all
/// the way around a periodic axis along which the fluid is accelerated.
class Pores {
 public:
  Pores() = default;

  /// With `finds_start`, the problem must be a driven sample. Collective.
  Pores(const FlowState& state, const ObstacleMap& obstacles, bool finds_start);

  /// Its share of all cells. Nothing without obstacles, or where there could be no such path.
  [[nodiscard]] std::optional<double> connected_porosity() const { return connected_porosity_; }

  /// Whether there is no path, and the start is the steady state. Local.
  [[nodiscard]] bool start_is_steady() const { return has_start_ && connected_porosity_ == 0; }

  /// With `finds_start`, the densities to start from: in fluid without a path those at which it
  /// rests, and between two openings a straight line. Collective.
  [[nodiscard]] std::optional<Field<double>> start(const Grid& grid) const;

  /// Cells along x whose density is `at_zero` plus `slope` times their x.
  struct Run {
    Cell begin;
    int length;
    double at_zero;
    double slope;
  };

 private:
  std::optional<double> connected_porosity_;
  bool has_start_ = false;
  std::vector<Run> runs_;
};

}  // namespace cartwright::detail
