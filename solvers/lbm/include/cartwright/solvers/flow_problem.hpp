#pragma once

#include <cartwright/solvers/expression.hpp>
#include <cartwright/solvers/material.hpp>
#include <cartwright/solvers/shape.hpp>
#include <cartwright/solvers/thermal_wall.hpp>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// Incompressible flow for the lattice-Boltzmann solver, in SI units.

namespace cartwright {

/// One formula an axis.
using VectorExpression = std::array<Expression, 3>;

/// A Newtonian fluid. Both properties must be given.
struct Fluid {
  double density = 0;    ///< kg/m^3
  double viscosity = 0;  ///< kinematic, m^2/s
};

/// The scales of the flow. What is left out is missing from the results that need it.
struct FlowReference {
  std::optional<double> velocity = {};  ///< sets the time step, unless tau does
  std::optional<double> length = {};    ///< m; for the Reynolds and Nusselt numbers
  std::optional<double> area = {};      ///< by default length^2, or in 2-D length times 1 m
  std::optional<double> temperature_difference = {};  ///< by default that of the walls
};

/// How populations relax. The later ones are stable at higher Reynolds numbers, and cost more.
enum class Collision { bgk, trt, regularized, cumulant };

/// Of the populations. Single precision takes half the memory.
enum class Precision { float64, float32 };

/// What a pressure opening does to sound.
enum class Outlets {
  quiet,  ///< lets it leave, if constant inlets set the flow; the mean pressure is the given one
  fixed,  ///< has the given pressure at every step, and so reflects it
};

/// The cells that have populations. The results have the same bits either way.
enum class Stored {
  all,    ///< also those in obstacles
  fluid,  ///< with a table of their links; no obstacle may move
};

/// The numerical choices. The velocity set is the grid's stencil.
struct LatticeModel {
  /// By default `trt`, or where that would not be stable `cumulant`, if need be with an eddy
  /// viscosity: see FlowPlan.
  std::optional<Collision> collision = {};
  Precision precision = Precision::float64;  ///< results are in double either way
  /// The reference velocity in cells a step, which sets the time step. By default it is 0.05, or
  /// less if the run's goal calls for it: see FlowPlan.
  std::optional<double> velocity = {};
  std::optional<double> tau = {};     ///< the relaxation time; it replaces `velocity`
  double magic = 3.0 / 16;            ///< of TRT: (tau - 1/2) (odd tau - 1/2)
  double smagorinsky = 0;             ///< the constant of the eddy viscosity
  Outlets outlets = Outlets::quiet;   ///< steady results are the same either way
  std::optional<Stored> stored = {};  ///< by default the fluid, if it is under 60% of the cells
  /// Whether a creeping flow may take short cuts to its steady state: see FlowPlan::hurries.
  bool extrapolates = true;
};

/// A wall that the fluid sticks to.
struct NoSlipWall {
  VectorExpression velocity = {};  ///< along the wall
};

/// A wall without friction, or a plane of symmetry.
struct SlipWall {};

/// A face at which the fluid has a given velocity.
struct VelocityOpening {
  VectorExpression velocity;  ///< m/s
};

/// A face through which a given flow enters, as if from a long duct in the shape of its open part.
struct FlowRateOpening {
  Expression rate;  ///< m^3/s into the domain; it may change in time
};

/// A face at which the fluid has a given pressure, and passes freely.
struct PressureOpening {
  Expression pressure;  ///< Pa
};

/// The condition for the flow at a face of the domain.
using FlowBoundary =
    std::variant<NoSlipWall, SlipWall, VelocityOpening, PressureOpening, FlowRateOpening>;

/// A steady motion along a straight line.
struct Translation {
  Point velocity;  ///< m/s
};

/// A steady turning about an axis.
struct Rotation {
  Point center;         ///< a point on the axis
  Point axis{0, 0, 1};  ///< of any length; in 2-D it is z
  double rate = 0;      ///< rad/s, right-handed
};

/// How a body moves from where its shape lies at the time 0.
using Motion = std::variant<Translation, Rotation>;

/// What makes an obstacle conduct heat, as a material of the heat solver does. Its properties may
/// not depend on the temperature.
struct SolidProperties {
  Conductivity conductivity;  ///< W/(m K)
  double density = 0;         ///< kg/m^3; a steady flow needs none
  double heat_capacity = 0;   ///< J/(kg K); likewise
  Expression power = {};      ///< W in all of it, spread evenly; it may change in time
};

/// A body that the fluid sticks to. Without a temperature or properties it is insulated.
struct Obstacle {
  std::string name;                            ///< for messages and contacts
  Shape shape;                                 ///< of the solid
  std::optional<Expression> temperature = {};  ///< of its surface
  std::optional<SolidProperties> solid = {};   ///< in place of a temperature
  std::optional<Motion> motion = {};           ///< without one it is at rest
};

/// Heat that the flow carries, and that drives it by Boussinesq's buoyancy.
struct Thermal {
  double diffusivity = 0;  ///< m^2/s
  /// J/(kg K). A flux, a convection and heat flows in watts need it.
  std::optional<double> heat_capacity = {};
  double expansion = 0;  ///< 1/K
  Point gravity = {};    ///< m/s^2; it acts on the buoyancy alone
  /// Where there is no buoyancy; by default the initial mean.
  std::optional<double> reference_temperature = {};
  std::optional<Expression> initial = {};  ///< by default the reference temperature, or 0
  /// Other walls are insulated. Through other openings, fluid enters at the initial temperature.
  std::map<Face, ThermalWall> boundaries = {};
  std::vector<Contact> contacts = {};  ///< between obstacles that conduct

  /// `initial`, or its default.
  [[nodiscard]] Expression initial_temperature() const {
    return initial.value_or(reference_temperature.value_or(0));
  }
};

/// What the flow solver solves.
struct FlowProblem {
  static constexpr std::size_t max_obstacles = 32767;  ///< cells hold their index in 15 bits

  Fluid fluid;                                   ///< must be given
  FlowReference reference = {};                  ///< needs a velocity, unless the lattice has a tau
  LatticeModel lattice = {};                     ///< the defaults suit most flows
  std::map<Face, FlowBoundary> boundaries = {};  ///< the others are walls at rest
  std::vector<Obstacle> obstacles = {};          ///< where they overlap, the first counts
  VectorExpression initial_velocity = {};        ///< m/s
  std::optional<Expression> initial_pressure = {};  ///< by default that of the openings, or 0
  VectorExpression acceleration = {};               ///< m/s^2
  std::optional<Thermal> thermal = {};              ///< without it, the flow carries no heat

  /// The seconds in which openings go from the initial state to their values. By default, three
  /// periods of the slowest sound wave.
  std::optional<double> ramp = {};

  std::optional<double> average_from = {};  ///< s; the time from which averages are kept

  /// That of `boundaries`, or a wall at rest.
  [[nodiscard]] FlowBoundary boundary(Face face) const;

  /// Whether fluid can cross the face.
  [[nodiscard]] bool is_open(Face face) const;

  /// Whether the ramp acts on the face. Formulas in t are followed as written, and so are the other
  /// openings of their kind, since pressures act by their differences and flows must balance.
  [[nodiscard]] bool is_ramped(Face face) const;

  /// Whether fluid can cross any face.
  [[nodiscard]] bool has_openings() const;

  /// Whether any obstacle conducts heat.
  [[nodiscard]] bool has_conductors() const;

  /// Whether any formula but the initial ones depends on the time.
  [[nodiscard]] bool changes_in_time() const;
};

}  // namespace cartwright
