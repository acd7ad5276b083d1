#pragma once

#include <cartwright/grid/derived_field.hpp>

#include "bodies/body_view.hpp"
#include "body_force.hpp"
#include "populations.hpp"

#include <array>
#include <memory>

namespace cartwright::detail {

struct Sketch;

/// What the passes over all cells work on. It outlives them.
struct LatticeFields {
  const Populations* flow;
  const ForceField* force;  // with the buoyancy, if there is any
  FieldView<std::uint8_t> solid;
};

struct KernelSettings {
  LatticeModel model;
  double tau;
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

  /// Collides and streams a box within `Populations::parts`. Obstacles that are stored are not
  /// spared: what they compute is overwritten before any fluid cell reads it. Local.
  virtual void collide(const Box& box, Parity now) const = 0;

  /// The same within a tile.
  virtual void collide(const Box& box, Parity now, const InTile& tile) const = 0;

  /// What `collide` does at walls at rest across x, without the collision. Local.
  virtual void bounce_at_row_ends(const Box& box, Parity now) const = 0;

  /// Before a collision, drags the fluid in and around a body along with it. Local.
  virtual void drag(const BodyView& body, const Box& box, Parity now, bool in_a_tile) const = 0;

  /// What that would take from the fluid, beyond the inertia of the fluid inside the body: the
  /// momentum, then its moment.
  [[nodiscard]] virtual std::array<Point, 2> reaction(const BodyView& body, const Box& box,
                                                      Parity now) const = 0;

  /// Times `unit`; NaN in obstacles. Local.
  virtual void write_velocity(Parity now, const FieldView<float>& out, double unit) const = 0;

  /// For files, until the next step: times `unit`, and 0 in obstacles. Local.
  [[nodiscard]] virtual DerivedField<double> velocity(Parity now, double unit) const = 0;

  /// The same for `level` plus `unit` times the density above `drift`.
  [[nodiscard]] virtual DerivedField<double> pressure(Parity now, double level, double unit,
                                                      double drift) const = 0;

  /// Adds the velocity, the density and the velocity's squares. Local.
  virtual void add_to_sums(Parity now, const FieldView<double>& sums) const = 0;

  [[nodiscard]] virtual Survey survey(Parity now) const = 0;

  /// Its squares include the density's.
  [[nodiscard]] virtual Sketch sketch_velocity(Parity now) const = 0;
};

std::unique_ptr<LatticeKernels> d2q9_kernels(const LatticeFields&, const KernelSettings&);
std::unique_ptr<LatticeKernels> d3q19_kernels(const LatticeFields&, const KernelSettings&);
std::unique_ptr<LatticeKernels> d3q27_kernels(const LatticeFields&, const KernelSettings&);

}  // namespace cartwright::detail
