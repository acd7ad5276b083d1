#include "source.hpp"

#include <cartwright/detail/plan_race.hpp>

namespace cartwright::detail {

HeatSource::HeatSource(const Expression& formula, const Grid& grid, const Medium& medium)
    : field_("source", grid), spills_(formula, grid, medium), changes_(formula.depends_on_time()) {
  GridExpression means(formula, grid, {}, GridExpression::Values::means);
  if (!changes_) {
    spills_.fill(field_, means, {});
    if (!std::isfinite(largest_magnitude(field_))) means.check_values(0);
    if (on_gpu) return;
    if (spills_.are_none() && means.has_small_tables() &&
        outgrows_caches(grid, largest_block(grid), 3 * sizeof(double))) {
      means_.emplace(std::move(means));
    } else {
      find_supports();
    }
    return;
  }
  means_.emplace(std::move(means));
  set_span({0, 0});
}

void HeatSource::set_span(Interval span) {
  if (!changes_ || std::exchange(span_, span) == span) return;
  spills_.fill(field_, *means_, span);
  power_.reset();
  last_step_ = 0;
}

std::int64_t HeatSource::steps_at_once() const {
  return direct() != nullptr ? means_->steps_at_once() : changes_ ? 1 : GridExpression::max_steps;
}

void HeatSource::set_explicit_steps(std::int64_t first_step, std::span<const Interval> spans) {
  if (!changes_ || direct() == nullptr) return set_span(spans.front());
  span_.reset();
  last_step_ = first_step + std::ssize(spans) - 1;
  means_->set_spans(first_step, spans);
}

void HeatSource::find_supports() {
  const Box owned = field_.grid().owned();
  const FieldView<double> values = field_.view();
  double supported = 0;
  for (std::int64_t first = 0; first < owned.size(); first += owned.extent(0)) {
    const auto [begin, end] =
        support_of({&values(owned.cell(first)), static_cast<std::size_t>(owned.extent(0))});
    supports_.emplace_back(owned.begin.x + begin, owned.begin.x + end);
    supported += end - begin;
  }
  supported_share_ =
      field_.grid().comm().allreduce(supported / static_cast<double>(owned.size()), op::max);
}

std::pair<int, int> HeatSource::support(int y, int z) const {
  const Box owned = field_.grid().owned();
  if (supports_.empty()) return {owned.begin.x, owned.end.x};
  return supports_[std::int64_t{z - owned.begin.z} * owned.extent(1) + y - owned.begin.y];
}

void HeatSource::check_values() const {
  if (changes_) means_->check_values(last_step_);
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
