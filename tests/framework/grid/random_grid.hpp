#pragma once

#include "framework/serial_field.hpp"

namespace cartwright::testing {

/// Cuts anywhere, which often leave a block no thicker than it must be.
inline Cuts random_cuts(Random& random, const std::vector<int>& cells, const std::vector<int>& dims,
                        const std::vector<int>& thinnest) {
  Cuts cuts;
  for (std::size_t axis = 0; axis < cells.size(); ++axis) {
    const int spare = cells[axis] - dims[axis] * thinnest[axis];
    std::vector<int> along = random.list(dims[axis] - 1, -spare / 2, spare * 3 / 2);
    std::ranges::sort(along);
    for (int before = 0; int& cut : along)
      cut = std::clamp(cut, 0, spare) + ++before * thinnest[axis];
    cuts.push_back(along);
  }
  return cuts;
}

/// A grid with a random process grid and periodic axes, whose blocks are on average from as thin as
/// the stencil allows to `slack` cells thicker. Half of them have uneven cuts.
inline GridSpec random_spec(Random& random, const Stencil& stencil, int slack) {
  const int dimension = stencil.dimension();
  GridSpec spec{.cells = {},
                .stencil = stencil,
                .periodic = random.coins(dimension),
                .dims = random.dims(dimension, world().size()),
                .mapping = random.coin() ? "blocked" : "hyperplane"};
  std::vector<int> least;
  for (int axis = 0; axis < dimension; ++axis) {
    const int blocks = spec.dims[axis];
    const bool wraps_onto_itself = blocks == 1 && spec.periodic[axis];
    const int thinnest = wraps_onto_itself ? 1 : std::max(1, stencil.radius(axis));
    least.push_back(thinnest);
    spec.cells.push_back(blocks * thinnest + random.between(0, blocks * slack));
    spec.size.push_back(0.1 * random.between(1, 30));
    spec.origin.push_back(0.1 * random.between(-30, 30));
  }
  if (random.coin()) spec.cuts = random_cuts(random, spec.cells, spec.dims, least);
  return spec;
}

/// A condition that depends on all that a Ghost tells.
struct TellingCondition {
  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return 0.5 * ghost.mirror + 0.01 * pattern<double>(ghost.cell, ghost.component) +
           static_cast<int>(ghost.face) + 0.3 * ghost.layer + 0.7 * ghost.distance +
           ghost.position.x - 2 * ghost.position.y + 3 * ghost.position.z +
           0.11 * static_cast<double>(ghost.step);
  }
};

/// Gives each wall of both fields the same random kind of condition.
inline void set_random_boundaries(Random& random, const Field<double>& field,
                                  SerialField<double>& serial) {
  for (const Face face : field.grid().walls()) {
    const double value = 0.1 * random.between(-20, 20);
    const auto set = [&](const auto& condition, const auto& by_hand) {
      field.set_boundary(face, condition);
      serial.boundaries.at(static_cast<std::size_t>(face)) = by_hand;
    };
    using G = const Ghost<double>&;
    switch (random.between(0, 4)) {
      case 0:
        set(FixedValue{value}, [=](G ghost) { return 2 * value - ghost.mirror; });
        break;
      case 1:
        set(FixedGradient{value}, [=](G ghost) { return ghost.mirror + value * ghost.distance; });
        break;
      case 2:
        set(GhostValue{value}, [=](G /*ghost*/) { return value; });
        break;
      case 3:
        set(TellingCondition{}, TellingCondition{});
        break;
      default:  // the mirror that a field starts with
        break;
    }
  }
}

}  // namespace cartwright::testing
