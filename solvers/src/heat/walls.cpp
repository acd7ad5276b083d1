#include "walls.hpp"

#include <cmath>

namespace cartwright::detail {

/// A wall whose rule differs from cell to cell or from step to step.
struct VaryingRule {
  WallKind kind;
  GridExpression::Kernel value;
  GridExpression::Kernel coefficient;
  CellMaterial material;
  double spacing;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION GhostRule with_value(double given, Cell cell,
                                                            std::int64_t step) const {
    return GhostRule::of(kind, given, kind == WallKind::convection ? coefficient(cell, step) : 0,
                         spacing / material(cell).conductivity);
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION GhostRule at(Cell cell, std::int64_t step) const {
    return with_value(value(cell, step), cell, step);
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return at(ghost.cell, ghost.step)(ghost);
  }
};

namespace {

WallKind kind_of(const ThermalWall& wall) {
  if (std::holds_alternative<WallFlux>(wall)) return WallKind::flux;
  return std::holds_alternative<WallTemperature>(wall) ? WallKind::temperature
                                                       : WallKind::convection;
}

struct RuleForChange {
  VaryingRule rule;
  std::int64_t step;

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return rule.with_value(0, ghost.cell, step)(ghost);
  }
};

struct AddConductance {
  VaryingRule rule;
  FieldView<double> to;
  std::int64_t step;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    to(cell) += (1 - rule.with_value(0, cell, step).slope) * rule.material(cell).conductivity /
                (rule.spacing * rule.spacing);
  }
};

struct FluxThroughWall {
  VaryingRule rule;
  FieldView<double> temperature;
  std::int64_t step;
  bool gross;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    const GhostRule ghost = rule.at(cell, step);
    const double flux = ((ghost.slope - 1) * temperature(cell) + ghost.offset) *
                        rule.material(cell).conductivity / rule.spacing;
    return gross ? std::fabs(flux) : flux;
  }
};

}  // namespace

Expression value_of(const ThermalWall& wall) {
  if (const auto* flux = std::get_if<WallFlux>(&wall)) return flux->flux;
  if (const auto* fixed = std::get_if<WallTemperature>(&wall)) return fixed->temperature;
  return std::get<WallConvection>(wall).ambient;
}

Expression coefficient_of(const ThermalWall& wall) {
  const auto* convection = std::get_if<WallConvection>(&wall);
  return convection != nullptr ? convection->coefficient : Expression(0);
}

Wall::Wall(const Grid& grid, Face face, const ThermalWall& condition, const Medium& medium)
    : grid_(grid),
      face_(face),
      kind_(kind_of(condition)),
      value_(value_of(condition), grid, face),
      coefficient_(coefficient_of(condition), grid, face),
      material_(medium.cell_material()) {
  const Expression& value = value_.expression();
  const Expression& coefficient = coefficient_.expression();
  const bool same_in_all_materials = medium.is_uniform() || kind_ == WallKind::temperature ||
                                     (kind_ == WallKind::flux && value.is_zero());
  if (value.is_constant() && coefficient.is_constant() && same_in_all_materials) {
    constant_rule_ = GhostRule::of(
        kind_, value({}), coefficient({}),
        grid.geometry().spacing[axis_of(face)] / medium.materials().front().conductivity);
  }
}

const Expression* Wall::changing() const {
  for (const GridExpression* formula : {&value_, &coefficient_}) {
    if (formula->expression().depends_on_time()) return &formula->expression();
  }
  return nullptr;
}

VaryingRule Wall::varying_rule() const {
  return {kind_, value_.kernel(), coefficient_.kernel(), material_,
          grid_.geometry().spacing[axis_of(face_)]};
}

void Wall::impose(const Field<double>& temperature) const {
  if (constant_rule_) return temperature.set_boundary(face_, *constant_rule_);
  temperature.set_boundary(face_, varying_rule());
}

void Wall::impose_on_change(const Field<double>& change, std::int64_t step) const {
  if (constant_rule_) return change.set_boundary(face_, GhostRule{constant_rule_->slope, 0});
  change.set_boundary(face_, RuleForChange{varying_rule(), step});
}

void Wall::add_conductance(const Field<double>& to, std::int64_t step) const {
  for_each_cell("cartwright::heat::wall_conductance", grid_.owned_along(face_),
                AddConductance{varying_rule(), to.view(), step});
}

void Wall::set_times(std::int64_t first_step, std::span<const double> times) {
  value_.set_times(first_step, times);
  coefficient_.set_times(first_step, times);
  // Other bad values show in the temperatures; a negative coefficient might not.
  for (std::int64_t i = 0; coefficient_.expression().depends_on_time() && i < std::ssize(times);
       ++i) {
    coefficient_.check_values(first_step + i, 0);
  }
}

void Wall::check_values(std::int64_t step) const {
  value_.check_values(step);
  coefficient_.check_values(step, 0);
}

bool Wall::sets_level() const {
  return kind_ == WallKind::temperature ||
         reduce_cells(op::logical_or, grid_.comm(), grid_.owned_along(face_),
                      coefficient_.kernel());
}

double Wall::heat_flow(const Field<double>& temperature, bool gross) const {
  const VaryingRule rule = varying_rule();
  return grid_.geometry().cell_volume() / rule.spacing *
         reduce_cells(op::sum, grid_.comm(), grid_.owned_along(face_),
                      FluxThroughWall{rule, temperature.view(), temperature.step(), gross});
}

double Wall::surface_temperature(Point point, double time, double inner,
                                 double conductivity) const {
  point[axis_of(face_)] = grid_.geometry().coordinate_of(face_);
  const GhostRule rule =
      GhostRule::of(kind_, value_.expression()(point, time), coefficient_.expression()(point, time),
                    grid_.geometry().spacing[axis_of(face_)] / conductivity);
  return ((1 + rule.slope) * inner + rule.offset) / 2;
}

}  // namespace cartwright::detail
