#pragma once

// A field's values at places that any rank may ask about and any rank may own. Each rank passes a
// list of its own, which may be empty. A place's components lie side by side in the result. The
// calls are collective, and a place outside the grid throws on all ranks.

#include <cartwright/grid/gather.hpp>

namespace cartwright {
namespace detail {
void sample_values(const FieldSource& field, std::span<const Cell> cells, void* values);
void sample_values(const FieldSource& field, std::span<const Point> points, void* values);

template <class T, class Place>
std::vector<T> samples(const FieldSource& field, const std::vector<Place>& places) {
  const std::size_t count = places.size() * field.components();
  const auto values = std::make_unique<T[]>(count);  // std::vector<bool> has no data()
  sample_values(field, std::span(places), values.get());
  return std::vector<T>(values.get(), values.get() + count);
}
}  // namespace detail

/// Linear along each axis between the places of the values, and extrapolated from there to the
/// walls. A field of integers gives the value of the cell that holds the point. On a periodic axis
/// a point may lie anywhere. Each rank passes points of its own. Collective.
template <class Source, class T = typename Source::value_type>
  requires detail::Gatherable<Source, T>
std::vector<T> sample(const Source& field, const std::vector<Point>& points) {
  return detail::samples<T>(field, points);
}

/// The values of `cells`, whichever ranks own them. Each rank passes a list of its own, which may
/// be empty. A cell's components lie side by side in the result. Collective.
template <class Source, class T = typename Source::value_type>
  requires detail::Gatherable<Source, T>
std::vector<T> sample_cells(const Source& field, const std::vector<Cell>& cells) {
  return detail::samples<T>(field, cells);
}

}  // namespace cartwright
