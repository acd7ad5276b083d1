#include "elliptic_matrix.hpp"

#include <cartwright/comm/checksum.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/reduce.hpp>

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace cartwright {
namespace detail {
namespace {

using Scalar = Field<double>;

/// With mirrors at the walls, through which the sink alone conducts.
template <int Dimension>
struct UniformProduct {
  Point faces;

  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double operator()(Near<double> x, Near<double> sink) const {
    const auto across = [&](int axis) {
      return faces[axis] * ((x.along(axis, -1) - x()) + (x.along(axis, 1) - x()));
    };
    double inflow = across(0);
    if constexpr (Dimension > 1) inflow += across(1);
    if constexpr (Dimension > 2) inflow += across(2);
    return sink() * x() - inflow;
  }
};

template <int Dimension>
struct VaryingProduct {
  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION double operator()(Near<double> x, Near<double> sink,
                                                         Near<double> faces) const {
    return sink() * x() - inflow_through_faces<Dimension>(x, faces);
  }
};

Grid grid_like(const Grid& users) {
  const Geometry& geometry = users.geometry();
  GridSpec spec{.cells = users.decomposition().cells(),
                .stencil = von_neumann(users.dimension()),
                .periodic = users.decomposition().naming().periods(),
                .dims = users.decomposition().naming().dims(),
                .mapping = "none",
                .cuts = users.decomposition().cuts()};
  for (int axis = 0; axis < users.dimension(); ++axis) spec.size.push_back(geometry.size[axis]);
  return {users.comm(), spec};
}

void copy_between_grids(const Scalar& to, const Scalar& from) {
  const FieldView<double> out = to.view();
  const FieldView<double> in = from.view();
  for_each_cell(
      "cartwright::linear::copy", to.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { out(cell) = in(cell); });
}

void copy_one(const Scalar& to, const Scalar& from, int component) {
  sweep(to, KOKKOS_LAMBDA(Near<double> n) { return n[component](); }, pointwise(from));
}

KOKKOS_INLINE_FUNCTION std::uint64_t digest_of(double value, Cell cell, int which) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const std::uint64_t place =
      ((static_cast<std::uint64_t>(cell.z) << 21U ^ cell.y) << 21U ^ cell.x) * 16 + which;
  return scrambled(bits ^ place * 0x9e3779b97f4a7c15U);
}

/// Of all its values, those on the upper walls too.
std::uint64_t digest_of(const Coefficient& coefficient, int which) {
  const Scalar* field = std::get_if<Scalar>(&coefficient);
  if (field == nullptr) return 0;
  std::uint64_t sum = 0;
  for (int i = 0; i < field->components(); ++i) {
    sum += reduce(
        op::sum, KOKKOS_LAMBDA(Near<double> n) { return digest_of(n[i](), n.cell(), which + i); },
        pointwise(*field));
    if (field->at() == At::centers || field->grid().is_periodic(i)) continue;
    const FieldView<double> values = field->view();
    const int wall = field->grid().domain().end[i];
    sum += reduce_cells(
        op::sum, field->grid().comm(),
        intersection(field->owned(i), field->domain(i).with_range(i, wall, wall + 1)),
        KOKKOS_LAMBDA(Cell cell) { return digest_of(values(cell, i), cell, which + i); });
  }
  return sum;
}

std::uint64_t digest_of(const LinearWall& wall, const Communicator& comm) {
  return reduce_cells(
      op::sum, comm, wall.cells, KOKKOS_LAMBDA(Cell cell) {
        return digest_of(wall.leak(wall.index_of(cell)), cell, 4 + static_cast<int>(wall.face));
      });
}

void check_range(const char* name, bool may_be_zero, double least, double most) {
  if ((least > 0 || (may_be_zero && least == 0)) && std::isfinite(most)) return;
  throw InputError(fmt::format(
      "the coefficient {} of an elliptic equation must be finite and {}, and it is {} somewhere",
      name, may_be_zero ? "0 or more" : "above 0", std::isfinite(most) ? least : most));
}

std::pair<double, double> range_of(const Scalar& coefficient, const char* name, bool may_be_zero) {
  const std::pair range(reduce(op::min, coefficient), reduce(op::max, coefficient));
  check_range(name, may_be_zero, range.first, range.second);
  return range;
}

/// At a wall, or where it would lead from a cell to itself.
bool lacks_first_face(const Grid& grid, int axis) {
  return !grid.is_periodic(axis) || grid.domain().end[axis] == 1;
}

void set_inner_faces(const Scalar& faces, int axis, const Scalar& b, bool is_centered,
                     double scale) {
  const FieldView<double> out = faces.view();
  const FieldView<double> in = b.view();
  const bool has_wall = lacks_first_face(faces.grid(), axis);
  for_each_cell(
      "cartwright::linear::faces", faces.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        const double own = in(cell);
        const double below = is_centered ? (&in(cell))[-in.stride(axis)] : own;
        out(cell, axis) =
            has_wall && cell[axis] == 0 ? 0 : scale * own * (2 * below / (below + own));
      });
}

/// How much b grows from one cell to the next along an axis: the smaller of the factors on both
/// sides, or 1 if they disagree, as they do at a jump.
void find_growth(const Scalar& growth, const Scalar& b, int axis) {
  sweep(
      growth,
      KOKKOS_LAMBDA(Near<double> n) {
        const double below = n() / n.along(axis, -1);
        const double above = n.along(axis, 1) / n();
        return below > 1 && above > 1   ? std::fmin(below, above)
               : below < 1 && above < 1 ? std::fmax(below, above)
                                        : 1;
      },
      b);
  exchange_halo(growth);
}

/// With the b of the cell, a given gradient would make a flux of first order.
void extrapolate_to(const LinearWall& wall, const Scalar& b, const Scalar& growth, double scale) {
  const FieldView<double> values = b.view();
  const FieldView<double> factors = growth.view();
  const std::ptrdiff_t inward = factors.stride(axis_of(wall.face)) * (is_upper(wall.face) ? -1 : 1);
  for_each_cell(
      "cartwright::linear::wall", wall.cells, KOKKOS_LAMBDA(Cell cell) {
        const double half = std::sqrt((&factors(cell))[inward]);
        wall.conductance(wall.index_of(cell)) =
            scale * (is_upper(wall.face) ? values(cell) * half : values(cell) / half);
      });
}

void take_from_faces(const LinearWall& wall, const Scalar& b, double scale) {
  const FieldView<double> values = b.view();
  const auto range = reduce_cells(
      op::max, b.grid().comm(), wall.cells, KOKKOS_LAMBDA(Cell cell) {
        const double value =
            values(is_upper(wall.face) ? wall.ghost_of(cell) : cell, axis_of(wall.face));
        wall.conductance(wall.index_of(cell)) = scale * value;
        return Kokkos::Array<double, 2>{-value, value};
      });
  check_range("b", /*may_be_zero=*/true, -range[0], range[1]);
}

void add_along(const LinearWall& wall, const Kokkos::View<double*>& factors, const Scalar& sums) {
  const FieldView<double> out = sums.view();
  for_each_cell(
      "cartwright::linear::wall", wall.cells, KOKKOS_LAMBDA(Cell cell) {
        out(cell) += wall.conductance(wall.index_of(cell)) * factors(wall.index_of(cell));
      });
}

void write_uniform_faces(const Scalar& out, int axis, double conductance) {
  const bool has_wall = lacks_first_face(out.grid(), axis);
  fill(out, KOKKOS_LAMBDA(Cell cell) { return has_wall && cell[axis] == 0 ? 0 : conductance; });
}

}  // namespace

EllipticMatrix::EllipticMatrix(const Scalar& u, const EllipticSpec& spec)
    : u_(u),
      a_(spec.a),
      b_(spec.b),
      grid_(grid_like(u.grid())),
      transit_(u.name(), u.grid(), {.ghost_depth = 1}),
      walls_(walls_for(grid_)),
      sink_("sink", grid_) {
  const double* uniform = std::get_if<double>(&b_);
  for (int axis = 0; axis < grid_.dimension(); ++axis) {
    const double spacing = grid_.geometry().spacing[axis];
    uniform_[axis] = (uniform != nullptr ? *uniform : 1) / (spacing * spacing);
  }
  if (uniform != nullptr) {
    check_range("b", /*may_be_zero=*/false, *uniform, *uniform);
    b_range_ = {*uniform, *uniform};
    for (const LinearWall& wall : walls_)
      Kokkos::deep_copy(wall.conductance, uniform_[axis_of(wall.face)]);
  } else {
    faces_.emplace("conductances", grid_, FieldSpec{.components = grid_.dimension()});
    faces_->set_boundary(GhostValue{0.0});
    rounded_.emplace(*this, grid_);
  }
}

void EllipticMatrix::bring(const Scalar& own, const Coefficient& users, int component) const {
  const Scalar* field = std::get_if<Scalar>(&users);
  if (field == nullptr) return fill(own, std::get<double>(users));
  copy_one(transit_, *field, component);
  copy_between_grids(own, transit_);
}

void EllipticMatrix::hand_back(const Scalar& users, const Scalar& own) const {
  copy_between_grids(transit_, own);
  copy_walls(transit_, users);  // so that the sweep keeps its time
  copy_one(users, transit_, 0);
}

bool EllipticMatrix::update() {
  measure_walls(u_, transit_, walls_);
  std::uint64_t digest = digest_of(a_, 0) + digest_of(b_, 1);
  for (const LinearWall& wall : walls_) digest += digest_of(wall, grid_.comm());
  if (digest == digest_) return false;
  digest_.reset();
  if (faces_) set_faces();
  set_sink();
  if (faces_) rounded_->set(*faces_, sink_);
  digest_ = digest;
  return true;
}

void EllipticMatrix::set_faces() {
  const Scalar& users = std::get<Scalar>(b_);
  const bool is_centered = users.at() == At::centers;
  const Scalar& b = sink_;
  const std::optional<Scalar> growth =
      is_centered && !walls_.empty() ? std::optional(b.like("growth")) : std::nullopt;
  for (int axis = 0; axis < grid_.dimension(); ++axis) {
    if (axis == 0 || !is_centered) {
      bring(b, b_, axis);
      const auto [least, most] = range_of(b, "b", /*may_be_zero=*/false);
      b_range_ = axis == 0
                     ? std::pair(least, most)
                     : std::pair(std::min(least, b_range_.first), std::max(most, b_range_.second));
      exchange_halo(b);
    }
    set_inner_faces(*faces_, axis, b, is_centered, uniform_[axis]);
    if (growth && !grid_.is_periodic(axis)) find_growth(*growth, b, axis);
    for (const LinearWall& wall : walls_) {
      if (axis_of(wall.face) != axis) continue;
      growth ? extrapolate_to(wall, b, *growth, uniform_[axis])
             : take_from_faces(wall, users, uniform_[axis]);
    }
  }
  exchange_halo(*faces_);
}

void EllipticMatrix::set_sink() {
  bring(sink_, a_);
  a_range_ = range_of(sink_, "a", /*may_be_zero=*/true);
  for (const LinearWall& wall : walls_) add_along(wall, wall.leak, sink_);
  is_floating_ = reduce(op::max, sink_) == 0;
}

double EllipticMatrix::contrast() const {
  double area = 0;
  for (int axis = 0; axis < grid_.dimension(); ++axis)
    area = std::max(area, std::pow(grid_.geometry().spacing[axis], 2));
  return (b_range_.second + area * a_range_.second) / (b_range_.first + area * a_range_.first);
}

void EllipticMatrix::add_wall_terms(const Scalar& right_side) const {
  for (const LinearWall& wall : walls_) add_along(wall, wall.offset, right_side);
}

void EllipticMatrix::write(Term term, const Scalar& out) const {
  if (term.kind == Term::Kind::storage) return bring(out, a_);
  if (term.kind == Term::Kind::lower_face) {
    return faces_ ? copy_one(out, *faces_, term.axis)
                  : write_uniform_faces(out, term.axis, uniform_[term.axis]);
  }
  fill(out, 0.0);
  for (const LinearWall& wall : walls_) {
    if (axis_of(wall.face) == term.axis) add_along(wall, wall.leak, out);
  }
}

const GridMatrix& EllipticMatrix::for_smoothing() const {
  return rounded_ ? static_cast<const GridMatrix&>(*rounded_) : *this;
}

template <class Use>
void EllipticMatrix::dispatch(const Use& use) const {
  const auto in = [&]<int Dimension>(std::integral_constant<int, Dimension> /*axes*/) {
    if (grid_.dimension() != Dimension) return;
    faces_ ? use(VaryingProduct<Dimension>{}, pointwise(sink_), exchanged(*faces_))
           : use(UniformProduct<Dimension>{uniform_}, pointwise(sink_));
  };
  in(std::integral_constant<int, 1>{});
  in(std::integral_constant<int, 2>{});
  in(std::integral_constant<int, 3>{});
}

}  // namespace detail

template class KernelMatrix<detail::EllipticMatrix>;

}  // namespace cartwright
