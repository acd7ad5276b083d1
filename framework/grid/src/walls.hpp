#pragma once

#include "grid_state.hpp"

namespace cartwright::detail {

/// The ghosts beyond the walls that a plan reads, in one buffer of a field.
struct Walls {
  const HaloState& plan;
  const FieldState& field;
  void* data;
  Layout layout;
  std::int64_t step;
  bool in_a_kernel;

  /// Sets the ghosts whose mirror images are in `cells`.
  void fill(const Box& cells, int first_axis = 0) const;
  void fill_along(int axis, const Box& cells) const;
};

/// In the field's present values.
Walls walls_of(const FieldState& field, const HaloState& plan, bool in_a_kernel = false);

}  // namespace cartwright::detail
