#pragma once

#include "cell_groups.hpp"
#include "node_level.hpp"

#include <deque>

namespace cartwright::detail {

/// Coarse levels that follow the matrix. A node of each stands for a group of well connected nodes
/// of the level above, so conductors that lie apart stay apart, and cells that do not conduct are
/// left out. The groups and the order of all sums do not depend on the ranks. Collective.
class Aggregates {
 public:
  /// The Jacobi steps before and after each coarser level, on the grid too.
  static constexpr int smoothing_steps = 2;

  explicit Aggregates(const Grid& grid);

  /// Makes the levels anew. It overwrites both fields.
  void set_matrix(const GridMatrix& matrix, const Field<double>& scratch,
                  const Field<double>& more_scratch);

  /// A stage that adds to `solution` what the levels make of `residual`.
  [[nodiscard]] Stage correcting(const Field<double>& solution, const Field<double>& residual);

 private:
  /// From the finer level. Slots are those of the routes.
  struct Transfer {
    Routes routes;
    DeviceList<int> slots;  // of each finer node's group
    DeviceList<int> starts = {};
    DeviceList<int> members = {};
  };

  struct Level {
    Transfer transfer;
    NodeLevel nodes;
    bool is_visited_twice;
  };

  void add_levels(NodeNetwork network, Transfer transfer, std::size_t length);
  void cycle(std::size_t level);
  void solve(std::size_t level);

  HaloPlan all_around_;
  HaloPlan rest_of_cubes_;
  std::vector<double> smoothing_weights_;
  std::vector<double> visit_weights_;
  // The first level's nodes that this rank sums.
  DeviceList<GroupOfCells> summed_;
  DeviceList<int> summed_slots_;
  std::optional<Routes> summed_routes_;
  std::deque<Level> levels_;
};

}  // namespace cartwright::detail
