#pragma once

#include <cartwright/detail/device_list.hpp>

#include "kernels/content_steps.hpp"

namespace cartwright::detail {

/// Explicit steps for solids whose diffusivity changes. A step is divided into as many parts as are
/// stable within a range of temperatures, and the tables give NaN beyond that range. Steps that
/// meet a NaN are taken again, until the first that leaves the range is found, which then widens
/// it. So no result depends on how many steps are taken at once. Collective.
class GuardedSteps {
 public:
  GuardedSteps(HeatState& state, const Enthalpy& enthalpy);

  /// What a checkpoint must hold.
  [[nodiscard]] Interval range() const { return range_; }
  void set_range(Interval range);

  /// At least one of `count` steps of one size. The temperature is void until `finish`.
  void take(const TimeSteps& steps, std::int64_t count);
  void finish() const;

  /// With the walls that the next step would see.
  void write_potential() const;

 private:
  /// Tells whether the potential stayed finite.
  bool attempt(const TimeSteps& steps, std::int64_t count, const Kokkos::View<Cubic*>& by_content);

  /// After the next step has failed. False if no range would help.
  bool widen(const TimeSteps& steps);

  [[nodiscard]] std::int64_t parts_of(double size) const;

  HeatState& state_;
  const Enthalpy& enthalpy_;
  ContentSteps kernels_;
  Interval range_;
  double haste_ = 1;
  DeviceList<Cubic> guarded_;
};

}  // namespace cartwright::detail
