#pragma once

// The steps that make a solid of triangles as files have them, in their order.

#include "edges.hpp"

#include <optional>

namespace cartwright::detail {

/// Drops second copies of triangles where they leave edges open, or if all have one, as when a file
/// has fronts and backs. Those of bodies that touch stay. Returns whether it dropped any.
bool drop_repeats(Surface& surface, const EdgeTable& edges);

struct Patches {
  std::vector<Surface::Corners> triangles;  ///< that close the surface; they face either way
  std::vector<Edge> still_open;
};

/// Closes the seams, cracks and holes along the `open` edges that are at most `widest` across,
/// however long. It may merge the ends of those edges, and moves no other vertex.
Patches close_gaps(Surface& surface, const std::vector<Edge>& open, double widest);

/// The parts of a surface that are closed by themselves.
struct Shells {
  std::vector<std::uint32_t> of_triangle;
  std::vector<bool> is_certain;  ///< for each: whether the file leaves no doubt which way it faces
};

/// Turns the triangles of each shell of a closed surface the way that most of them face. Only the
/// first `from_file` have a say. Nothing if they cannot all agree.
std::optional<Shells> orient_shells(Surface& surface, const EdgeTable& edges,
                                    std::size_t from_file);

/// Turns the shells so that solids face one way and cavities the other. A cavity lies within a
/// solid and, where that is certain, faces the other way in the file.
void tell_solids_from_cavities(Surface& surface, const Shells& shells);

}  // namespace cartwright::detail
