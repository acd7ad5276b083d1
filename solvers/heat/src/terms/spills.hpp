#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include "materials/layers.hpp"
#include "medium.hpp"

namespace cartwright::detail {

/// Moves the heat of a source that lies in a cell's layers to where it goes: to the neighbors, or
/// straight into a wall. Heaters that take turns are kept apart. Collective.
class Spills {
 public:
  /// For each cell along a wall, the K by which that wall seems colder, as it takes a part of the
  /// sources. A wall that takes none has no entry.
  using Drops = std::map<Face, Kokkos::View<double*>>;

  Spills(const Heating& heating, const Medium& medium, Drops& drops);

  /// Sets `field` to the means of `source` over `span`, confines them to their solids, and moves
  /// them. It adds to the drops.
  void fill(const Field<double>& field, GridExpression& source, Interval span,
            const std::function<void()>& confine);

  [[nodiscard]] bool are_none() const { return heaters_.empty(); }

  /// What a cell gains of the means of its neighbors, by face, and last of its own.
  using Shares = Kokkos::Array<double, 7>;

 private:
  struct IntoWall {
    WallLinks links;
    DeviceList<CellValue<double>> per_source;
    DeviceList<double> drops;
  };

  struct Heater {
    std::optional<GridExpression> means;  // none if it is the whole source
    DeviceList<CellValue<Shares>> shares;
    DeviceList<double> gains;
    std::vector<IntoWall> walls;
  };

  /// Nothing if none of its heat moves, on any rank.
  static std::optional<Heater> heater_of(const Heating& heating, const std::vector<Cell>& cells,
                                         const Medium& medium, Drops& drops);

  /// `field` has the heater's means.
  static void find_gains(const Heater& heater, const Field<double>& field);

  std::vector<Heater> heaters_;
};

}  // namespace cartwright::detail
