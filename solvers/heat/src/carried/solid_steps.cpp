#include "solid_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

using Kind = GridMatrix::Term::Kind;

/// The conductance of a cell's lower face if solids lie on both sides.
struct SolidFaces {
  FaceConductance faces;
  FieldView<std::uint8_t> solids;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell, int axis) const {
    return solids(cell) != 0 && solids(next_to(cell, axis, -1)) != 0 ? faces(cell, axis) : 0;
  }
};

void keep_solids(const Vector& values, const FieldView<std::uint8_t>& solids) {
  const FieldView<double> out = values.view();
  for_each_cell(
      "cartwright::heat::keep_solids", values.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { out(cell) = solids(cell) != 0 ? out(cell) : 0; });
}

void write_faces(const Vector& out, const SolidFaces& faces, int axis) {
  fill(out, KOKKOS_LAMBDA(Cell cell) { return faces(cell, axis); });
}

/// In a hurry, a cell stores just so much that what it trades with the fluid cannot overshoot.
void write_storage(const Vector& out, const Medium& medium, const FluidBorders& borders,
                   const FluidCells& fluid, double size, bool hurries) {
  const FieldView<std::uint8_t> solids = borders.solids().view();
  const CellCapacity capacity = medium.capacity();
  const double unit = borders.fluid_capacity();
  const double least = 1e-9 * medium.conductance().x;  // for a body that touches nothing
  fill(
      out, KOKKOS_LAMBDA(Cell cell) {
        return solids(cell) == 0 ? 0 : hurries ? least : capacity(cell) / size;
      });
  const BorderCell* cells = borders.cells().data();
  const FieldView<double> storage = out.view();
  for_each_item(
      "cartwright::heat::solid_storage", borders.cells(), KOKKOS_LAMBDA(std::int64_t i) {
        const BorderCell& own = cells[i];
        if (!own.is_solid) return;
        storage(own.cell) =
            hurries ? least + unit * (fluid.carrying_rate(own) + fluid.conducting_rate(own))
                    : unit * (own.capacity + fluid.now(own.cell, excess_component)) / size;
      });
}

/// Turns the bank into W/m^3, and adds the rest of what enters the solids.
void add_to_bank(const Vector& bank, double factor, const Vector& surfaces, const SolidFaces& faces,
                 const FluidCells& fluid) {
  const FieldView<double> sum = bank.view();
  const FieldView<double> entering = surfaces.view();
  for_each_cell(
      "cartwright::heat::solid_inflow", bank.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        if (faces.solids(cell) == 0) return;
        double inflow = entering(cell);
        for (int face = 0; face < 2 * fluid.dimension; ++face) {
          const double conductance = faces(next_to(cell, face / 2, face % 2), face / 2);
          if (conductance == 0) continue;
          inflow += conductance *
                    (fluid.now(next_to(cell, face / 2, face % 2 * 2 - 1)) - fluid.now(cell));
        }
        sum(cell) = factor * sum(cell) + inflow;
      });
}

void copy_solids(const Vector& out, const FluidCells& fluid,
                 const FieldView<std::uint8_t>& solids) {
  fill(out, KOKKOS_LAMBDA(Cell cell) { return solids(cell) != 0 ? fluid.now(cell) : 0; });
}

/// Leaves in `change` what it has really added.
void add_within(Interval bounds, const Vector& change, const FluidCells& fluid,
                const FieldView<std::uint8_t>& solids) {
  const FieldView<double> rise = change.view();
  const double low = bounds.low;
  const double high = bounds.high;
  for_each_cell(
      "cartwright::heat::warm_solids", change.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        const double before = fluid.now(cell);
        if (solids(cell) != 0)
          fluid.now(cell) = std::fmin(std::fmax(before + rise(cell), low), high);
        rise(cell) = solids(cell) != 0 ? fluid.now(cell) - before : 0;
      });
}

}  // namespace

SolidSteps::SolidSteps(HeatState& heat, const FluidBorders& borders, bool hurries)
    : heat_(heat),
      borders_(borders),
      hurries_(hurries),
      bank_("banked_heat", heat.grid),
      change_("change", heat.grid),
      matrix_(heat.grid),
      solver_(heat.grid) {
  solver_.set_coarsening(Multigrid::Coarsening::regular);  // each step has a matrix of its own
  set_faces();
}

double SolidSteps::bytes_per_rank(const Grid& grid) {
  return ConjugateGradients::bytes_per_rank(grid) +
         (2 + StoredMatrix::components(grid.dimension())) * Vector::bytes_per_rank(grid);
}

void SolidSteps::set_faces() {
  for (int axis = 0; axis < heat_.grid.dimension(); ++axis) {
    if (heat_.grid.domain().end[axis] == 1) continue;
    write_faces(change_, {heat_.medium.faces(), borders_.solids().view()}, axis);
    matrix_.set({Kind::lower_face, axis}, change_);
  }
}

void SolidSteps::set_walls() {
  if (std::exchange(has_walls_, true) &&
      std::ranges::none_of(heat_.boundaries, &Boundary::conductance_changes))
    return;
  for (int axis = 0; axis < heat_.grid.dimension(); ++axis) {
    fill(change_, 0.0);
    for (const Boundary* each : heat_.boundaries)
      each->add_conductance(axis, change_, heat_.temperature, heat_.step());
    keep_solids(change_, borders_.solids().view());
    matrix_.set({Kind::walls, axis}, change_);
  }
}

void SolidSteps::set_storage(double size, const FluidCells& fluid) {
  write_storage(change_, heat_.medium, borders_, fluid, size, hurries_);
  matrix_.set({Kind::storage}, change_);
}

void SolidSteps::write_right_side(double size, const FluidCells& fluid) {
  heat_.source ? assign(change_, heat_.source->field()) : fill(change_, 0.0);
  for (const Boundary* each : heat_.boundaries)
    each->add_inflow(change_, heat_.temperature, heat_.step());
  add_to_bank(bank_, borders_.fluid_capacity() / size, change_,
              {heat_.medium.faces(), borders_.solids().view()}, fluid);
}

Interval SolidSteps::bounds_after(Interval extremes) const {
  Influence influence = heat_.source ? heat_.source->influence() : Influence{};
  for (const Boundary* each : heat_.boundaries) influence.include(each->influence(heat_.step()));
  return influence.bounds_after(extremes);
}

void SolidSteps::take(Interval span, const FluidCells& fluid, Interval extremes) {
  // Of the heat that the step has to move. Its own error is larger.
  const double tolerance = hurries_ ? 1e-2 : 1e-3;
  const FieldView<std::uint8_t> solids = borders_.solids().view();
  if (heat_.problem.changes_in_time()) heat_.set_span(span);
  copy_solids(heat_.temperature, fluid, solids);
  set_walls();
  set_storage(span.width(), fluid);
  solver_.set_matrix(matrix_);
  write_right_side(span.width(), fluid);
  assign(solver_.residual(), bank_);
  if (!std::isfinite(solver_.solve(change_, tolerance).residual)) {
    if (heat_.source) heat_.source->check_values();
    throw Error(fmt::format(
        "the solids' temperatures are out of the range of numbers at t = {:g} s; check their "
        "properties, which are in SI units",
        span.high));
  }
  add_within(bounds_after(extremes), change_, fluid, solids);
  matrix_.subtract(bank_, bank_, change_);
  combine(bank_, span.width() / borders_.fluid_capacity(), 0, bank_);
}

}  // namespace cartwright::detail
