#pragma once

#include <cartwright/solvers/lbm.hpp>

#include "body_force.hpp"
#include "boundary_values.hpp"
#include "change_meter.hpp"
#include "flow_boundaries.hpp"
#include "heat_boundaries.hpp"
#include "initial_state.hpp"
#include "kernels.hpp"

#include <memory>
#include <optional>

namespace cartwright::detail {

inline constexpr const char* velocity_meter_name = "earlier_velocity";
inline constexpr const char* temperature_meter_name = "earlier_temperature";

/// Its parts point at each other, so it stays where it is made.
struct FlowState {
  FlowState(const Grid& on, FlowProblem given);
  FlowState(const FlowState&) = delete;
  FlowState& operator=(const FlowState&) = delete;

  [[nodiscard]] Parity parity() const { return parity_after(steps); }
  [[nodiscard]] double time() const { return static_cast<double>(steps) * units.time_step; }
  [[nodiscard]] LatticeFields fields() const;

  /// How far the openings have come at `when`, from 0 to 1.
  [[nodiscard]] double ramped(double when) const;

  /// Streams between ranks and at the boundaries, while `collide` works through the cells.
  template <class Collide>
  void stream(Parity reached, const Collide& collide) const;

  /// Sets the populations of step 0.
  void start(const InitialState& initial);
  void step();

  /// Completes the last step from what its collisions sent off.
  void stream_again();

  void set_faces_for(std::int64_t step);
  void update_force();

  /// Cheap enough for every few steps: it reads the resting populations alone.
  void check_for_overflow();

  /// Throws if the flow has diverged.
  const Survey& survey();

  /// Interpolation at obstacles loses or gains a little mass. Where no opening sets the pressure,
  /// that shifts all densities alike, by this much, and changes nothing else. Collective.
  double density_drift();

  [[noreturn]] void fail_as_diverged();

  Grid grid;
  FlowProblem problem;
  LatticeUnits units;
  Field<std::uint8_t> solid;
  Populations flow;
  std::optional<HeatPopulations> thermal;
  Acceleration acceleration;
  std::optional<ForceField> buoyant_force;
  BoundaryValues values;
  std::optional<FlowBoundaries> boundaries;
  std::optional<HeatBoundaries> heat_boundaries;
  std::unique_ptr<LatticeKernels> kernels;
  std::vector<Box> shell;
  std::vector<Box> core;  // in slabs, between which the exchange is moved along

  double pressure_level = 0;
  double temperature_level = 0;
  double temperature_difference = 0;
  double initial_speed = 0;
  double fluid_cells = 0;
  std::optional<double> sealed_density;  // the sum at the start, if it can drift
  std::int64_t steps = 0;

  Survey last_survey{};
  std::int64_t surveyed_at = -1;
  std::optional<ChangeMeter> velocity_meter;
  std::optional<ChangeMeter> temperature_meter;
  double strongest_flow = 0;  // the highest root mean squares that the meters have seen
  double strongest_heat = 0;
};

/// The three components of the velocity, the pressure and the temperature, in SI units.
DerivedField<double> all_quantities(FlowState& state);
inline constexpr int pressure_quantity = 3;
inline constexpr int temperature_quantity = 4;

/// The highest speed that the faces set at `time`. Throws an InputError where a formula of theirs
/// is not finite, or too fast. Collective.
double check_faces_at(const FlowState& state, double time);

}  // namespace cartwright::detail
