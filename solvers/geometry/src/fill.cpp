#include <cartwright/error.hpp>
#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/grid_shape.hpp>

namespace cartwright {
namespace {

template <class T>
void fill_covered(const Field<T>& field, const Shape& shape, T value) {
  const Grid& grid = field.grid();
  std::vector<Cell> covered;
  grid.comm().fail_together([&] {
    GridShape(shape, grid).for_each_covered(grid.owned(), [&](Cell cell, bool) {
      covered.push_back(cell);
    });
  });
  if (grid.comm().allreduce(covered.size(), op::max) == 0) {
    throw InputError("a shape for the field '" + field.name() +
                     "' holds no cell's center; check that it is in meters and in the domain, or "
                     "use more cells");
  }
  const Kokkos::View<Cell*> cells = device_list("cartwright::geometry::covered", covered);
  const FieldView<T> out = field.view();
  const int components = field.components();
  for_each_item(
      "cartwright::geometry::fill", cells, KOKKOS_LAMBDA(std::int64_t i) {
        for (int component = 0; component < components; ++component)
          out(cells(i), component) = value;
      });
  Kokkos::fence();
}

}  // namespace

void fill(const Field<double>& field, const Shape& shape, double value) {
  fill_covered(field, shape, value);
}
void fill(const Field<float>& field, const Shape& shape, float value) {
  fill_covered(field, shape, value);
}

}  // namespace cartwright
