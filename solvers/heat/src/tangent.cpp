#include "tangent.hpp"

namespace cartwright::detail {
namespace {

constexpr int most_iterations = 200;

/// Of the cells at links between solids. There the unknown should be near the change of the
/// temperature.
double mean_at_borders(const Conduction& conduction, const Vector& at) {
  using Sums = Kokkos::Array<double, 2>;
  const FieldView<double> temperature = at.view();
  const Sums sums = reduce_cells(
      op::sum, at.grid().comm(), at.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < conduction.dimension; ++axis) {
          if (!conduction.is_plain(cell, axis)) return Sums{temperature(cell), 1};
        }
        return Sums{0, 0};
      });
  return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

void write_scales(const Kokkos::View<double*>& scales, const LawTables& laws, double temperature) {
  for_each_item(
      "cartwright::heat::scales", scales,
      KOKKOS_LAMBDA(std::int64_t i) { scales(i) = laws.factor(static_cast<int>(i), temperature); });
}

void write_slopes(const Vector& out, const Conduction& conduction,
                  const Kokkos::View<double*>& scales, const Vector& at) {
  const FieldView<double> slope = out.view();
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::slopes", at.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        const int host = conduction.hosts(cell);
        slope(cell) = scales(host) / conduction.laws.factor(host, temperature(cell));
      });
}

void write_ends(const Field<float>& ends, const Conduction& conduction, const Vector& slopes,
                const Vector& at) {
  exchange_halo(slopes);
  exchange_halo(at);
  const FieldView<float> out = ends.view();
  const FieldView<double> slope = slopes.view();
  const FieldView<double> temperature = at.view();
  for_each_cell(
      "cartwright::heat::ends", ends.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < conduction.dimension; ++axis) {
          out(cell, 2 * axis) = out(cell, 2 * axis + 1) = 0;
          if (conduction.is_plain(cell, axis)) continue;
          const Cell lower = next_to(cell, axis, -1);
          const Conduction::Series link =
              conduction.in_series(cell, axis, temperature(lower), temperature(cell));
          out(cell, 2 * axis) = static_cast<float>(link.by_lower * slope(lower));
          out(cell, 2 * axis + 1) = static_cast<float>(link.by_upper * slope(cell));
        }
      });
  exchange_halo(ends);
}

KOKKOS_INLINE_FUNCTION double mean_of_ends(const FieldView<float>& ends, Cell upper, int axis) {
  return std::sqrt(double{ends(upper, 2 * axis)} * ends(upper, 2 * axis + 1));
}

/// Adds what `x` drains beyond the symmetric matrix. Its ghosts must be up to date.
void add_skew(const Vector& to, const Field<float>& of_ends, const FaceConductance& faces,
              const Vector& of) {
  const int dimension = to.grid().dimension();
  const FieldView<float> ends = of_ends.view();
  const FieldView<double> sum = to.view();
  const FieldView<double> x = of.view();
  for_each_cell(
      "cartwright::heat::skew", to.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int face = 0; face < 2 * dimension; ++face) {
          const int axis = face / 2;
          const Cell upper = next_to(cell, axis, face % 2);
          if (ends(upper, 2 * axis) == 0) continue;
          const double mean = mean_of_ends(ends, upper, axis);
          const double down = (ends(upper, 2 * axis + 1) - mean) * x(upper) -
                              (ends(upper, 2 * axis) - mean) * x(next_to(upper, axis, -1));
          sum(cell) += faces(upper, axis) * (face % 2 == 0 ? down : -down);
        }
      });
}

}  // namespace

Tangent::Tangent(const HeatState& state, const Enthalpy& enthalpy)
    : state_(state),
      enthalpy_(enthalpy),
      scales_(device_list("cartwright::heat::scales",
                          std::vector(state.problem.materials.size(), 1.0))),
      slopes_("slopes", state.grid) {
  if (!enthalpy.conduction().has_makeups) return;
  const Grid& grid = state.grid;
  skew_ = {{"ends", grid, {.components = 2 * grid.dimension()}},
           {"own residual", grid},
           {"shadow", grid},
           {"own direction", grid},
           {"drained", grid}};
  skew_->ends.set_boundary(GhostValue{0});
}

double Tangent::bytes_per_rank(const Grid& grid, bool has_several_solids) {
  return (has_several_solids ? 5 + grid.dimension() : 1) * Vector::bytes_per_rank(grid);
}

void Tangent::set_up(const Vector& at) {
  const Conduction& conduction = enthalpy_.conduction();
  if (skew_) write_scales(scales_, conduction.laws, mean_at_borders(conduction, at));
  write_slopes(slopes_, conduction, scales_, at);
  if (skew_) write_ends(skew_->ends, conduction, slopes_, at);
}

void Tangent::scale(GridMatrix::Term term, const Vector& values) const {
  if (term.kind != GridMatrix::Term::Kind::lower_face) return multiply(values, slopes_);
  if (!skew_) return;
  const int axis = term.axis;
  const Hosts hosts = state_.medium.hosts();
  const Kokkos::View<double*> scales = scales_;
  const FieldView<float> ends = skew_->ends.view();
  const FieldView<double> face = values.view();
  for_each_cell(
      "cartwright::heat::faces", values.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        face(cell) *=
            ends(cell, 2 * axis) == 0 ? scales(hosts(cell)) : mean_of_ends(ends, cell, axis);
      });
}

ConjugateGradients::Result Tangent::solve(ConjugateGradients& solver, const GridMatrix& symmetric,
                                          const Vector& change, double tolerance,
                                          const std::function<void()>& on_iteration) const {
  const ConjugateGradients::Result result =
      skew_ ? stabilize(*skew_, solver, symmetric, change, tolerance, on_iteration)
            : solver.solve(change, tolerance, on_iteration);
  multiply(change, slopes_);
  return result;
}

// Each half of a round takes a cycle of multigrid, and so counts as an iteration.
ConjugateGradients::Result Tangent::stabilize(const Skew& skew, ConjugateGradients& solver,
                                              const GridMatrix& symmetric, const Vector& x,
                                              double tolerance,
                                              const std::function<void()>& on_iteration) const {
  fill(x, 0.0);
  const double first = solver.residual_norm();
  if (first == 0) return {true, 0, 0};
  for (const Vector& each : {skew.residual, skew.shadow, skew.direction})
    assign(each, solver.residual());
  ConjugateGradients::Result result{false, 0, 1};
  // Moves x along the cycle's answer to `from`, as far as `length` says. False if that is all.
  const auto advance = [&](const Vector& from, const Vector& drained, double& length,
                           const auto& find_length) {
    assign(solver.residual(), from);
    const Vector& way = solver.precondition();
    symmetric.multiply(drained, way);
    add_skew(drained, skew.ends, state_.medium.faces(), way);
    length = find_length();
    if (!std::isfinite(length)) return false;
    combine(x, 1, length, way);
    combine(skew.residual, 1, -length, drained);
    result.residual = std::sqrt(inner_product(skew.residual, skew.residual)) / first;
    result.converged = result.residual <= tolerance;
    ++result.iterations;
    if (on_iteration) on_iteration();
    return !result.converged && result.iterations < most_iterations;
  };
  const Vector& second = solver.spare();
  double overlap = first * first;
  double along = 0;
  double across = 0;
  while (advance(skew.direction, skew.drained, along,
                 [&] { return overlap / inner_product(skew.shadow, skew.drained); }) &&
         advance(skew.residual, second, across, [&] {
           return inner_product(second, skew.residual) / inner_product(second, second);
         })) {
    const double before = std::exchange(overlap, inner_product(skew.shadow, skew.residual));
    combine(skew.direction, 1, -across, skew.drained);
    combine(skew.direction, overlap / before * along / across, 1, skew.residual);
  }
  if (result.residual < 0.5) return result;
  // Far from the answer it may gain nothing, while the symmetric matrix still shows a way.
  assign(solver.residual(), skew.shadow);
  const int lost = result.iterations;
  result = solver.solve(x, std::max(tolerance, 0.01), on_iteration);
  return {false, lost + result.iterations, 1};
}

}  // namespace cartwright::detail
