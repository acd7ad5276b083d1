#include "heat_matrix.hpp"

namespace cartwright {
namespace detail {
namespace {

template <class Conduction>
struct Drained {
  Conduction conduction;
  double rate;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> x, Coefficients... c) const {
    return rate / conduction.inverse_capacity(c...) * x() - conduction.inflow(x, c...);
  }
};

void write_storage(const Vector& out, const CellCapacity& capacity, double rate) {
  fill(out, KOKKOS_LAMBDA(Cell cell) { return rate * capacity(cell); });
}

}  // namespace

template <class Use>
void HeatMatrix::dispatch(const Use& use) const {
  state_->medium.dispatch([&]<class Conduction>(const Conduction& conduction, const auto&... c) {
    use(Drained<Conduction>{conduction, rate_}, c...);
  });
}

void HeatMatrix::write(Term term, const Vector& out) const {
  if (term.kind == Term::Kind::lower_face) return state_->medium.write_inner_faces(term.axis, out);
  if (term.kind == Term::Kind::storage) return write_storage(out, state_->medium.capacity(), rate_);
  fill(out, 0.0);
  for (const Wall& wall : state_->walls) {
    if (axis_of(wall.face()) == term.axis) wall.add_conductance(out, state_->step());
  }
}

void HeatMatrix::impose_walls(const Vector& change) const {
  for (const Wall& wall : state_->walls) wall.impose_on_change(change, state_->step());
}

}  // namespace detail

template class KernelMatrix<detail::HeatMatrix>;

}  // namespace cartwright
