#include "void_values.hpp"

#include <cartwright/solvers/grid_expression.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace cartwright::detail {

VoidValues::VoidValues(const ThermalWall& condition, std::vector<Bounds> places,
                       const Geometry& geometry, double zero)
    : formulas_(condition),
      depends_on_place_(std::ranges::any_of(formulas_.given, &Expression::depends_on_place)),
      places_(depends_on_place_ ? std::move(places) : std::vector<Bounds>()),
      geometry_(geometry),
      zero_(zero),
      values_(depends_on_place_ ? places_.size() : slots()) {}

int VoidValues::slots() const {
  return formulas_.changes() && !depends_on_place_ ? GridExpression::max_steps : 1;
}

void VoidValues::set_spans(std::int64_t first_step, std::span<const Interval> spans) {
  if (!depends_on_place_) {
    for (std::int64_t i = 0; i < std::ssize(spans); ++i) {
      const Scope scope{{}, {}, spans[i]};
      check(values_[(first_step + i) % slots()] = formulas_.values_in(scope), scope);
    }
    return;
  }
  const Scope whole = Scope::of(geometry_, spans.front());
  for (int value = 0; value < surface_values; ++value) {
    const Expression& formula = formulas_.averaged[value];
    if (!means_[value].empty() && !formula.depends_on_time()) continue;
    means_[value].resize(places_.size());
    if (formula.depends_on_place()) {
      average(value, 0, places_.size(), whole, formula.range(whole));
    } else {
      std::ranges::fill(means_[value], formula.mean(whole));
    }
  }
  for (std::size_t i = 0; i < places_.size(); ++i) {
    values_[i] = formulas_.kind.values([&](SurfaceValue value) { return means_[value][i]; });
    check(values_[i], {places_[i].min, places_[i].max, whole.time});
  }
}

// Most of a surface lies far from a beam. A place's result does not depend on which others it is
// grouped with, as a group's bounds hold its own.
void VoidValues::average(int value, std::size_t first, std::size_t end, const Scope& whole,
                         Interval range) {
  if (first == end) return;
  const Expression& formula = formulas_.averaged[value];
  Bounds bounds;
  for (std::size_t i = first; i < end; ++i) {
    bounds.include(places_[i].min);
    bounds.include(places_[i].max);
  }
  const Scope scope{bounds.min, bounds.max, whole.time};
  const double width = formula.range(scope).width();
  const bool is_gentle = width == 0 || (formula.depends_on_time() && std::isfinite(range.width()) &&
                                        width <= 1e-3 * range.width());
  if (is_gentle) {
    for (std::size_t i = first; i < end; ++i)
      means_[value][i] =
          formula(places_[i].center(), std::midpoint(whole.time.low, whole.time.high));
  } else if (end - first == 1) {
    means_[value][first] = formula.mean(scope);
  } else {
    average(value, first, std::midpoint(first, end), whole, range);
    average(value, std::midpoint(first, end), end, whole, range);
  }
}

void VoidValues::check(const SurfaceValues& values, const Scope& scope) const {
  const std::array all{values.flux, formulas_.kind.is_fixed ? 0 : values.coefficient,
                       values.ambient, values.emissivity, values.surroundings};
  const std::array<Interval, surface_values> allowed{{{-HUGE_VAL, HUGE_VAL},
                                                      {0, HUGE_VAL},
                                                      {-HUGE_VAL, HUGE_VAL},
                                                      {0, 1 + 1e-9},
                                                      {0 - zero_, HUGE_VAL}}};
  for (int i = 0; i < surface_values; ++i) {
    if (std::isfinite(all[i]) && all[i] >= allowed[i].low && all[i] <= allowed[i].high) continue;
    const Expression& formula = formulas_.given[i];
    const Point place = Bounds{scope.min, scope.max}.center();
    throw InputError(
        fmt::format(
            "'{}' is {}{}{}; it must be {}", formula.text(),
            std::isnan(all[i]) ? "NaN" : fmt::format("{:g}", all[i]),
            formula.depends_on_place() ? " at " + describe_place(place, geometry_.dimension) : "",
            formula.depends_on_time() ? fmt::format(" at t = {:g} s", scope.time.high) : "",
            i == of_emissivity           ? "from 0 to 1"
            : std::isinf(allowed[i].low) ? "finite"
                                         : fmt::format("{:g} or more", allowed[i].low)),
        formula.setting());
  }
}

}  // namespace cartwright::detail
