#pragma once

// One explicit step of the fluid's heat.
//
// A flow solver's velocity is not quite free of divergence, least of all along curved walls. So
// each cell also keeps the excess of the volume that it has been brought, which moves with the
// fluid and evens out between neighbors. The heat goes with those very fluxes: it is kept to
// rounding, and a uniform temperature stays uniform.

#include "terms/medium.hpp"

namespace cartwright::detail {

inline constexpr int excess_component = 1;  // the temperature is 0

/// What a step does in a cell.
enum class CellRole : std::uint8_t {
  none,
  bulk,    // fluid among fluid and insulated walls
  wall,    // the same at a wall that heat passes
  border,  // any other in which the fluid, or a cell that meets it, gains heat
};

/// Conductances are per volume and over the fluid's heat capacity, 1/s.
struct BorderCell {
  Cell cell;
  std::uint8_t open = 0;      // a bit for each Face that the fluid crosses
  std::uint8_t openings = 0;  // those of them that end the domain
  bool is_solid = false;      // its temperature waits for the solids' next step
  int first_opening = 0;
  double conductances[6] = {};  // by Face; none between two solids
  double capacity = 1;          // over the fluid's
  double drain = 0;             // to walls and voids
  double supply = 0;            // K/s from them at the temperature 0

  [[nodiscard]] KOKKOS_INLINE_FUNCTION static bool has(unsigned faces, int face) {
    return (faces >> static_cast<unsigned>(face) & 1U) != 0;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell beyond(int face, int cells = 1) const {
    return next_to(cell, face / 2, (face % 2 * 2 - 1) * cells);
  }
};

struct WallCell {
  Cell cell;
  double drain = 0;  // as of a BorderCell
  double supply = 0;
};

/// The fields that a step reads.
struct FluidCells {
  FieldView<double> now;
  FieldView<double> before;
  FieldView<float> velocity;
  Point inverse_spacing;
  double conductance[3];  // of the bulk
  int dimension;

  /// Cells a second out through an open face.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double outflow(const BorderCell& own, int face) const {
    const double there = velocity(own.beyond(face), face / 2);
    const double across =
        own.has(own.openings, face) ? there : (velocity(own.cell, face / 2) + there) / 2;
    return (face % 2 * 2 - 1) * inverse_spacing[face / 2] * across;
  }

  /// The limiter may double what an outflow takes of a cell's own temperature.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double carrying_rate(const BorderCell& own) const {
    double sum = 0;
    for (int face = 0; face < 2 * dimension; ++face) {
      if (!own.has(own.open, face)) continue;
      const double out = outflow(own, face);
      sum += out < 0 ? 0 : 2 * out;
    }
    return sum;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION static double conducting_rate(const BorderCell& own) {
    double sum = 0;
    for (const double each : own.conductances) sum += each;
    return sum;
  }
};

/// 1/s. A step keeps the bounds up to the inverse.
struct TransportRates {
  double carrying;  // by the flow alone, in the bulk
  double fluid;
  double solids;  // at which they trade heat with the fluid
};

/// Collective.
TransportRates transport_rates(const Grid& grid, const FluidCells& cells,
                               const Kokkos::View<BorderCell*>& borders);

struct TransportStep {
  double size;
  double longest;  // that would have kept the bounds
  double last_size;
  const double* entering;  // the temperatures at the openings
  FieldView<double> next;
  FieldView<double> banked;  // K of the fluid that the solids have been brought
};

/// Local.
void transport(const Box& owned, const FluidCells& cells, const Kokkos::View<BorderCell*>& borders,
               const Kokkos::View<WallCell*>& walls, const TransportStep& step);

}  // namespace cartwright::detail
