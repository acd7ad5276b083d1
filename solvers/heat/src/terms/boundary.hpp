#pragma once

#include <cartwright/detail/device_list.hpp>

#include "exchange.hpp"
#include "medium.hpp"

#include <span>

namespace cartwright::detail {

/// What surfaces and sources can do to the extremes of the temperature.
struct Influence {
  Interval ambient = no_values;  // the temperatures that surfaces draw cells toward
  bool heats = false;            // by a flux or a source
  bool cools = false;

  /// Which temperatures that begin within `start` cannot leave.
  [[nodiscard]] Interval bounds_after(Interval start) const {
    const Interval drawn = hull(start, ambient);
    return {cools ? -HUGE_VAL : drawn.low, heats ? HUGE_VAL : drawn.high};
  }

  void include(const Influence& other) {
    ambient = hull(ambient, other.ambient);
    heats = heats || other.heats;
    cools = cools || other.cools;
  }
};

/// W into the domain.
struct HeatFlow {
  double net = 0;
  double gross = 0;  // the sum of the magnitudes over the cells

  void operator+=(const HeatFlow& other) {
    net += other.net;
    gross += other.gross;
  }
};

/// The extremes of each material's temperature on this rank, which kernels widen.
struct Extremes {
  DeviceList<double> most;  // of -T and of T, by material

  KOKKOS_INLINE_FUNCTION void include(int material, double temperature) const {
    for (int side = 0; side < 2 && material >= 0; ++side) {
      double& known = most(2 * material + side);
      const double value = (side == 0 ? -temperature : temperature) + 0.0;
      if (value > known) Kokkos::atomic_fetch_max(&known, value);  // it only ever rises
    }
  }
};

/// A formula, and where it acts.
using Acting = std::pair<const Expression*, Scope>;

/// Surfaces through which heat enters the solids. Their formulas count with their means over the
/// span of time that was set for a step. Where they are not linear, the conductances are those at
/// the temperature `at`. Collective.
class Boundary {
 public:
  Boundary() = default;
  Boundary(const Boundary&) = delete;
  Boundary& operator=(const Boundary&) = delete;
  virtual ~Boundary() = default;

  /// As they were given.
  [[nodiscard]] virtual std::vector<Acting> formulas(Interval span) const = 0;
  [[nodiscard]] virtual bool changes() const = 0;
  [[nodiscard]] virtual bool conductance_changes() const = 0;

  [[nodiscard]] virtual int steps_at_once() const = 0;
  virtual void set_spans(std::int64_t first_step, std::span<const Interval> spans) = 0;

  /// The same for steps of forward Euler.
  virtual void set_explicit_steps(std::int64_t first_step, std::vector<Interval> spans) = 0;

  virtual void check_values(std::int64_t step) const = 0;

  /// Adds what they drain for each kelvin, W/(m^3 K), as far as they lie across `axis`.
  virtual void add_conductance(int axis, const Field<double>& to, const Field<double>& at,
                               std::int64_t step) const = 0;

  /// Adds what enters the cells, W/m^3. Unlike a ghost, that loses no weak flow to the rounding of
  /// the temperature.
  virtual void add_inflow(const Field<double>& to, const Field<double>& at,
                          std::int64_t step) const = 0;

  /// At the sum of a temperature and a change, which may be too small to be added to it.
  [[nodiscard]] virtual HeatFlow heat_flow(const Field<double>& at, const Field<double>* change,
                                           std::int64_t step) const = 0;

  /// The W that a change drains, or without one, a change by 1 K everywhere.
  [[nodiscard]] virtual double drain(const Field<double>& at, const Field<double>* change,
                                     std::int64_t step) const = 0;

  [[nodiscard]] virtual Influence influence(std::int64_t step) const = 0;

  /// Widens them by the temperatures on the surfaces. Local.
  virtual void widen(const Extremes& extremes, const Field<double>& at,
                     std::int64_t step) const = 0;
};

}  // namespace cartwright::detail
