#include "source.hpp"

namespace cartwright::detail {

HeatSource::HeatSource(const Expression& formula, const Grid& grid, const Medium& medium)
    : field_("source", grid), spills_(formula, grid, medium) {
  GridExpression means(formula, grid, {}, GridExpression::Values::means);
  if (!formula.depends_on_time()) {
    spills_.fill(field_, means, {});
    if (!std::isfinite(largest_magnitude(field_))) means.check_values(0);
    return;
  }
  changing_.emplace(std::move(means));
  set_span({0, 0});
}

void HeatSource::set_span(Interval span) {
  if (!changing_ || std::exchange(span_, span) == span) return;
  spills_.fill(field_, *changing_, span);
  power_.reset();
}

void HeatSource::check_values() const {
  if (changing_) changing_->check_values(0);
}

const HeatFlow& HeatSource::power() const {
  if (!power_) {
    const double volume = field_.grid().geometry().cell_volume();
    using Sums = Kokkos::Array<double, 2>;  // of the positive and of the negative values
    const auto by_sign = KOKKOS_LAMBDA(double value) {
      return value > 0 ? Sums{value, 0} : Sums{0, value};
    };
    const Sums sums = reduce(op::sum, by_sign, pointwise(field_));
    power_ = {volume * (sums[0] + sums[1]), volume * (sums[0] - sums[1])};
  }
  return *power_;
}

Influence HeatSource::influence() const {
  return {.heats = power().net > -power().gross, .cools = power().net < power().gross};
}

}  // namespace cartwright::detail
