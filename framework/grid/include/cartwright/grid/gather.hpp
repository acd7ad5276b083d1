#pragma once

#include <cartwright/grid/derived_field.hpp>
#include <cartwright/grid/field.hpp>

#include <memory>
#include <span>
#include <vector>

namespace cartwright {
namespace detail {
void gather_values(const FieldSource& field, std::span<const Cell> cells, int component,
                   void* values);

template <class Source, class T>
concept Gatherable =
    std::derived_from<Source, Field<T>> || std::derived_from<Source, DerivedField<T>>;
}  // namespace detail

/// The field's values at `cells`, on every rank. It throws unless all ranks pass the same cells.
/// Collective.
template <class Source, class T = typename Source::value_type>
  requires detail::Gatherable<Source, T>
std::vector<T> gather(const Source& field, const std::vector<Cell>& cells, int component = 0) {
  const auto values = std::make_unique<T[]>(cells.size());  // std::vector<bool> has no data()
  detail::gather_values(field, cells, component, values.get());
  return std::vector<T>(values.get(), values.get() + cells.size());
}

/// The values in `box`, x fastest, on every rank. Collective.
template <class Source, class T = typename Source::value_type>
  requires detail::Gatherable<Source, T>
std::vector<T> gather(const Source& field, const Box& box, int component = 0) {
  std::vector<Cell> cells(box.size());
  for (std::int64_t i = 0; i < box.size(); ++i) cells[i] = box.cell(i);
  return gather(field, cells, component);
}

}  // namespace cartwright
