#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include "boundary.hpp"
#include "enthalpy.hpp"

namespace cartwright::detail {

struct WallCells;

/// One face of the domain. Its formulas count with their means over each cell's face.
class Wall final : public Boundary {
 public:
  /// `drops` are those of `Spills`, which the source keeps up to date.
  Wall(Face face, const ThermalWall& condition, const Medium& medium, SurfaceLaw law,
       DeviceList<double> drops);

  [[nodiscard]] Face face() const { return face_; }
  [[nodiscard]] const SurfaceFormulas& condition() const { return formulas_; }

  /// Gives a field of temperatures the ghosts that bring its cells the wall's heat.
  void impose(const Field<double>& temperature) const;

  /// The same for the potential.
  void impose(const Enthalpy& enthalpy) const;

  /// For a change of the temperature at `step`: only the conductance acts. The wall must be linear.
  void impose_on_change(const Field<double>& change, std::int64_t step) const;

  [[nodiscard]] bool touches_a_solid() const;

  /// On the face of any cell along the wall, at a moment. Local.
  [[nodiscard]] SurfaceValues values_on(const Bounds& cell, double time) const;

  [[nodiscard]] std::vector<Acting> formulas(Interval span) const override;
  [[nodiscard]] bool changes() const override { return formulas_.changes(); }
  [[nodiscard]] bool conductance_changes() const override {
    return formulas_.conductance_changes();
  }
  [[nodiscard]] int steps_at_once() const override;
  void set_spans(std::int64_t first_step, std::span<const Interval> spans) override;

  /// They compare the cells and the wall at a step's start. A wall's temperature counts with its
  /// mean only in a step that is too long for that.
  void set_explicit_steps(std::int64_t first_step, std::vector<Interval> spans) override;

  void check_values(std::int64_t step) const override;
  void add_conductance(int axis, const Field<double>& to, const Field<double>& at,
                       std::int64_t step) const override;
  void add_inflow(const Field<double>& to, const Field<double>& at,
                  std::int64_t step) const override;
  [[nodiscard]] HeatFlow heat_flow(const Field<double>& at, const Field<double>* change,
                                   std::int64_t step) const override;
  [[nodiscard]] double drain(const Field<double>& at, const Field<double>* change,
                             std::int64_t step) const override;
  [[nodiscard]] Influence influence(std::int64_t step) const override;

  /// It leaves the surface's temperatures in the ghosts of `at`, for the Samples.
  void widen(const Extremes& extremes, const Field<double>& at, std::int64_t step) const override;

 private:
  [[nodiscard]] WallCells cells(std::int64_t step) const;
  void check_emissivity(std::int64_t step) const;

  Grid grid_;
  Face face_;
  SurfaceFormulas formulas_;
  std::vector<GridExpression> means_;
  SurfaceLaw law_;
  WallLinks links_;
  DeviceList<double> drops_;
  Hosts hosts_;
  std::optional<SurfaceExchange> constant_;  // if it gives all ghosts the same rule
  double cell_resistance_;                   // of the first material
};

}  // namespace cartwright::detail
