#pragma once

#include "rigid_motion.hpp"

#include <cstdint>

namespace cartwright::detail {

/// How far a body's surface is, in cells and negative inside, on a lattice that moves with it.
struct DistanceView {
  static constexpr int farthest = 127;
  static constexpr float unit = 1.0F / 64;

  const std::int8_t* values;
  Cell last;  // node; beyond the ends, the ends count
  std::ptrdiff_t y_stride;
  std::ptrdiff_t z_stride;

  /// `at` counts nodes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float operator()(Triple<float> at) const {
    const auto split = [](float place, int end, float& share) {
      place = place < 0 ? 0 : place > static_cast<float>(end) ? static_cast<float>(end) : place;
      const int node = static_cast<int>(place);
      share = place - static_cast<float>(node);
      return node;
    };
    Triple<float> share;
    const std::int8_t* first = values + split(at.x, last.x, share.x) +
                               split(at.y, last.y, share.y) * y_stride +
                               split(at.z, last.z, share.z) * z_stride;
    if (*first == farthest || *first == -farthest) return unit * static_cast<float>(*first);
    const auto blend = [](float a, float b, float part) { return a + part * (b - a); };
    const auto in_plane = [&](const std::int8_t* corner) {
      return blend(blend(corner[0], corner[1], share.x),
                   blend(corner[y_stride], corner[y_stride + 1], share.x), share.y);
    };
    return unit * blend(in_plane(first), in_plane(first + z_stride), share.z);
  }
};

/// How firmly a body holds the fluid at some distance from its surface. These are Noble and
/// Torczynski's partly solid cells (1998), but with the weights for which the lattice's steady
/// equations (Ginzburg 2008) put a flat wall just where it is.
struct Grip {
  /// `speed` is the body's highest.
  Grip(const LatticeModel& model, double tau, double speed);

  /// The share of the way to the body's velocity that the fluid goes in a step.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float operator()(float distance) const {
    if (distance <= whole) return 1;
    if (distance >= 1 + whole) return 0;
    const float left = 1 - distance / (1 + whole);
    const float slack = distance - least * left;
    return viscosity * left / (viscosity * left + (slack > 0 ? slack : 0));
  }

  float viscosity;
  float least;  // the viscosity over the drag that a cell can have
  float whole;  // the distance up to which it has that drag
  float inset;  // by which curved and fast bodies act larger; fitted to cylinders with true walls
};

/// A body that sweeps through the cells, at one step.
struct BodyView {
  RigidMotion motion;
  DistanceView distances;
  Grip grip;
  Triple<float> rows[3];  // with the offset, these take an arm to the body's nodes
  Triple<float> offset;
  Point image;  // how far a periodic image lies from the body

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point arm_to(Cell cell) const {
    return {cell.x - motion.pivot.x, cell.y - motion.pivot.y, cell.z - motion.pivot.z};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float distance_at(Point arm) const {
    const auto x = static_cast<float>(arm.x - image.x);
    const auto y = static_cast<float>(arm.y - image.y);
    const auto z = static_cast<float>(arm.z - image.z);
    const auto along = [&](Triple<float> row) { return row.x * x + (row.y * y + row.z * z); };
    return distances(
        {along(rows[0]) + offset.x, along(rows[1]) + offset.y, along(rows[2]) + offset.z});
  }
};

}  // namespace cartwright::detail
