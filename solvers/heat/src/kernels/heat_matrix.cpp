#include "heat_matrix.hpp"

#include "terms/site_sums.hpp"

namespace cartwright {
namespace detail {
namespace {

template <class Conduction>
struct Drained {
  Conduction conduction;
  double rate;

  template <class... Coefficients>
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double operator()(Near<double> x, Coefficients... c) const {
    const double inverse = conduction.inverse_capacity(c...);
    const double inflow = conduction.inflow(x, c...);
    // A void on a wall has a ghost like any cell, but nothing flows there.
    return inverse > 0 ? rate / inverse * x() - inflow : 0;
  }
};

struct Storage {
  CellCapacity capacity;
  double rate;
  OptionalView uptake;
  OptionalView change;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return rate * capacity(cell) * uptake(cell) * change(cell);
  }
};

/// Zero where a face leads to no other cell.
void write_inner_faces(int axis, const Vector& out, const FaceConductance& faces) {
  const Grid& grid = out.grid();
  const int first = grid.is_periodic(axis) && grid.domain().end[axis] > 1 ? 0 : 1;
  fill(out, KOKKOS_LAMBDA(Cell cell) { return cell[axis] < first ? 0 : faces(cell, axis); });
}

}  // namespace

template <class Use>
void HeatMatrix::dispatch(const Use& use) const {
  state_->medium.dispatch([&]<class Conduction>(const Conduction& conduction, const auto&... c) {
    use(Drained<Conduction>{conduction, rate_}, c...);
  });
}

void HeatMatrix::write(Term term, const Vector& out) const {
  if (term.kind == Term::Kind::lower_face) {
    write_inner_faces(term.axis, out, state_->medium.faces());
  } else if (term.kind == Term::Kind::storage) {
    fill(out, Storage{state_->medium.capacity(), rate_, {uptake_, 1}, {nullptr, 1}});
  } else {
    fill(out, 0.0);
    for (const Boundary* each : state_->boundaries)
      each->add_conductance(term.axis, out, *at_, state_->step());
  }
}

double HeatMatrix::drain(const Vector* change) const {
  const Grid& grid = state_->grid;
  double sum =
      rate_ == 0
          ? 0
          : grid.geometry().cell_volume() *
                reduce_cells(op::sum, grid.comm(), grid.owned(),
                             Storage{state_->medium.capacity(), rate_, {uptake_, 1}, {change, 1}});
  for (const Boundary* each : state_->boundaries) sum += each->drain(*at_, change, state_->step());
  return sum;
}

void HeatMatrix::impose_walls(const Vector& change) const {
  for (const Wall& wall : state_->walls) wall.impose_on_change(change, state_->step());
}

}  // namespace detail

template class KernelMatrix<detail::HeatMatrix>;

}  // namespace cartwright
