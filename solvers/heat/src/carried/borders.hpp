#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/carried_heat.hpp>

#include "state.hpp"
#include "transport.hpp"

namespace cartwright::detail {

/// Sorts the cells by what the fluid's steps do in them, and lists those at its borders with what
/// the heat solver has found of their materials and surfaces. Collective.
class FluidBorders {
 public:
  FluidBorders(const HeatState& heat, const std::map<Face, HeatOpening>& openings,
               const std::vector<Passages>& passages);

  /// J/(m^3 K) of the fluid.
  [[nodiscard]] double fluid_capacity() const { return fluid_capacity_; }

  [[nodiscard]] const Field<std::uint8_t>& roles() const { return roles_; }

  /// 1 in the cells that hold some of a solid, and in their ghosts.
  [[nodiscard]] const Field<std::uint8_t>& solids() const { return solids_; }

  [[nodiscard]] const Kokkos::View<BorderCell*>& cells() const { return cells_; }
  [[nodiscard]] const Kokkos::View<WallCell*>& walls() const { return walls_; }

  /// The temperatures at the openings, in the order of those cells and their faces.
  [[nodiscard]] const double* entering() const { return entering_.data(); }

  /// Takes what the surfaces and the sources are set to. It overwrites both fields.
  void take_surfaces(const Vector& scratch, const Vector& zeros) const;

  /// Sets the openings to their means over `span`.
  void take_openings(Interval span);

  /// Of those that were given a temperature.
  [[nodiscard]] Interval given_temperatures() const;

  [[nodiscard]] double bulk_temperature(Face face, const FluidCells& fluid) const;

  /// A border cell at an opening.
  struct Mouth {
    int border;
    int place;  // among the temperatures
  };

 private:
  struct Opening {
    GridExpression temperature;
    bool is_given;
    DeviceList<Mouth> mouths = {};
  };

  void list_openings(std::vector<BorderCell>& cells, const std::map<Face, HeatOpening>& openings);

  const HeatState& heat_;
  double fluid_capacity_;
  Field<std::uint8_t> roles_;
  Field<std::uint8_t> solids_;
  DeviceList<BorderCell> cells_;
  DeviceList<WallCell> walls_;
  DeviceList<double> entering_;
  std::map<Face, Opening> openings_;
  bool has_entering_ = false;
};

}  // namespace cartwright::detail
