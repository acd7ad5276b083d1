#pragma once

#include <cartwright/solvers/grid_expression.hpp>

#include "medium.hpp"

namespace cartwright::detail {

/// Moves the heat of a source that lies in a cell's layers to where it goes: to the neighbors, or
/// straight into a wall. Heaters that take turns are kept apart. Collective.
class Spills {
 public:
  Spills(const Expression& source, const Grid& grid, const Medium& medium);

  /// Sets `field` to the means of `source` over `span`, and moves them.
  void fill(const Field<double>& field, GridExpression& source, Interval span);

  /// For each cell along a wall, the K by which that wall seems colder, as it takes a part of the
  /// source. Empty if it takes none.
  [[nodiscard]] Kokkos::View<double*> drops_at(Face face) const;

  [[nodiscard]] bool are_none() const { return heaters_.empty(); }
  [[nodiscard]] bool reach_a_wall() const { return !drops_.empty(); }

  /// What a cell gains of the means of its neighbors, by face, and last of its own.
  using Shares = Kokkos::Array<double, 7>;

 private:
  struct IntoWall {
    WallLinks links;
    Kokkos::View<CellValue<double>*> per_source;
  };

  struct Heater {
    std::optional<GridExpression> means;  // none if it is the whole source
    Kokkos::View<CellValue<Shares>*> shares;
    Kokkos::View<double*> gains;
    std::map<Face, IntoWall> walls;
  };

  /// Nothing if none of its heat moves, on any rank.
  std::optional<Heater> heater_of(const Expression& formula, const std::vector<Cell>& cells,
                                  const Grid& grid, const Medium& medium);

  /// `field` has the heater's means.
  void find_gains(const Heater& heater, const Field<double>& field) const;

  std::vector<Heater> heaters_;
  std::map<Face, Kokkos::View<double*>> drops_;
};

}  // namespace cartwright::detail
