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

  struct Streams {
    const PrescribedTerm& wall;
    Cell cell;
    Point position;
    double result = 0;

    [[nodiscard]] KOKKOS_INLINE_FUNCTION double load(detail::Slot place) const {
      const Leaf& leaf = wall.code.streams[place.stream];
      if (leaf.kind != Leaf::Kind::coordinate) return wall.leaves(leaf, cell);
      const auto axis = static_cast<int>(leaf.index);
      return position[axis] + leaf.offset[axis] * wall.leaves.geometry.spacing[axis];
    }
    KOKKOS_INLINE_FUNCTION void store(int /*stream*/, double value) { result = value; }
  };

  [[nodiscard]] KOKKOS_INLINE_FUNCTION PrescribedNumber at(Cell cell, Point position) const {
    Streams streams{*this, cell, position};
    detail::run_cell(code.program, streams);
    return {what, streams.result};
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Ghost<double>& ghost) const {
    return at(ghost.cell, ghost.position)(ghost);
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
  for (const Leaf& leaf : lowering.streams()) {
    if (leaf.kind != Leaf::Kind::input && leaf.kind != Leaf::Kind::dt) continue;
    throw InputError(
        fmt::format("a wall of the field '{}' may depend on the place and the time, but not on {}",
                    field.name(), leaf.kind == Leaf::Kind::dt ? "dt" : "a field"));
  }
  const auto terms = std::make_shared<const detail::CellTerms>(lowering);
  const auto leaves = detail::LeafValues::of(field.grid());
  const auto fill = [=](const detail::WallGhosts& ghosts, bool on_the_wall) {
    PrescribedTerm wall{what, terms->on_host(), leaves};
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
