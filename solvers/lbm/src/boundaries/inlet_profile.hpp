#pragma once

#include "obstacle_map.hpp"

namespace cartwright::detail {

/// How the flow through a FlowRateOpening is spread: as in a long duct with the cross-section of
/// the face's open part. Each rank has all of it.
class InletProfile {
 public:
  /// Throws an InputError if the face is closed. Collective.
  InletProfile(const Populations& flow, const FlowProblem& problem, Face face,
               const ObstacleMap& obstacles);

  /// The opening with the mean velocity of that flow.
  [[nodiscard]] VelocityOpening mean_of(const FlowRateOpening& given) const;

  /// The highest velocity over the mean.
  [[nodiscard]] double peak() const;

  /// That where a link from `cell` crosses the face. All links together deliver the mean exactly.
  [[nodiscard]] double on_link(Cell cell, Cell step) const;

  /// The mean of that over the cell's links.
  [[nodiscard]] double of_cell(Cell cell) const;

 private:
  void find_walls(const FlowProblem& problem, const ObstacleMap& obstacles);
  void solve();
  [[nodiscard]] bool is_open(std::int64_t index) const { return walls_[6 * index] > 0; }
  [[nodiscard]] double wall_at(Cell cell, int axis, int side) const;
  [[nodiscard]] std::int64_t index_of(Cell cell) const;

  Grid grid_;
  Addresses addresses_;
  Face face_;
  Box cells_;                  // one layer, at the index 0 across the face
  std::vector<double> walls_;  // by cell and Face: the distance in cells; 0 in a closed cell
  std::vector<double> speeds_;
  double open_cells_ = 0;
};

}  // namespace cartwright::detail
