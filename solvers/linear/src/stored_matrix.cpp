#include <cartwright/solvers/grid_matrix.hpp>

#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/halo.hpp>

#include <utility>

namespace cartwright {
namespace {

template <int Dimension>
struct StoredProduct {
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double operator()(Near<double> x, Near<double> terms) const {
    return terms[Dimension]() * x() - inflow_through_faces<Dimension>(x, terms);
  }
};

void copy_component(const Field<double>& to, int to_component, const Field<double>& from,
                    int from_component) {
  const FieldView<double> out = to.view();
  const FieldView<double> in = from.view();
  for_each_cell(
      "cartwright::linear::copy", to.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { out(cell, to_component) = in(cell, from_component); });
}

void sum_and_exchange(const Field<double>& field) {
  const FieldView<double> terms = field.view();
  const int total = field.grid().dimension();
  const int count = field.components();
  for_each_cell(
      "cartwright::linear::complete", field.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        double sum = 0;
        for (int i = total + 1; i < count; ++i) sum += terms(cell, i);
        terms(cell, total) = sum;
      });
  exchange_halo(field);
}

}  // namespace

StoredMatrix::StoredMatrix(const Grid& grid)
    : terms_("conductances", grid, {.components = components(grid.dimension())}) {
  terms_.set_boundary(GhostValue{0.0});
}

template <class Use>
void StoredMatrix::dispatch(const Use& use) const {
  if (!std::exchange(*is_summed_, true)) sum_and_exchange(terms_);
  const int dimension = terms_.grid().dimension();
  if (dimension == 1) use(StoredProduct<1>{}, exchanged(terms_));
  if (dimension == 2) use(StoredProduct<2>{}, exchanged(terms_));
  if (dimension == 3) use(StoredProduct<3>{}, exchanged(terms_));
}

int StoredMatrix::component_of(Term term) const {
  if (term.kind == Term::Kind::lower_face) return term.axis;
  return terms_.grid().dimension() + (term.kind == Term::Kind::storage ? 1 : 2 + term.axis);
}

void StoredMatrix::set(Term term, const Field<double>& values) const {
  copy_component(terms_, component_of(term), values, 0);
  *is_summed_ = false;
}

void StoredMatrix::write(Term term, const Field<double>& out) const {
  copy_component(out, 0, terms_, component_of(term));
}

template class KernelMatrix<StoredMatrix>;

}  // namespace cartwright
