#include "walls.hpp"

#include <cmath>

namespace cartwright::detail {

/// A wall for kernels.
struct WallCells {
  WallKind kind;
  bool is_weighted;
  GridExpression::Kernel value;
  GridExpression::Kernel coefficient;
  WallLinks links;
  Kokkos::View<double*> drops;
  std::int64_t step;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION WallExchange at(Cell cell, std::int64_t when) const {
    const double factor = kind == WallKind::convection ? coefficient(cell, when) : 0;
    const double given = value(cell, when);
    WallExchange exchange =
        WallExchange::of(kind, is_weighted ? given / factor : given, factor, links(cell));
    if (drops.size() > 0) exchange.ambient -= drops(links.index(cell));
    return exchange;
  }
  KOKKOS_INLINE_FUNCTION WallExchange operator()(Cell cell) const { return at(cell, step); }
};

namespace {

/// Makes the ghost cell `slope * inner + offset`.
struct GhostRule {
  double slope;
  double offset;

  /// `resistance` is that of one cell across the wall, spacing / conductivity.
  KOKKOS_INLINE_FUNCTION static GhostRule of(const WallExchange& exchange, double resistance) {
    const double share = exchange.conductance * resistance;
    return {1 - share, share * exchange.ambient + exchange.flux * resistance};
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return slope * ghost.mirror + offset;
  }
};

GhostRule constant_rule(WallKind kind, const WallExchange& exchange, double resistance) {
  return kind == WallKind::temperature ? GhostRule{-1, 2 * exchange.ambient}
                                       : GhostRule::of(exchange, resistance);
}

struct VaryingRule {
  WallCells wall;
  bool is_for_change;

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    GhostRule rule = GhostRule::of(wall.at(ghost.cell, is_for_change ? wall.step : ghost.step),
                                   wall.links.spacing / wall.links.conductivity(ghost.cell));
    if (is_for_change) rule.offset = 0;
    return rule(ghost);
  }
};

/// A field that may be missing.
struct OptionalView {
  OptionalView(const Field<double>* field, double otherwise)
      : view(field != nullptr ? field->view() : FieldView<double>()),
        is_there(field != nullptr),
        constant(otherwise) {}

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return is_there ? view(cell) : constant;
  }

  FieldView<double> view;
  bool is_there;
  double constant;
};

struct FluxThroughWall {
  WallCells wall;
  FieldView<double> temperature;
  OptionalView change;

  /// With its sign and without.
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 2> operator()(Cell cell) const {
    const WallExchange exchange = wall(cell);
    const double flux =
        exchange.conductance * (exchange.ambient - temperature(cell) - change(cell)) +
        exchange.flux;
    return {flux, std::fabs(flux)};
  }
};

}  // namespace

Wall::Wall(const Grid& grid, Face face, const ThermalWall& condition, const Medium& medium,
           Kokkos::View<double*> drops)
    : grid_(grid),
      face_(face),
      kind_(static_cast<WallKind>(condition.index())),
      formulas_{value_of(condition), coefficient_of(condition)},
      is_weighted_(std::ranges::none_of(formulas_, &Expression::is_constant)),
      value_(is_weighted_ ? formulas_[0].times(formulas_[1]) : formulas_[0], grid, face,
             GridExpression::Values::means),
      coefficient_(formulas_[1], grid, face, GridExpression::Values::means),
      links_(medium.links_to(face)),
      drops_(std::move(drops)),
      cell_resistance_(links_.spacing / medium.arrangement().conductivity(0)) {
  const bool same_in_all_materials = medium.is_uniform() || is_insulated() ||
                                     (kind_ == WallKind::temperature && !medium.is_cut_along(face));
  if (std::ranges::all_of(formulas_, &Expression::is_constant) && same_in_all_materials)
    constant_ =
        WallExchange::of(kind_, formulas_[0]({}), formulas_[1]({}), {1, cell_resistance_ / 2});
}

bool Wall::changes() const { return std::ranges::any_of(formulas_, &Expression::depends_on_time); }

WallCells Wall::cells(std::int64_t step) const {
  return {kind_, is_weighted_, value_.kernel(), coefficient_.kernel(), links_, drops_, step};
}

double Wall::area_of_a_face() const { return grid_.geometry().cell_volume() / links_.spacing; }

void Wall::impose(const Field<double>& temperature) const {
  if (!constant_) return temperature.set_boundary(face_, VaryingRule{cells(0), false});
  temperature.set_boundary(face_, pure(constant_rule(kind_, *constant_, cell_resistance_)));
}

void Wall::impose_on_change(const Field<double>& change, std::int64_t step) const {
  if (!constant_) return change.set_boundary(face_, VaryingRule{cells(step), true});
  change.set_boundary(face_,
                      GhostRule{constant_rule(kind_, *constant_, cell_resistance_).slope, 0});
}

void Wall::add_conductance(const Field<double>& to, std::int64_t step) const {
  if (kind_ == WallKind::flux) return;
  const WallCells wall = cells(step);
  const FieldView<double> sum = to.view();
  for_each_cell(
      "cartwright::heat::wall_conductance", links_.cells,
      KOKKOS_LAMBDA(Cell cell) { sum(cell) += wall(cell).conductance / wall.links.spacing; });
}

void Wall::add_inflow(const Field<double>& to, const Field<double>& temperature,
                      std::int64_t step) const {
  if (is_insulated()) return;
  const FluxThroughWall flux{cells(step), temperature.view(), {nullptr, 0}};
  const FieldView<double> sum = to.view();
  for_each_cell(
      "cartwright::heat::wall_inflow", links_.cells,
      KOKKOS_LAMBDA(Cell cell) { sum(cell) += flux(cell)[0] / flux.wall.links.spacing; });
}

int Wall::steps_at_once() const {
  return std::min(value_.steps_at_once(), coefficient_.steps_at_once());
}

void Wall::set_spans(std::int64_t first_step, std::span<const Interval> spans) {
  value_.set_spans(first_step, spans);
  coefficient_.set_spans(first_step, spans);
  // Other bad values show in the temperatures; a negative coefficient might not.
  for (std::int64_t i = 0; conductance_changes() && i < std::ssize(spans); ++i)
    coefficient_.check_values(first_step + i, 0);
}

void Wall::set_explicit_steps(std::int64_t first_step, std::vector<Interval> spans) {
  if (!changes()) return;
  for (Interval& span : spans) {
    const auto is_gentle = [&](const Expression& formula) {
      return !formula.depends_on_time() ||
             formula.is_gentle_in_time(Scope::of(grid_.geometry(), face_, span));
    };
    if (kind_ != WallKind::flux && std::ranges::all_of(formulas_, is_gentle)) span.high = span.low;
  }
  set_spans(first_step, spans);
}

void Wall::check_values(std::int64_t step) const {
  coefficient_.check_values(step, 0);
  value_.check_values(step);
}

HeatFlow Wall::heat_flow(const Field<double>& temperature, const Field<double>* change,
                         std::int64_t step) const {
  if (is_insulated()) return {};
  const auto sums = reduce_cells(op::sum, grid_.comm(), links_.cells,
                                 FluxThroughWall{cells(step), temperature.view(), {change, 0}});
  return {area_of_a_face() * sums[0], area_of_a_face() * sums[1]};
}

double Wall::drain(const Field<double>* change, std::int64_t step) const {
  if (kind_ == WallKind::flux) return 0;
  const WallCells wall = cells(step);
  const OptionalView rise(change, 1);
  const auto drained = KOKKOS_LAMBDA(Cell cell) { return wall(cell).conductance * rise(cell); };
  return area_of_a_face() * reduce_cells(op::sum, grid_.comm(), links_.cells, drained);
}

Influence Wall::influence(std::int64_t step) const {
  if (is_insulated()) return {};
  const WallCells wall = cells(step);
  Interval values;  // of the flux or the ambient temperature, where the wall does anything
  for (const double sign : {-1.0, 1.0}) {
    const auto value = KOKKOS_LAMBDA(Cell cell) {
      const WallExchange exchange = wall(cell);
      if (wall.kind == WallKind::flux) return sign * exchange.flux;
      return exchange.conductance > 0 ? sign * exchange.ambient : -HUGE_VAL;
    };
    (sign < 0 ? values.low : values.high) =
        sign * reduce_cells(op::max, grid_.comm(), links_.cells, value);
  }
  if (kind_ == WallKind::flux) return {.heats = values.high > 0, .cools = values.low < 0};
  return {.ambient = values};
}

WallExchange Wall::exchange_with(const Bounds& cell, const WallLink& link, double time) const {
  Scope face{cell.min, cell.max, {time, time}};
  face.min[links_.axis] = face.max[links_.axis] = grid_.geometry().coordinate_of(face_);
  const double factor = formulas_[1].mean(face);
  return WallExchange::of(kind_, value_.expression().mean(face) / (is_weighted_ ? factor : 1),
                          factor, link);
}

}  // namespace cartwright::detail
