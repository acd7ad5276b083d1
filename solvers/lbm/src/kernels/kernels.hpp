#pragma once

#include "body_force.hpp"
#include "populations.hpp"

#include <array>
#include <memory>

namespace cartwright::detail {

struct Sketch;

/// What the passes over all cells work on. It outlives them.
struct LatticeFields {
  const Populations* flow;
  const HeatPopulations* thermal;  // or null
  const ForceField* acceleration;
  const ForceField* force;  // with the buoyancy, if there is any
  FieldView<std::uint8_t> solid;
};

struct KernelSettings {
  LatticeModel model;
  double tau;
  double thermal_tau;
  bool forced;
  std::array<bool, 2> rests_across_x;  // whether x_min and x_max are walls at rest
};

/// Sums over the fluid cells, in lattice units.
struct Survey {
  double density;
  double speed_squared;
  Point velocity;
  double diverged;  // the cells in which the flow is no longer slower than sound, or not finite
};

/// How a collision works within a tile of a blocked pass: on the calling thread, while it
/// prefetches its share of the next tile.
struct InTile {
  Cell ahead;     // from a cell to the one that it prefetches for
  Parity parity;  // at which that one will collide
  int first_direction;
  int end_direction;
};

/// The passes over all cells, compiled for one velocity set and precision.
class LatticeKernels {
 public:
  virtual ~LatticeKernels() = default;

  /// Collides and streams the flow and the heat. Obstacles are not spared: what they compute is
  /// overwritten before any fluid cell reads it. Local.
  virtual void collide(const Box& box, Parity now) const = 0;

  /// The same for a flow without heat.
  virtual void collide(const Box& box, Parity now, const InTile& tile) const = 0;

  /// What `collide` does at walls at rest across x, without the collision. Local.
  virtual void bounce_at_row_ends(const Box& box, Parity now) const = 0;

  /// Sets the force to the acceleration plus `per_kelvin` times the stored temperature's excess
  /// over `neutral`. Local.
  virtual void apply_buoyancy(Parity now, Point per_kelvin, double neutral) const = 0;

  [[nodiscard]] virtual Survey survey(Parity now) const = 0;

  /// Of the fluid cells, as stored.
  [[nodiscard]] virtual Interval temperatures(Parity now) const = 0;

  /// Its squares include the density's.
  [[nodiscard]] virtual Sketch sketch_velocity(Parity now) const = 0;
  [[nodiscard]] virtual Sketch sketch_temperature(Parity now) const = 0;
};

std::unique_ptr<LatticeKernels> d2q9_kernels(const LatticeFields&, const KernelSettings&);
std::unique_ptr<LatticeKernels> d3q19_kernels(const LatticeFields&, const KernelSettings&);
std::unique_ptr<LatticeKernels> d3q27_kernels(const LatticeFields&, const KernelSettings&);

}  // namespace cartwright::detail
