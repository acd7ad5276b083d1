#include "guarded_steps.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

constexpr std::int64_t most_parts = 1000;

}  // namespace

GuardedSteps::GuardedSteps(HeatState& state, const Enthalpy& enthalpy)
    : state_(state), enthalpy_(enthalpy), kernels_(state, enthalpy) {
  set_range(enthalpy.laws().planned_range());
}

void GuardedSteps::set_range(Interval range) {
  range_ = range;
  haste_ = enthalpy_.laws().haste_within(range);
  guarded_ = enthalpy_.laws().guarded_within(range);
}

std::int64_t GuardedSteps::parts_of(double size) const {
  const double parts = std::ceil(size * haste_ / state_.medium.stability_limit() * (1 - 1e-11));
  return static_cast<std::int64_t>(std::clamp(parts, 1.0, most_parts + 1.0));
}

void GuardedSteps::take(const TimeSteps& steps, std::int64_t count) {
  const Vector& before = state_.temperature;
  const Vector& content = enthalpy_.content();
  assign(before, content);
  try {
    while (!attempt(steps, count, guarded_)) {
      assign(content, before);
      if (std::exchange(count, (count + 1) / 2) == 1 && !widen(steps)) break;
    }
  } catch (...) {
    assign(content, before);
    throw;
  }
  state_.temperature.set_step(state_.step() + count);
}

bool GuardedSteps::attempt(const TimeSteps& steps, std::int64_t count,
                           const Kokkos::View<Cubic*>& by_content) {
  const std::int64_t first = state_.step();
  const double size = steps.size_after(first);
  const std::int64_t parts = parts_of(size);
  const auto time_of = [&](std::int64_t part) {
    const std::int64_t step = first + part / parts;
    return part % parts == 0
               ? steps.time(step)
               : std::lerp(steps.time(step), steps.time(step + 1),
                           static_cast<double>(part % parts) / static_cast<double>(parts));
  };
  std::vector<Interval> spans;
  for (std::int64_t done = 0; done < count * parts; done += std::ssize(spans)) {
    spans.resize(std::min(count * parts - done, state_.steps_at_once()));
    for (std::int64_t i = 0; i < std::ssize(spans); ++i)
      spans[i] = {time_of(done + i), time_of(done + i + 1)};
    state_.set_explicit_steps(0, spans);
    if (!kernels_.take(std::ssize(spans), size / static_cast<double>(parts), by_content))
      return false;
  }
  return true;
}

bool GuardedSteps::widen(const TimeSteps& steps) {
  const Laws& laws = enthalpy_.laws();
  const Vector& content = enthalpy_.content();
  const Vector& reached = enthalpy_.potential();
  // What no range explains is left for `check_finite` to name.
  if (!attempt(steps, 1, enthalpy_.cells().laws.by_content)) return false;
  enthalpy_.write_temperature(reached, content, 0, content);
  assign(content, state_.temperature);
  const Interval seen = state_.medium.extremes_of(reached);
  const bool is_inside = hull(range_, seen) == range_;
  if (is_inside) state_.check_properties(reached, /*of_storage_too=*/true);

  const Interval wider = laws.around(is_inside ? range_ : seen);
  const Interval before = range_;
  const Interval needed = hull(before, wider);
  set_range(laws.widened(needed,
                         {needed.low < before.low ? -HUGE_VAL : needed.low,
                          needed.high > before.high ? HUGE_VAL : needed.high},
                         1.1));
  if (range_ != before && parts_of(steps.size()) <= most_parts) return true;

  set_range(before);
  state_.check_properties(reached, /*of_storage_too=*/true);
  for (int i = 0; i < state_.medium.substances().count(); ++i) {
    const Interval near{seen.low - 0.05 * seen.width(), seen.high + 0.05 * seen.width()};
    if (const std::optional<InputError> fault = laws.fault_in(i, near, of_storage + 1))
      throw InputError(*fault);
  }
  throw InputError(
      fmt::format(
          "at temperatures from {:.5g} to {:.5g}, the conductivity over the heat capacity has "
          "grown over {} times since the start; check both there, or take implicit steps",
          seen.low, seen.high, most_parts),
      "HeatProblem::materials");
}

void GuardedSteps::write_potential() const {
  kernels_.write_potential(enthalpy_.cells(), state_.step());
}

void GuardedSteps::finish() const {
  const std::int64_t step = state_.step();
  kernels_.write_temperature(state_.temperature);
  state_.temperature.set_step(step);
}

}  // namespace cartwright::detail
