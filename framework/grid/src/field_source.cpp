#include <cartwright/grid/derived_field.hpp>

#include "grid_state.hpp"

namespace cartwright {
namespace {

using detail::Axes;

template <class Real>
struct MeanAround {
  detail::Evaluation wanted;
  const Real* values;
  detail::Layout layout;
  At at;
  Axes axes;  // that the grid has
  int parts;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const Cell cell = wanted.cells != nullptr ? wanted.cells[i] : wanted.box.cell(i);
    if (!wanted.box.contains(cell)) return;
    Real* out = static_cast<Real*>(wanted.out) + i * wanted.components * parts;
    for (int number = 0; number < wanted.components * parts; ++number) {
      const int component = wanted.first_component + number / parts;
      const Axes off = detail::staggered_axes(at, component) & axes;
      Real sum = 0;
      Real count = 0;
      for (int corner = 0; corner < 8; ++corner) {
        if ((corner & ~off) != 0) continue;
        const Cell place{cell.x + (corner & 1), cell.y + (corner >> 1 & 1), cell.z + (corner >> 2)};
        sum += values[layout.any_index(place, component) * parts + number % parts];
        ++count;
      }
      out[number] = sum / count;
    }
  }
};

class WithGhosts : public AnyField {
 public:
  explicit WithGhosts(const AnyField& field) : AnyField(field.name(), field, 1) {
    state().values.copy_cells(field.state().values, FieldSource(field).owned());
  }
};

detail::Evaluator means_of(AnyField field) {
  const Grid grid = field.grid();
  const int dimension = grid.dimension();
  for (int axis = 0; axis < dimension; ++axis) {
    if (field.ghost_depth(axis) == 0) field = WithGhosts(field);
  }
  std::vector<Offset> corners;
  for (int corner = 0; corner < 1 << dimension; ++corner)
    corners.emplace_back(Offset{corner & 1, corner >> 1 & 1, corner >> 2}).resize(dimension);
  const detail::HaloState& plan = detail::plan_for(grid, Stencil(corners)).state();
  detail::start_messages(plan, field.state().values, /*forwards=*/true).wait();
  return [field, dimension](const detail::Evaluation& wanted) {
    const detail::FieldState& state = field.state();
    detail::with_real_type(state.type, [&]<class Real>(Real /*type*/) {
      if constexpr (!detail::on_gpu || sizeof(Real) <= sizeof(double)) {
        detail::launch_on(
            {}, "cartwright::grid::at_centers", wanted.count,
            MeanAround<Real>{wanted, reinterpret_cast<const Real*>(state.values.data()),
                             state.values.layout(), state.at, (1U << dimension) - 1,
                             state.type.parts()});
      }
    });
  };
}

}  // namespace

FieldSource::FieldSource(const AnyField& field)
    : state_{field.name(), field.grid(), field.state().type, field.components(),
             field,        {},           field.at()} {}

Box FieldSource::domain() const {
  return detail::extended(grid(), grid().domain(),
                          detail::joint_extension(grid(), at(), components()));
}

Box FieldSource::owned() const {
  return detail::extended(grid(), grid().owned(),
                          detail::joint_extension(grid(), at(), components()));
}

FieldSource FieldSource::at_centers() const {
  detail::SourceState centered = state_;
  centered.at = At::centers;
  if (at() != At::centers && state_.type.kind == detail::ScalarType::Kind::floating) {
    centered.evaluator = [field = *state_.stored] { return means_of(field); };
    centered.stored.reset();
  }
  return FieldSource(std::move(centered));
}

}  // namespace cartwright
