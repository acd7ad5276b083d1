#pragma once

// A whole field on one rank, computed by plain loops: what the distributed one must equal.

#include <cartwright/grid/field.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/gather.hpp>

#include "support/mpi_test.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <vector>

namespace cartwright::testing {

/// Values without symmetry. Floating ones fill their mantissa, so that any rounding shows.
template <class T>
KOKKOS_INLINE_FUNCTION T pattern(Cell cell, int component = 0) {
  std::uint64_t hash = cell.x + 4099 * (cell.y + 4099 * (cell.z + std::uint64_t{4099} * component));
  for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 29U) * 0xbf58476d1ce4e5b9U + 1;
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(hash >> 40U) / 3000000 - 2;
  } else {
    return static_cast<T>(hash >> (std::is_same_v<T, bool> ? 63U : 0U));
  }
}

template <class T, int... Components>
struct Patterns {
  KOKKOS_INLINE_FUNCTION Kokkos::Array<T, sizeof...(Components)> operator()(Cell cell) const {
    return {pattern<T>(cell, Components)...};
  }
};

inline std::vector<Cell> cells_of(const Box& box) {
  std::vector<Cell> cells;
  for (int z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y) {
      for (int x = box.begin.x; x < box.end.x; ++x) cells.push_back({x, y, z});
    }
  }
  return cells;
}

inline Cell moved(Cell cell, const Offset& offset) {
  for (int axis = 0; axis < std::ssize(offset); ++axis) cell[axis] += offset[axis];
  return cell;
}

inline std::string text_of(Cell cell) {
  return fmt::format("({}, {}, {})", cell.x, cell.y, cell.z);
}

/// Sets the owned cells to `pattern`, counting components from `first`.
template <class T>
void write_pattern(const Field<T>& field, int first = 0) {
  const FieldView<T> view = field.view();
  for (int component = 0; component < field.components(); ++component) {
    for_each_cell(
        "pattern", field.grid().owned(),
        KOKKOS_LAMBDA(Cell cell) { view(cell, component) = pattern<T>(cell, first + component); });
  }
}

/// With the stencil of the nearest neighbors.
inline Grid grid_of(const std::vector<int>& cells, const Communicator& comm = world()) {
  return {comm, {.cells = cells, .stencil = von_neumann(static_cast<int>(cells.size()))}};
}

/// A new field that holds `pattern`.
template <class T>
Field<T> patterned(const std::string& name, const Grid& grid, int components = 1, int first = 0) {
  const Field<T> field(name, grid, {.components = components});
  write_pattern(field, first);
  return field;
}

template <class T>
class SerialField {
 public:
  /// As `write_pattern` leaves a field.
  explicit SerialField(const Grid& grid, int components = 1, int first = 0) : grid_(grid) {
    boundaries.fill([](const Ghost<T>& ghost) { return ghost.mirror; });
    for (int component = 0; component < components; ++component) {
      planes_.emplace_back();
      for (const Cell cell : cells_of(grid.domain())) {
        planes_.back().push_back(pattern<T>(cell, first + component));
      }
    }
  }

  /// What a kernel sees.
  struct Around {
    const SerialField* field;
    Cell center;
    int component = 0;

    T operator()(int dx = 0, int dy = 0, int dz = 0) const {
      return field->at({center.x + dx, center.y + dy, center.z + dz}, component);
    }
    Around operator[](int other) const { return {field, center, other}; }
    [[nodiscard]] Cell cell() const { return center; }
    [[nodiscard]] std::int64_t step() const { return field->step; }
  };

  /// Any cell. In a corner, the condition of the last axis acts on the ghosts of the others.
  [[nodiscard]] T at(Cell cell, int component = 0) const {
    const Cell size = grid_.domain().end;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_.is_periodic(axis)) cell[axis] = (cell[axis] % size[axis] + size[axis]) % size[axis];
    }
    for (int axis = 2; axis >= 0; --axis) {
      if (cell[axis] < 0 || cell[axis] >= size[axis]) return beyond_wall(cell, component, axis);
    }
    return planes_[component][(cell.z * size.y + cell.y) * size.x + cell.x];
  }

  /// Sets every cell to `kernel(Around...)`; this field may be among the inputs.
  template <class Kernel, class... Inputs>
  void sweep(const Kernel& kernel, const Inputs&... inputs) {
    std::vector<std::vector<T>> next(planes_.size());
    for (const Cell cell : cells_of(grid_.domain())) {
      const auto result = kernel(typename Inputs::Around{&inputs, cell}...);
      if constexpr (std::is_arithmetic_v<decltype(result)>) {
        next[0].push_back(static_cast<T>(result));
      } else {
        for (std::size_t i = 0; i < next.size(); ++i) next[i].push_back(static_cast<T>(result[i]));
      }
    }
    planes_ = std::move(next);
  }

  template <class Kernel, class... Inputs>
  void iterate(int steps, const Kernel& kernel, const Inputs&... coefficients) {
    for (int i = 0; i < steps; ++i, ++step) sweep(kernel, *this, coefficients...);
  }

  /// Collective.
  [[nodiscard]] ::testing::AssertionResult equals(const Field<T>& field) const {
    for (int component = 0; component < std::ssize(planes_); ++component) {
      const std::vector<T> values = gather(field, grid_.domain(), component);
      const auto [got, wanted] = std::ranges::mismatch(values, planes_[component]);
      if (got == values.end()) continue;
      return ::testing::AssertionFailure() << "component " << component << " of "
                                           << text_of(grid_.domain().cell(got - values.begin()))
                                           << " is " << +T(*got) << " and not " << +T(*wanted);
    }
    return ::testing::AssertionSuccess();
  }

  std::array<std::function<T(const Ghost<T>&)>, 6> boundaries;  ///< by Face
  std::int64_t step = 0;

 private:
  [[nodiscard]] T beyond_wall(Cell cell, int component, int axis) const {
    const Geometry& geometry = grid_.geometry();
    const bool upper = cell[axis] > 0;
    const int size = grid_.domain().end[axis];
    Cell image = cell;
    image[axis] = (upper ? 2 * size : 0) - 1 - cell[axis];
    Point position = geometry.center(cell);
    position[axis] = geometry.origin[axis] + (upper ? geometry.size[axis] : 0);
    const int apart = std::abs(cell[axis] - image[axis]);
    return boundaries[2 * axis + upper]({face_of(axis, upper), cell, component, apart / 2, position,
                                         apart * geometry.spacing[axis], step,
                                         at(image, component)});
  }

  Grid grid_;
  std::vector<std::vector<T>> planes_;
};

}  // namespace cartwright::testing
