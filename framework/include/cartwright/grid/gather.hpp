#pragma once

#include <cartwright/grid/field.hpp>

#include <memory>
#include <span>
#include <vector>

namespace cartwright {
namespace detail {
void gather_values(const AnyField& field, std::span<const Cell> cells, int component, void* values);
}

/// The field's values at `cells`, on every rank. All ranks pass the same cells. Collective.
template <class T>
std::vector<T> gather(const Field<T>& field, const std::vector<Cell>& cells, int component = 0) {
  const auto values = std::make_unique<T[]>(cells.size());  // std::vector<bool> has no data()
  detail::gather_values(field, cells, component, values.get());
  return std::vector<T>(values.get(), values.get() + cells.size());
}

/// The values in `box`, x fastest, on every rank. Collective.
template <class T>
std::vector<T> gather(const Field<T>& field, const Box& box, int component = 0) {
  std::vector<Cell> cells(box.size());
  for (std::int64_t i = 0; i < box.size(); ++i) cells[i] = box.cell(i);
  return gather(field, cells, component);
}

}  // namespace cartwright
