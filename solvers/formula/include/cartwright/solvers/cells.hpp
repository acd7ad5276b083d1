#pragma once

// Boxes and lists of cells, for a solver's set-up. All calls are local.

#include <cartwright/grid/field.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/overlap.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace cartwright {

namespace detail {
// By bytes, since Kokkos's `deep_copy` is slow to compile for each type.
void copy_to_device(void* to, const void* from, std::size_t bytes);
void copy_to_host(void* to, const void* from, std::size_t bytes);
}  // namespace detail

/// The box of one cell.
inline Box box_of(Cell cell) { return {cell, {cell.x + 1, cell.y + 1, cell.z + 1}}; }

/// The two parts of a box that is cut across its longest axis.
inline std::array<Box, 2> halves_of(const Box& box) {
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int i) { return box.extent(i); });
  const int half = box.begin[axis] + box.extent(axis) / 2;
  return {box.with_range(axis, box.begin[axis], half), box.with_range(axis, half, box.end[axis])};
}

/// The cell of the domain that `cell` stands for if all axes are periodic.
inline Cell wrapped(Cell cell, const Grid& grid) {
  const Cell count = grid.domain().end;
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] = (cell[axis] % count[axis] + count[axis]) % count[axis];
  return cell;
}

/// The point on `face` in front of a cell's center.
inline Point center_on(Face face, const Geometry& geometry, Cell cell) {
  Point point = geometry.center(cell);
  point[axis_of(face)] = geometry.coordinate_of(face);
  return point;
}

/// A copy of `items` where kernels can read it.
template <class T>
Kokkos::View<T*> device_list(const std::string& label, const std::vector<T>& items) {
  const Kokkos::View<T*> list(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), items.size());
  detail::copy_to_device(list.data(), items.data(), items.size() * sizeof(T));
  return list;
}

/// A copy of `list` on the host, once all kernels have finished.
template <class T>
std::vector<T> host_list(const Kokkos::View<T*>& list) {
  std::vector<T> items(list.size());
  detail::copy_to_host(items.data(), list.data(), items.size() * sizeof(T));
  return items;
}

/// Sets the owned cells from `values` on the host, which has one for each cell of `box`, x fastest.
template <class T>
void copy_from_host(const Field<T>& field, const Box& box, const std::vector<T>& values) {
  const Kokkos::View<T*> list = device_list("cartwright::cells::from_host", values);
  const FieldView<T> out = field.view();
  for_each_cell(
      "cartwright::cells::copy", field.grid().owned(),
      KOKKOS_LAMBDA(Cell cell) { out(cell) = list(index_in(box, cell)); });
}

/// Calls `body(i)` for each index of `list`, in parallel.
template <class T, class Body>
void for_each_item(const char* label, const Kokkos::View<T*>& list, const Body& body) {
  const auto count = static_cast<std::int64_t>(list.size());
  if (count > 0) detail::launch_on(Overlap::instance(), label, count, body);
}

}  // namespace cartwright
