#include "source.hpp"

#include <cartwright/detail/plan_race.hpp>

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

std::vector<Heating> heatings_of(const HeatProblem& problem, const Medium& medium) {
  std::vector<Heating> all{{problem.source, std::nullopt}};
  for (int i = 0; i < std::ssize(problem.materials); ++i) {
    const Material& material = problem.materials[i];
    all.push_back({material.source, i});
    if (material.power.is_zero()) continue;
    if (medium.volume_of(i) == 0) {
      throw InputError(
          "this material has a power but no volume: it is outside the domain (an STL file in mm "
          "needs a scale of 0.001), or lies under later materials",
          material_setting(i));
    }
    all.push_back({material.power.times(1 / medium.volume_of(i)), i});
  }
  std::erase_if(all, [](const Heating& each) { return each.formula.is_zero(); });
  return all;
}

}  // namespace

HeatSource::HeatSource(const HeatProblem& problem, const Medium& medium)
    : medium_(medium),
      heatings_(heatings_of(problem, medium)),
      field_("source", medium.grid()),
      changes_(problem.has_changing_sources()) {
  const Grid& grid = medium.grid();
  if (changes_ && heatings_.size() == 1 && !heatings_.front().formula.depends_on_place()) {
    SourceTerm unit({1, heatings_.front().material}, medium, drops_);
    if (drops_.empty() && !unit.is_plain()) {
      unit.write(pattern_.emplace("source pattern", grid), {});
      fixed_powers_ = unit.powers();
      if (!on_gpu) find_supports();
      set_span({0, 0});
      return;
    }
  }
  for (const Heating& heating : heatings_) terms_.emplace_back(heating, medium, drops_);
  if (terms_.size() > 1) one_term_.emplace("one source", grid);
  write_terms({0, 0});
  if (changes_) return;

  if (!std::isfinite(largest_magnitude(field_))) check_values();
  if (!medium.is_uniform()) fixed_powers_ = powers_of_terms();
  one_term_.reset();
  if (!on_gpu && direct() != nullptr && direct()->has_small_tables() &&
      outgrows_caches(grid, largest_block(grid), 3 * sizeof(double)))
    return;
  terms_.clear();
  if (!on_gpu) find_supports();
}

int HeatSource::fields_for(const HeatProblem& problem) {
  const auto is_heated = [](const Material& each) {
    return !each.power.is_zero() || !each.source.is_zero();
  };
  return std::ranges::any_of(problem.materials, is_heated) ? 2 : problem.source.is_zero() ? 0 : 1;
}

void HeatSource::write_terms(Interval span) {
  for (const auto& [face, drops] : drops_) Kokkos::deep_copy(drops, 0);
  for (SourceTerm& term : terms_) {
    const Field<double>& to = &term != &terms_.front() && one_term_ ? *one_term_ : field_;
    term.write(to, span);
    if (&to != &field_) combine(field_, 1, 1, to);
  }
}

void HeatSource::set_span(Interval span) {
  if (!changes_ || std::exchange(span_, span) == span) return;
  last_step_ = 0;
  power_.reset();
  if (!pattern_) return write_terms(span);
  set_explicit_steps(0, {&span, 1});
  span_ = span;
  assign(field_, *pattern_);
  combine(field_, factor(0), 0, field_);
}

DeviceList<double> HeatSource::drops_at(Face face) const {
  const auto found = drops_.find(face);
  if (found == drops_.end()) return {};
  return found->second;
}

const GridExpression* HeatSource::direct() const {
  return terms_.size() == 1 && terms_.front().is_plain() ? &terms_.front().means() : nullptr;
}

std::int64_t HeatSource::steps_at_once() const {
  if (direct() != nullptr) return direct()->steps_at_once();
  return changes_ && !pattern_ ? 1 : GridExpression::max_steps;
}

void HeatSource::set_explicit_steps(std::int64_t first_step, std::span<const Interval> spans) {
  if (!changes_ || (direct() == nullptr && !pattern_)) return set_span(spans.front());
  span_.reset();
  last_step_ = first_step + std::ssize(spans) - 1;
  if (!pattern_) return terms_.front().means().set_spans(first_step, spans);
  const Expression& formula = heatings_.front().formula;
  for (std::int64_t i = 0; i < std::ssize(spans); ++i) {
    const double mean = formula.mean({{}, {}, spans[i]});
    if (!std::isfinite(mean)) {
      throw InputError(
          fmt::format("this is {:g} at t = {:g} s; it must be finite", mean, spans[i].high),
          formula.setting());
    }
    factors_[(first_step + i) % GridExpression::max_steps] = mean;
  }
}

void HeatSource::find_supports() {
  const Box owned = field_.grid().owned();
  const FieldView<double> values = pattern().view();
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
  for (const SourceTerm& term : terms_) term.means().check_values(last_step_);
}

std::vector<double> HeatSource::powers_of_terms() const {
  std::vector<double> sums(medium_.substances().count());
  for (const SourceTerm& term : terms_)
    std::ranges::transform(sums, term.powers(), sums.begin(), std::plus());
  return sums;
}

std::vector<double> HeatSource::powers_by_material() const {
  if (medium_.is_uniform()) return {power().net};
  if (changes_ && !pattern_) return powers_of_terms();
  std::vector<double> powers = fixed_powers_;
  for (double& each : powers) each *= factor(0);
  return powers;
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
