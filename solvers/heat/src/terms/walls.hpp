#pragma once

#include <cartwright/solvers/grid_expression.hpp>
#include <cartwright/solvers/heat.hpp>

#include "medium.hpp"

namespace cartwright::detail {

/// In the order of ThermalWall's alternatives.
enum class WallKind { flux, temperature, convection };

/// Through a wall, `conductance * (ambient - T) + flux` enters a cell of temperature T, in W/m^2.
struct WallExchange {
  double conductance = 0;
  double ambient = 0;
  double flux = 0;

  KOKKOS_INLINE_FUNCTION static WallExchange of(WallKind kind, double value, double coefficient,
                                                const WallLink& link) {
    if (kind == WallKind::flux) return {0, 0, value};
    if (kind == WallKind::temperature) return {link.conductance(), value};
    return coefficient == 0 ? WallExchange{}
                            : WallExchange{link.conductance(1 / coefficient), value};
  }
};

/// What walls and sources can do to the extremes of the temperature.
struct Influence {
  Interval ambient = no_values;  // the temperatures that walls draw cells toward
  bool heats = false;            // by a flux or a source
  bool cools = false;

  void include(const Influence& other) {
    ambient = hull(ambient, other.ambient);
    heats = heats || other.heats;
    cools = cools || other.cools;
  }
};

/// W into the domain.
struct HeatFlow {
  double net = 0;
  double gross = 0;  // the sum of the magnitudes over the cells

  void operator+=(const HeatFlow& other) {
    net += other.net;
    gross += other.gross;
  }
};

struct WallCells;

/// One thermal wall on the grid. Its formulas count with their means over each cell's face and over
/// the span of time that was set for a step.
class Wall {
 public:
  /// `drops` are those of `Spills`, which the source keeps up to date.
  Wall(const Grid& grid, Face face, const ThermalWall& condition, const Medium& medium,
       Kokkos::View<double*> drops);

  [[nodiscard]] Face face() const { return face_; }
  [[nodiscard]] WallKind kind() const { return kind_; }

  /// As they were given: the value and the coefficient.
  [[nodiscard]] const std::array<Expression, 2>& formulas() const { return formulas_; }

  [[nodiscard]] bool changes() const;
  [[nodiscard]] bool conductance_changes() const { return formulas_[1].depends_on_time(); }

  void impose(const Field<double>& temperature) const;

  /// For a change of the temperature at `step`: only the conductance acts.
  void impose_on_change(const Field<double>& change, std::int64_t step) const;

  /// Adds what the wall drains for each kelvin to the cells along it, W/(m^3 K).
  void add_conductance(const Field<double>& to, std::int64_t step) const;

  /// Adds what enters the cells along it, W/m^3. Unlike a ghost, that loses no weak flow to the
  /// rounding of the temperature.
  void add_inflow(const Field<double>& to, const Field<double>& temperature,
                  std::int64_t step) const;

  [[nodiscard]] int steps_at_once() const;
  void set_spans(std::int64_t first_step, std::span<const Interval> spans);

  /// The same for steps of forward Euler, which compare the cells and the wall at a step's start.
  /// A wall's temperature counts with its mean only in a step that is too long for that.
  void set_explicit_steps(std::int64_t first_step, std::vector<Interval> spans);

  void check_values(std::int64_t step) const;

  /// At the sum of a temperature and a change, which may be too small to be added to it.
  [[nodiscard]] HeatFlow heat_flow(const Field<double>& temperature, const Field<double>* change,
                                   std::int64_t step) const;

  /// The W that a change drains, or without one, a change by 1 K everywhere.
  [[nodiscard]] double drain(const Field<double>* change, std::int64_t step) const;

  [[nodiscard]] Influence influence(std::int64_t step) const;

  /// Of any cell along the wall, at a moment. Local.
  [[nodiscard]] WallExchange exchange_with(const Bounds& cell, const WallLink& link,
                                           double time) const;

 private:
  [[nodiscard]] WallCells cells(std::int64_t step) const;
  [[nodiscard]] bool is_insulated() const {
    return kind_ == WallKind::flux && formulas_[0].is_zero();
  }
  [[nodiscard]] double area_of_a_face() const;

  Grid grid_;
  Face face_;
  WallKind kind_;
  std::array<Expression, 2> formulas_;
  bool is_weighted_;  // `value_` has the coefficient as a factor, since both vary
  GridExpression value_;
  GridExpression coefficient_;
  WallLinks links_;
  Kokkos::View<double*> drops_;
  std::optional<WallExchange> constant_;  // if it gives all ghosts the same rule
  double cell_resistance_;                // of the first material
};

}  // namespace cartwright::detail
