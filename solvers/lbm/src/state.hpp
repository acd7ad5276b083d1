#pragma once

#include <cartwright/solvers/lbm.hpp>

#include "averages/averages.hpp"
#include "blocked_flow.hpp"
#include "body_force.hpp"
#include "boundaries/boundary_values.hpp"
#include "boundaries/flow_boundaries.hpp"
#include "boundaries/inlet_profile.hpp"
#include "boundaries/openings.hpp"
#include "control/convergence.hpp"
#include "creeping/extrapolation.hpp"
#include "creeping/pores.hpp"
#include "heat/flow_heat.hpp"
#include "initial_state.hpp"
#include "kernels/kernels.hpp"

#include <memory>
#include <optional>

namespace cartwright::detail {

/// Its parts point at each other, so it stays where it is made.
struct FlowState {
  static constexpr std::int64_t steps_between_surveys = 100;

  /// So late that what formulas give there counts as lasting.
  static constexpr std::int64_t last_foreseen_step = std::int64_t{1} << 36;

  explicit FlowState(const FlowPlan& plan);
  FlowState(const FlowState&) = delete;
  FlowState& operator=(const FlowState&) = delete;

  [[nodiscard]] Parity parity() const { return parity_after(steps); }
  [[nodiscard]] double time() const { return static_cast<double>(steps) * units.time_step; }
  [[nodiscard]] double last_foreseen_time() const { return last_foreseen_step * units.time_step; }
  [[nodiscard]] LatticeFields fields() const;

  /// In lattice units.
  [[nodiscard]] Point buoyancy_per_kelvin() const;

  /// The time that the step from `step` to the next lasts.
  [[nodiscard]] Interval span_of(std::int64_t step) const {
    return {static_cast<double>(step) * units.time_step,
            static_cast<double>(step + 1) * units.time_step};
  }

  /// How far the openings have come at `when`, from 0 to 1.
  [[nodiscard]] double ramped(double when) const;

  /// Streams between ranks and at the boundaries, while `collide` works through the cells.
  template <class Collide>
  void stream(Parity reached, const FaceStep& faces, const Collide& collide) const;

  /// The share of its velocity with which a body that shifts draws the fluid along at `step`.
  [[nodiscard]] double towing_at(std::int64_t step) const;

  /// The bodies that sweep, at `step`.
  [[nodiscard]] std::vector<SweepingBody::Image> bodies_at(std::int64_t step) const;

  /// Lets them act on the cells of `box`, which are about to collide.
  void drag(const std::vector<SweepingBody::Image>& images, const Box& box, Parity now,
            bool in_a_tile = false) const;

  /// Sets the populations of step 0.
  void start(InitialState initial);

  /// It needs `convergence`.
  void begin_extrapolation();

  void step();

  /// Takes steps up to the next check, `most` at most, and makes that check.
  void advance(std::int64_t most);

  /// Completes the last step from what its collisions sent off.
  void stream_again();

  FaceStep set_faces_for(std::int64_t step);
  void update_force();

  /// Cheap enough for every few steps: it reads the resting populations alone.
  void check_for_overflow();

  /// Throws if the flow has diverged. It keeps its result for a step.
  const Survey& survey();

  /// Throws if much of the flow zigzags from cell to cell.
  void check_for_noise();

  /// Interpolation at obstacles, or inlets that just fail to balance, change the mass a little.
  /// Where no opening sets the pressure, that shifts all densities alike, by this much, and changes
  /// nothing else. Collective.
  double density_drift();

  [[noreturn]] void fail_as_diverged();

  Grid grid;
  FlowProblem problem;  // in which the inlets with a flow rate have their mean velocities
  LatticeUnits units;
  MovingBodies bodies;
  Field<std::uint8_t> solid;                      // without the bodies that sweep
  std::optional<Field<std::uint8_t>> all_solids;  // if some do
  Populations flow;
  Acceleration acceleration;
  std::optional<ForceField> buoyant_force;
  BoundaryValues values;
  std::optional<FlowBoundaries> boundaries;
  std::map<Face, InletProfile> inlets;
  std::optional<Openings> openings;
  Pores pores;
  std::optional<FlowHeat> heat;
  std::optional<Averages> averages;
  std::unique_ptr<LatticeKernels> kernels;
  std::optional<BlockedFlow> blocking;

  double pressure_level = 0;
  Interval initial_temperatures;  // above the level
  double temperature_level = 0;
  double temperature_difference = 0;
  double initial_speed = 0;
  double fluid_cells = 0;
  std::optional<double> sealed_density;  // the sum at the start, if it can drift
  std::int64_t steps = 0;

  Survey last_survey{};
  std::int64_t surveyed_at = -1;
  std::optional<Field<float>> velocities;  // for the vorticity
  std::int64_t velocities_at = -1;
  std::optional<Convergence> convergence;
  std::optional<Extrapolation> extrapolation;
};

/// The three components of the velocity and then the pressure, in SI units.
DerivedField<double> all_quantities(FlowState& state);
inline constexpr int pressure_quantity = 3;
inline constexpr int temperature_quantity = 4;  // which only faces and probes count among them

/// The value that a face gives one of those quantities at `point`, if it does. Local.
std::optional<double> set_by_face(const FlowState& state, Face face, int quantity, Point point);

/// On each obstacle, in SI units. Collective.
std::vector<Load> loads_of(FlowState& state);

/// The highest speed that the faces set in the middle of `span`. Throws an InputError where a
/// formula of theirs is not finite, or too fast. Collective.
double check_faces_at(FlowState& state, Interval span);

/// Throws an InputError if an opening that sets the velocity has no fluid in front of it, or such
/// openings fill or drain a part of the fluid that no pressure opening reaches. Collective.
void check_inflow(const FlowState& state, const ObstacleMap& obstacles);

}  // namespace cartwright::detail
