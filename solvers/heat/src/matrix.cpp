#include "matrix.hpp"

namespace cartwright::detail {
namespace {

using Kind = HeatMatrix::Term::Kind;

template <class Conduction>
struct FineProduct {
  Conduction conduction;
  double rate;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> x, Coefficients... c) const {
    return rate / conduction.inverse_capacity(c...) * x() - conduction.inflow(x, c...);
  }
};

template <int Dimension>
struct CoarseProduct {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> x, Near<double> terms) const {
    return terms[Dimension]() * x() - MixedConduction<Dimension>{}.inflow(x, terms);
  }
};

template <class Product>
struct Difference {
  Product product;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> x, Near<double> b,
                                                Coefficients... c) const {
    return b() - product(x, c...);
  }
};

template <class Product>
struct Jacobi {
  Product product;
  HeatMatrix::Weights weights;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> x, Near<double> b,
                                                Near<double> inverse_diagonal,
                                                Coefficients... c) const {
    return x() + weights[x.step()] * inverse_diagonal() * (b() - product(x, c...));
  }
};

auto subtracting(const Vector& out, const Vector& b, const Vector& x) {
  return [&]<class Product>(const Product& product, const auto&... c) {
    sweep(out, Difference<Product>{product}, x, pointwise(b), c...);
  };
}

auto relaxing(const Vector& x, const Vector& b, const Vector& inverse_diagonal,
              const HeatMatrix::Weights& weights, int first) {
  return [&, first]<class Product>(const Product& product, const auto&... c) {
    x.set_step(first);
    iterate(x, HeatMatrix::smoothing_steps - first, Jacobi<Product>{product, weights}, pointwise(b),
            pointwise(inverse_diagonal), c...);
  };
}

void copy_component(const Field<double>& to, int to_component, const Field<double>& from,
                    int from_component) {
  const FieldView<double> out = to.view();
  const FieldView<double> in = from.view();
  for_each_cell(
      "cartwright::heat::copy", to.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { out(cell, to_component) = in(cell, from_component); });
}

void write_storage(const Vector& out, const CellCapacity& capacity, double rate) {
  fill(out, KOKKOS_LAMBDA(Cell cell) { return rate * capacity(cell); });
}

}  // namespace

template <class Use>
void FineMatrix::dispatch(const Use& use) const {
  state_->medium.dispatch([&]<class Conduction>(const Conduction& conduction, const auto&... c) {
    use(FineProduct<Conduction>{conduction, rate_}, c...);
  });
}

void FineMatrix::multiply(const Vector& out, const Vector& x) const {
  dispatch([&](const auto& product, const auto&... c) { sweep(out, product, x, c...); });
}

void FineMatrix::write(Term term, const Vector& out) const {
  if (term.kind == Kind::lower_face) return state_->medium.write_inner_faces(term.axis, out);
  if (term.kind == Kind::storage) return write_storage(out, state_->medium.capacity(), rate_);
  fill(out, 0.0);
  for (const Wall& wall : state_->walls) {
    if (axis_of(wall.face()) == term.axis) wall.add_conductance(out, state_->step());
  }
}

void FineMatrix::subtract(const Vector& out, const Vector& b, const Vector& x) const {
  dispatch(subtracting(out, b, x));
}

void FineMatrix::relax(const Vector& x, const Vector& b, const Vector& inverse_diagonal,
                       const Weights& weights, int first) const {
  dispatch(relaxing(x, b, inverse_diagonal, weights, first));
}

CoarseMatrix::CoarseMatrix(const Grid& grid)
    : terms_("coarse conductances", grid, {.components = components(grid.dimension())}) {
  terms_.set_boundary(GhostValue{0.0});
}

template <class Use>
void CoarseMatrix::dispatch(const Use& use) const {
  const int dimension = terms_.grid().dimension();
  if (dimension == 1) use(CoarseProduct<1>{}, exchanged(terms_));
  if (dimension == 2) use(CoarseProduct<2>{}, exchanged(terms_));
  if (dimension == 3) use(CoarseProduct<3>{}, exchanged(terms_));
}

int CoarseMatrix::component_of(Term term) const {
  if (term.kind == Kind::lower_face) return term.axis;
  return terms_.grid().dimension() + (term.kind == Kind::storage ? 1 : 2 + term.axis);
}

void CoarseMatrix::set(Term term, const Vector& values) const {
  copy_component(terms_, component_of(term), values, 0);
}

void CoarseMatrix::write(Term term, const Vector& out) const {
  copy_component(out, 0, terms_, component_of(term));
}

void CoarseMatrix::complete() const {
  const FieldView<double> terms = terms_.view();
  const int total = terms_.grid().dimension();
  const int count = terms_.components();
  for_each_cell(
      "cartwright::heat::complete", terms_.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        double sum = 0;
        for (int i = total + 1; i < count; ++i) sum += terms(cell, i);
        terms(cell, total) = sum;
      });
  exchange_halo(terms_);
}

void CoarseMatrix::subtract(const Vector& out, const Vector& b, const Vector& x) const {
  dispatch(subtracting(out, b, x));
}

void CoarseMatrix::relax(const Vector& x, const Vector& b, const Vector& inverse_diagonal,
                         const Weights& weights, int first) const {
  dispatch(relaxing(x, b, inverse_diagonal, weights, first));
}

}  // namespace cartwright::detail
