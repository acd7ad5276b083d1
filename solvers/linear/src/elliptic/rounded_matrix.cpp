#include "rounded_matrix.hpp"

#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/reduce.hpp>

#include <cmath>

namespace cartwright {
namespace detail {
namespace {

template <int Dimension>
struct RoundedProduct {
  double unit;

  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double operator()(Near<double> x, Near<float> terms) const {
    return unit * (terms[Dimension]() * x() - inflow_through_faces<Dimension>(x, terms));
  }
};

/// Returns the unit.
double round_terms(const Field<float>& terms, const Field<double>& faces,
                   const Field<double>& sink) {
  const Grid& grid = terms.grid();
  const int dimension = grid.dimension();
  const FieldView<float> out = terms.view();
  const FieldView<double> across = faces.view();
  const FieldView<double> down = sink.view();
  const double largest = reduce_cells(
      op::max, grid.comm(), grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        double most = down(cell);
        for (int axis = 0; axis < dimension; ++axis)
          most = most > across(cell, axis) ? most : across(cell, axis);
        return most;
      });
  const double unit = largest > 0 ? largest * 0x1p-100 : 1;
  for_each_cell(
      "cartwright::linear::round", grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < dimension; ++axis)
          out(cell, axis) = static_cast<float>(across(cell, axis) / unit);
        out(cell, dimension) = static_cast<float>(down(cell) / unit);
      });
  return unit;
}

}  // namespace

RoundedMatrix::RoundedMatrix(const GridMatrix& exact, const Grid& grid)
    : exact_(&exact), terms_("rounded conductances", grid, {.components = grid.dimension() + 1}) {
  terms_.set_boundary(GhostValue{0.0F});
}

void RoundedMatrix::set(const Field<double>& faces, const Field<double>& sink) {
  unit_ = round_terms(terms_, faces, sink);
  exchange_halo(terms_);
}

template <class Use>
void RoundedMatrix::dispatch(const Use& use) const {
  const int dimension = terms_.grid().dimension();
  if (dimension == 1) use(RoundedProduct<1>{unit_}, exchanged(terms_));
  if (dimension == 2) use(RoundedProduct<2>{unit_}, exchanged(terms_));
  if (dimension == 3) use(RoundedProduct<3>{unit_}, exchanged(terms_));
}

}  // namespace detail

template class KernelMatrix<detail::RoundedMatrix>;

}  // namespace cartwright
