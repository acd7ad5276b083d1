#pragma once

#include <cartwright/solvers/grid_expression.hpp>
#include <cartwright/solvers/heat.hpp>

#include "medium.hpp"

namespace cartwright::detail {

enum class WallKind { flux, temperature, convection };

/// The flux, the temperature or the ambient temperature.
Expression value_of(const ThermalWall& wall);

/// Zero but for convection.
Expression coefficient_of(const ThermalWall& wall);

/// Every thermal wall makes its ghost cell `slope * inner + offset`.
struct GhostRule {
  double slope;
  double offset;

  /// `value` is the flux, the temperature or the ambient temperature; `resistance` is that of one
  /// cell across the wall, spacing / conductivity.
  KOKKOS_INLINE_FUNCTION static GhostRule of(WallKind kind, double value, double coefficient,
                                             double resistance) {
    if (kind == WallKind::flux) return {1, value * resistance};
    if (kind == WallKind::temperature) return {-1, 2 * value};
    const double biot = coefficient * resistance / 2;
    return {(1 - biot) / (1 + biot), 2 * biot * value / (1 + biot)};
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return slope * ghost.mirror + offset;
  }
};

struct VaryingRule;

/// One thermal wall on the grid.
class Wall {
 public:
  Wall(const Grid& grid, Face face, const ThermalWall& condition, const Medium& medium);

  [[nodiscard]] Face face() const { return face_; }
  [[nodiscard]] WallKind kind() const { return kind_; }

  [[nodiscard]] bool is_constant() const { return value_.expression().is_constant(); }

  /// The formula that depends on time, or null.
  [[nodiscard]] const Expression* changing() const;

  [[nodiscard]] bool conductance_changes() const {
    return coefficient_.expression().depends_on_time();
  }

  void impose(const Field<double>& temperature) const;

  /// For a change of the temperature at `step`: the rule without its offset.
  void impose_on_change(const Field<double>& change, std::int64_t step) const;

  /// Adds what the wall drains for each kelvin to the cells along it, W/(m^3 K).
  void add_conductance(const Field<double>& to, std::int64_t step) const;

  void set_times(std::int64_t first_step, std::span<const double> times);
  void check_values(std::int64_t step) const;

  /// Whether the wall ties the temperature to a level somewhere.
  [[nodiscard]] bool sets_level() const;

  /// W into the domain; with `gross`, the sum of the magnitudes over the wall's cells.
  [[nodiscard]] double heat_flow(const Field<double>& temperature, bool gross = false) const;

  /// The temperature at a point on the wall, given that half a cell inside.
  [[nodiscard]] double surface_temperature(Point point, double time, double inner,
                                           double conductivity) const;

 private:
  [[nodiscard]] VaryingRule varying_rule() const;

  Grid grid_;
  Face face_;
  WallKind kind_;
  GridExpression value_;
  GridExpression coefficient_;
  CellMaterial material_;
  std::optional<GhostRule> constant_rule_;
};

}  // namespace cartwright::detail
