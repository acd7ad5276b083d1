#pragma once

#include <Kokkos_Macros.hpp>

namespace cartwright {

/// Where in its cell a value lies. One that is off the center lies on the cell's lower side, and
/// has the cell's index. Between two walls, such an axis has one more value than cells.
enum class At {
  centers,  ///< the default
  x_faces,  ///< on the faces across x
  y_faces,  ///< across y
  z_edges,  ///< on the edges along z, which in two dimensions are the nodes
  z_faces,  ///< across z
  y_edges,  ///< along y
  x_edges,  ///< along x
  nodes,    ///< on the corners
  faces,    ///< each of up to three components on the faces across its own axis, as a velocity
  edges,    ///< each on the edges along its own axis, as an electric field
};

/// "centers", "x_faces" and so on.
constexpr const char* name_of(At at) {
  constexpr const char* names[] = {"centers", "x_faces", "y_faces", "z_edges", "z_faces",
                                   "y_edges", "x_edges", "nodes",   "faces",   "edges"};
  return names[static_cast<int>(at)];
}

namespace detail {

/// A set of axes, with a bit for each.
using Axes = unsigned;

KOKKOS_FORCEINLINE_FUNCTION constexpr bool has(Axes axes, int axis) {
  return (axes >> axis & 1U) != 0;
}

/// The axes along which a component lies off the center.
KOKKOS_FORCEINLINE_FUNCTION constexpr Axes staggered_axes(At at, int component) {
  if (at == At::faces) return 1U << component;
  return at == At::edges ? 7U ^ 1U << component : static_cast<Axes>(at);
}

}  // namespace detail
}  // namespace cartwright
