#pragma once

#include "grid_state.hpp"

namespace cartwright::detail {

/// A field's boundary conditions, for one of its buffers at one moment. Calls take boxes of cells.
struct Walls {
  /// In the field's present values, for a kernel that reads by `reads` and runs with `extended_by`.
  explicit Walls(const FieldState& of, const HaloState* reads = nullptr, Axes extended_by = 0)
      : field(&of),
        plan(reads),
        extension(extended_by),
        data(of.values.data()),
        layout(of.values.layout()),
        clock(of.clock) {}

  /// Sets the staggered values in `cells` that lie on a wall.
  void impose(const Box& cells, bool in_a_kernel = false) const;

  /// Sets the ghosts whose mirror images are in `cells`, along the `axes`.
  void fill(const Box& cells, bool in_a_kernel = false, Axes axes = 7) const;

  const FieldState* field;
  const HaloState* plan;
  Axes extension;
  void* data;
  Layout layout;
  Clock clock;

 private:
  void fill_components(const Box& places, int first, int last, Axes axes, bool in_a_kernel) const;
  void apply(Face face, int component, const Box& box, bool on_the_wall, bool in_a_kernel) const;
};

/// Whether the field has values on a wall that its conditions may set.
inline bool lies_on_walls(const FieldState& field) {
  return !field.is_scratch && field.at != At::centers && joint_extension(field) != 0;
}

/// On all of this rank's cells.
inline void impose_walls(const FieldState& field) {
  if (lies_on_walls(field)) Walls(field).impose(field.grid.owned());
}

}  // namespace cartwright::detail
