// Walls whose values are terms.

#include <cartwright/error.hpp>
#include <cartwright/solvers/term_stages.hpp>

#include "cell_terms.hpp"
#include "leaf_values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

using detail::Leaf;

struct PrescribedNumber {
  Prescribed what;
  double number;

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return what == Prescribed::value ? FixedValue{number}(ghost) : FixedGradient{number}(ghost);
  }
};

struct PrescribedTerm {
  Prescribed what;
  detail::CellCode code;
  detail::LeafValues leaves;
  bool reads_itself;

  struct Streams {
    const PrescribedTerm& wall;
    Cell cell;
    Point position;
    double own_value;
    double result = 0;

    [[nodiscard]] KOKKOS_INLINE_FUNCTION double load(detail::Slot place) const {
      const Leaf& leaf = wall.code.streams[place.stream];
      if (leaf.kind == Leaf::Kind::input) return own_value;
      if (leaf.kind != Leaf::Kind::coordinate) return wall.leaves(leaf, cell);
      const auto axis = static_cast<int>(leaf.index);
      return position[axis] + leaf.offset[axis] * wall.leaves.geometry.spacing[axis];
    }
    KOKKOS_INLINE_FUNCTION void store(int /*stream*/, double value) { result = value; }
  };

  [[nodiscard]] KOKKOS_INLINE_FUNCTION PrescribedNumber at(Cell cell, Point position,
                                                           double own_value = 0) const {
    Streams streams{*this, cell, position, own_value};
    detail::run_cell(code.program, streams);
    return {what, streams.result};
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return reads_itself ? 2 * own_value(ghost) - ghost.mirror
                        : at(ghost.cell, ghost.position)(ghost);
  }

  /// That at which the gradient leads from the mirror image to the wall, by Newton's method. To
  /// take the mirror image's value would be of first order, and unstable for a strong transfer.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double own_value(const Ghost<double>& ghost) const {
    constexpr int most_iterations = 50;
    double value = ghost.mirror;
    for (int i = 0; i < most_iterations; ++i) {
      const double rise = ghost.distance / 2 * at(ghost.cell, ghost.position, value).number;
      const double excess = value - ghost.mirror - rise;
      if (excess == 0) break;
      const double nudge = 1e-7 * (std::fabs(value) + std::fabs(excess));
      const double nudged =
          ghost.distance / 2 * at(ghost.cell, ghost.position, value + nudge).number;
      const double change = excess / (1 - (nudged - rise) / nudge);
      value -= change;
      if (!(std::fabs(change) > 1e-8 * std::fabs(value))) break;
    }
    return value;
  }
};

template <class Condition>
void fill_wall(const detail::WallGhosts& ghosts, bool on_the_wall, const Condition& condition) {
  on_the_wall ? detail::fill_by<detail::FillWall, double>(ghosts, condition)
              : detail::fill_by<detail::FillGhosts, double>(ghosts, condition);
}

}  // namespace

void set_wall(const Field<double>& field, std::optional<Face> face, Prescribed what,
              const Term& formula, std::optional<int> component) {
  if (const std::optional<double> number = formula.constant()) {
    return field.set_filler(face, component,
                            what == Prescribed::value
                                ? detail::filler_for<double>(FixedValue{*number})
                                : detail::filler_for<double>(FixedGradient{*number}));
  }
  detail::Lowering lowering(detail::Lowering::By::cells, &field.grid().geometry());
  lowering.add(formula, {Leaf::Kind::output});
  bool reads_itself = false;
  for (const Leaf& leaf : lowering.streams()) {
    if (leaf.kind != Leaf::Kind::input && leaf.kind != Leaf::Kind::dt) continue;
    reads_itself = leaf.kind == Leaf::Kind::input && what == Prescribed::gradient &&
                   leaf.index == 0 && leaf.component == 0 && leaf.offset == Cell{};
    if (reads_itself) continue;
    throw InputError(fmt::format(
        "a wall of the field '{}' may depend on the place and the time, and a gradient on the "
        "field's own value there, but not on {}",
        field.name(), leaf.kind == Leaf::Kind::dt ? "dt" : "a field"));
  }
  const auto terms = std::make_shared<const detail::CellTerms>(lowering);
  const auto leaves = detail::LeafValues::of(field.grid());
  const auto fill = [=](const detail::WallGhosts& ghosts, bool on_the_wall) {
    PrescribedTerm wall{what, terms->on_host(), leaves, reads_itself};
    wall.leaves.start = {ghosts.step, ghosts.time};
    const bool is_even = formula.node()->reach.empty();
    if (is_even) return fill_wall(ghosts, on_the_wall, wall.at({}, {}));
    wall.code = terms->for_kernels();
    fill_wall(ghosts, on_the_wall, wall);
  };
  field.set_filler(face, component,
                   {fill, lowering.fingerprint() ^ static_cast<std::size_t>(what) << 1U, false});
}

}  // namespace cartwright
