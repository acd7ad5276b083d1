// What an Expression can tell of itself over a region and a span of time.

#include <cartwright/solvers/expression.hpp>

#include "quadrature.hpp"
#include "survey.hpp"
#include "switches.hpp"
#include "tabulation.hpp"

namespace cartwright {
namespace {

/// How much a part that depends on the time alone changes, at least. Its range would not do: that
/// of t*(t < 1) grows with the span, and would hide a later step.
double sampled_change(detail::Enclosure& formula, int node, Interval time) {
  Interval seen = no_values;
  for (int i = 0; i < 256; ++i) {
    const double value =
        formula.evaluate({0, 0, 0, time.low + std::pow(0.8, i) * time.width()}, node);
    if (std::isfinite(value)) seen = hull(seen, {value, value});
  }
  return seen.width();
}

}  // namespace

Scope Scope::of(const Geometry& geometry, Interval time) {
  Scope scope{{}, {}, time};
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    scope.min[axis] = geometry.origin[axis];
    scope.max[axis] = geometry.origin[axis] + geometry.size[axis];
  }
  return scope;
}

Scope Scope::of(const Geometry& geometry, Face face, Interval time) {
  Scope scope = of(geometry, time);
  scope.min[axis_of(face)] = scope.max[axis_of(face)] = geometry.coordinate_of(face);
  return scope;
}

Interval Expression::range(const Scope& scope) const {
  return detail::Enclosure(program_).enclose(detail::cover_of(scope));
}

double Expression::mean(const Scope& scope) const {
  const detail::Cover cover = detail::cover_of(scope);
  const detail::Tabulation tables = detail::tabulate_means(program_, cover);
  const auto mean_of = [&](const detail::Program& program) {
    detail::Enclosure part(program);
    return detail::mean_over(part, cover);
  };
  return detail::run_program(tables.program.data(), static_cast<int>(tables.program.size()),
                             [&](const detail::Instruction& load) {
                               const std::vector<detail::Program>& factors =
                                   tables.moving[load.table];
                               if (factors.empty() || scope.time.width() > 0)
                                 return mean_of(tables.parts[load.table]);
                               double product = 1;
                               for (const detail::Program& factor : factors)
                                 product *= mean_of(factor);
                               return product;
                             });
}

bool Expression::moves(const Scope& scope) const {
  constexpr unsigned time_alone = 1U << detail::time_variable;
  return std::ranges::any_of(detail::tabulate_means(program_, detail::cover_of(scope)).parts,
                             [&](const detail::Program& part) {
                               return detail::subtrees_of(part).back().variables > time_alone;
                             });
}

std::vector<double> Expression::switch_times(const Scope& scope, std::size_t most) const {
  detail::Enclosure formula(program_);
  std::vector<double> times;
  for (const Interval& at : detail::switches_across(
           formula, detail::cover_of(scope), detail::time_variable, most, detail::Kinks::sharp))
    times.push_back(at.high);
  return times;
}

void Expression::add_switches(Point from, Point to, std::size_t most,
                              std::vector<double>& shares) const {
  detail::Enclosure formula(program_);
  for (const Interval& at :
       switches_along(formula, {from.x, from.y, from.z}, {to.x, to.y, to.z}, most))
    shares.push_back(at.high);
}

void Expression::add_surfaces(const Scope& scope, std::size_t most, SurfaceParts& parts) const {
  detail::Enclosure formula(program_);
  const detail::Cover cover = detail::cover_of(scope);
  formula.enclose(cover);
  const detail::Place slant = survey_of(formula, cover).slant;
  const unsigned aligned = aligned_switches(formula);
  for (int axis = 0; axis < 3; ++axis) {
    parts.slant[axis] += slant[axis];
    if ((aligned >> axis & 1U) == 0) continue;
    for (const Interval& at : switches_across(formula, cover, axis, most))
      parts.cuts[axis].push_back(at.high);
  }
}

bool Expression::may_hold_in_part(const Scope& scope) const {
  const detail::ValueRange values = detail::Enclosure(program_).enclose(detail::cover_of(scope));
  return values.may_be_nan || (values.holds(0) && !values.is_constant());
}

std::vector<Expression> Expression::summands_by_course(const Scope& scope) const {
  std::vector<Expression> summands;
  for (detail::Program& program : detail::summands_by_course(program_, detail::cover_of(scope)))
    summands.emplace_back(*this).program_ = std::move(program);
  return summands.size() > 1 ? summands : std::vector{*this};
}

bool Expression::is_gentle_in_time(const Scope& scope) const {
  constexpr int time = detail::time_variable;
  const detail::Cover cover = detail::cover_of(scope);
  detail::Enclosure formula(program_);
  formula.enclose(cover);
  const bool switches = std::ranges::any_of(formula.live_nodes(), [&](int node) {
    return (formula.varying(node) >> time & 1U) != 0 && formula.may_switch(node);
  });
  return !switches && detail::survey_of(formula, cover).roughness[time] <= 0.3;
}

bool Expression::is_settled(const Scope& scope, double from, double tolerance) const {
  constexpr unsigned time_alone = 1U << detail::time_variable;
  detail::Enclosure still(program_);
  still.enclose(detail::cover_of({scope.min, scope.max, {from, scope.time.high}}));
  std::vector<int> pending{still.root()};
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    if ((still.varying(node) & time_alone) == 0) continue;
    if (still.varying(node) == time_alone) {
      const double allowed = tolerance * sampled_change(still, node, scope.time);
      if (!(still.range(node).width() <= allowed && std::isfinite(allowed))) return false;
      continue;
    }
    for (int i = 0; i < 3; ++i) {
      if ((still.live_operands(node) >> i & 1U) != 0)
        pending.push_back(still.subtree(node).operands[i]);
    }
  }
  return true;
}

}  // namespace cartwright
