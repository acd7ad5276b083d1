#include "walls.hpp"

#include <cartwright/detail/device_list.hpp>

#include "site_sums.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cartwright::detail {

/// A wall for kernels. Its sites are the cells along it, or their ghosts.
struct WallCells {
  SurfaceKind kind;
  Kokkos::Array<GridExpression::Kernel, surface_values> means;
  Kokkos::Array<double, surface_values> constants;  // or NaN
  SurfaceLaw law;
  WallLinks links;
  DeviceList<double> drops;
  double face_area;
  std::int64_t step;

  [[nodiscard]] Box indices() const { return links.cells; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION static Cell cell(Cell index) { return index; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double area(Cell cell) const {
    return links(cell).good_share > 0 ? face_area : 0;
  }

  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION SurfaceValues
  values(Cell cell, std::int64_t when) const {
    return kind.values([&](SurfaceValue value) {
      return std::isnan(constants[int{value}]) ? means[int{value}](cell, when)
                                               : constants[int{value}];
    });
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION SurfaceValues values(Cell cell) const {
    return values(cell, step);
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double drop(Cell cell) const {
    return drops.size() > 0 ? drops(links.index(cell)) : 0;
  }

  /// Over the whole face.
  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION SurfaceExchange
  exchange(Cell cell, double temperature, std::int64_t when) const {
    const WallLink link = links(cell);
    if (link.good_share == 0) return {};
    const SurfaceValues on = values(cell, when);
    if (on.coefficient == 0 && on.emissivity == 0)
      return {0, 0, (link.good_share + link.poor_share) * on.flux};
    SurfaceExchange all;
    for (int poor = 0; poor < (link.poor_share > 0 ? 2 : 1); ++poor) {
      const double share = poor != 0 ? link.poor_share : link.good_share;
      const SurfaceExchange own =
          law.exchange(poor != 0 ? link.poor_resistance : link.good_resistance, link.material,
                       links.axis, on, temperature + drop(cell));
      all = {all.conductance + share * own.conductance, own.ambient - drop(cell),
             all.flux + share * own.flux};
    }
    return all;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION SurfaceExchange exchange(Cell cell,
                                                                double temperature) const {
    return exchange(cell, temperature, step);
  }
};

namespace {

/// Makes the ghost cell `slope * inner + offset`.
struct GhostRule {
  double slope;
  double offset;

  /// `resistance` is that of one cell across the wall, spacing / conductivity.
  KOKKOS_INLINE_FUNCTION static GhostRule of(const SurfaceExchange& exchange, double resistance) {
    const double share = exchange.conductance * resistance;
    return {1 - share, share * exchange.ambient + exchange.flux * resistance};
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return slope * ghost.mirror + offset;
  }
};

GhostRule constant_rule(SurfaceKind kind, const SurfaceExchange& exchange, double resistance) {
  return kind.is_fixed ? GhostRule{-1, 2 * exchange.ambient} : GhostRule::of(exchange, resistance);
}

struct VaryingRule {
  enum class Of { temperature, change, potential };

  WallCells wall;
  Of of;
  Hosts hosts = {};

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    const double across = wall.links.across(ghost.cell);
    if (of == Of::change)
      return GhostRule::of(wall.exchange(ghost.cell, 0), across).slope * ghost.mirror;
    const double temperature = of == Of::potential
                                   ? wall.law.laws.temperature(hosts(ghost.cell), ghost.mirror)
                                   : ghost.mirror;
    return ghost.mirror +
           across * wall.exchange(ghost.cell, temperature, ghost.step).inflow(temperature);
  }
};

double greatest_of(const GridExpression::Kernel& formula, std::int64_t step, const Box& cells,
                   const Communicator& comm) {
  return reduce_cells(
      op::max, comm, cells, KOKKOS_LAMBDA(Cell cell) { return formula(cell, step); });
}

}  // namespace

Wall::Wall(Face face, const ThermalWall& condition, const Medium& medium, SurfaceLaw law,
           DeviceList<double> drops)
    : grid_(medium.grid()),
      face_(face),
      formulas_(condition),
      law_(std::move(law)),
      links_(medium.links_to(face)),
      drops_(std::move(drops)),
      hosts_(medium.hosts()),
      cell_resistance_(links_.spacing / medium.arrangement().conductivity(0, links_.axis)) {
  for (const Expression& formula : formulas_.averaged)
    means_.emplace_back(formula, grid_, face, GridExpression::Values::means);
  const bool same_in_all_materials = medium.is_uniform() || condition.is_insulated() ||
                                     (condition.temperature && !medium.is_cut_along(face));
  if (std::ranges::all_of(formulas_.given, &Expression::is_constant) && same_in_all_materials &&
      !condition.radiation)
    constant_ = exchange_through(cell_resistance_ / 2, formulas_.values_in({}), 0, 0);
}

WallCells Wall::cells(std::int64_t step) const {
  WallCells wall{formulas_.kind,
                 {},
                 {},
                 law_,
                 links_,
                 drops_,
                 grid_.geometry().cell_volume() / links_.spacing,
                 step};
  for (int i = 0; i < surface_values; ++i) {
    wall.means[i] = means_[i].kernel();
    wall.constants[i] = formulas_.averaged[i].is_constant() ? formulas_.averaged[i]({}) : NAN;
  }
  return wall;
}

std::vector<Acting> Wall::formulas(Interval span) const {
  std::vector<Acting> all;
  all.reserve(surface_values);
  for (const Expression& formula : formulas_.given)
    all.emplace_back(&formula, Scope::of(grid_.geometry(), face_, span));
  return all;
}

void Wall::impose(const Field<double>& temperature) const {
  if (!constant_)
    return temperature.set_boundary(face_, VaryingRule{cells(0), VaryingRule::Of::temperature});
  temperature.set_boundary(face_,
                           pure(constant_rule(formulas_.kind, *constant_, cell_resistance_)));
}

void Wall::impose(const Enthalpy& enthalpy) const {
  if (!law_.conduction_varies || !formulas_.wall.sets_a_level())
    return impose(enthalpy.potential());
  if (constant_ && formulas_.kind.is_fixed && hosts_.is_uniform &&
      enthalpy.laws().is_proportional(0, links_.axis)) {
    return enthalpy.potential().set_boundary(
        face_, pure(GhostRule{-1, 2 * enthalpy.laws().potential(0, constant_->ambient)}));
  }
  enthalpy.potential().set_boundary(
      face_, VaryingRule{cells(0), VaryingRule::Of::potential, enthalpy.cells().hosts});
}

void Wall::impose_on_change(const Field<double>& change, std::int64_t step) const {
  if (!constant_)
    return change.set_boundary(face_, VaryingRule{cells(step), VaryingRule::Of::change});
  change.set_boundary(
      face_, GhostRule{constant_rule(formulas_.kind, *constant_, cell_resistance_).slope, 0});
}

void Wall::add_conductance(int axis, const Field<double>& to, const Field<double>& at,
                           std::int64_t step) const {
  if (axis != links_.axis || !formulas_.wall.sets_a_level()) return;
  const WallCells wall = cells(step);
  const FieldView<double> sum = to.view();
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::wall_conductance", links_.cells, KOKKOS_LAMBDA(Cell cell) {
        sum(cell) += wall.exchange(cell, temperature(cell)).conductance / wall.links.spacing;
      });
}

void Wall::add_inflow(const Field<double>& to, const Field<double>& at, std::int64_t step) const {
  if (formulas_.wall.is_insulated()) return;
  const WallCells wall = cells(step);
  const FieldView<double> sum = to.view();
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::wall_inflow", links_.cells, KOKKOS_LAMBDA(Cell cell) {
        sum(cell) +=
            wall.exchange(cell, temperature(cell)).inflow(temperature(cell)) / wall.links.spacing;
      });
}

int Wall::steps_at_once() const {
  return std::ranges::min_element(means_, {}, &GridExpression::steps_at_once)->steps_at_once();
}

void Wall::set_spans(std::int64_t first_step, std::span<const Interval> spans) {
  for (GridExpression& each : means_) {
    if (each.expression().depends_on_time()) each.set_spans(first_step, spans);
  }
  // Other bad values show in the temperatures; these might not.
  for (std::int64_t i = 0; conductance_changes() && i < std::ssize(spans); ++i) {
    means_[of_coefficient].check_values(first_step + i, 0);
    check_emissivity(first_step + i);
  }
}

void Wall::set_explicit_steps(std::int64_t first_step, std::vector<Interval> spans) {
  if (!changes()) return;
  for (Interval& span : spans) {
    const auto is_gentle = [&](const Expression& formula) {
      return !formula.depends_on_time() ||
             formula.is_gentle_in_time(Scope::of(grid_.geometry(), face_, span));
    };
    if (!formulas_.wall.flux.depends_on_time() && std::ranges::all_of(formulas_.given, is_gentle))
      span.high = span.low;
  }
  set_spans(first_step, spans);
}

void Wall::check_emissivity(std::int64_t step) const {
  if (!formulas_.wall.radiation) return;
  means_[of_emissivity].check_values(step, 0);
  const Expression& formula = formulas_.given[of_emissivity];
  const double most = greatest_of(means_[of_emissivity].kernel(), step, links_.cells, grid_.comm());
  if (most > 1 + 1e-9) {
    throw InputError(fmt::format("an emissivity is from 0 to 1, not {:g}", most),
                     formula.setting());
  }
}

void Wall::check_values(std::int64_t step) const {
  if (formulas_.wall.convection) means_[of_coefficient].check_values(step, 0);
  if (formulas_.wall.convection || formulas_.wall.temperature)
    means_[of_ambient].check_values(step);
  if (!formulas_.wall.flux.is_zero()) means_[of_flux].check_values(step);
  if (formulas_.wall.radiation) means_[of_surroundings].check_values(step, 0 - law_.zero);
  check_emissivity(step);
}

HeatFlow Wall::heat_flow(const Field<double>& at, const Field<double>* change,
                         std::int64_t step) const {
  return formulas_.wall.is_insulated() ? HeatFlow{} : sums_over(cells(step), at, change).flow;
}

double Wall::drain(const Field<double>& at, const Field<double>* change, std::int64_t step) const {
  return formulas_.wall.sets_a_level() ? sums_over(cells(step), at, change).drain : 0;
}

Influence Wall::influence(std::int64_t step) const {
  return formulas_.wall.is_insulated() ? Influence{} : influence_of(cells(step), grid_.comm());
}

void Wall::widen(const Extremes& extremes, const Field<double>& at, std::int64_t step) const {
  if (formulas_.wall.is_insulated()) return;
  const int outward = is_upper(face_) ? 1 : -1;
  const Hosts hosts = hosts_;
  const WallCells wall = cells(step);
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::wall_extremes", links_.cells, KOKKOS_LAMBDA(Cell cell) {
        const WallLink link = wall.links(cell);
        if (link.good_share == 0) return;
        const SurfaceValues on = wall.values(cell);
        const double own = temperature(cell) + wall.drop(cell);
        const SurfaceExchange exchange =
            wall.law.exchange(link.good_resistance, link.material, wall.links.axis, on, own);
        const double surface = wall.kind.is_fixed ? on.ambient : exchange.on_surface(own);
        temperature(next_to(cell, wall.links.axis, outward)) = surface;
        if (!hosts.is_cut(cell)) extremes.include(link.material, surface);
      });
}

bool Wall::touches_a_solid() const {
  const WallLinks links = links_;
  return reduce_cells(
             op::max, grid_.comm(), links_.cells,
             KOKKOS_LAMBDA(Cell cell) { return links(cell).good_share; }) > 0;
}

SurfaceValues Wall::values_on(const Bounds& cell, double time) const {
  Scope face{cell.min, cell.max, {time, time}};
  face.min[links_.axis] = face.max[links_.axis] = grid_.geometry().coordinate_of(face_);
  return formulas_.values_in(face);
}

}  // namespace cartwright::detail
