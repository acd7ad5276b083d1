#include "mend.hpp"

#include <cartwright/error.hpp>

#include "steps.hpp"

#include <fmt/format.h>

#include <utility>

namespace cartwright::detail {
namespace {

constexpr double widest_gap_in_cells = 0.25;
constexpr double cells_along_a_body = 2500;  // if the grid is not known
constexpr double longest_body = 1e60;        // lengths are taken to the fourth power

std::string format_point(Point point) {
  return fmt::format("({:g}, {:g}, {:g})", point.x, point.y, point.z);
}

}  // namespace

Surface mend(StlFile file, const std::string& name, std::optional<double> cell_size) {
  Surface surface = join_equal_corners(std::exchange(file.triangles, {}));
  drop_collapsed(surface.triangles);
  const auto refuse = [&](const std::string& why) {
    throw InputError(file.if_cut_short.value_or(fmt::format("{}: {}", name, why)));
  };
  const double length = surface.bounds().longest_side();
  if (length > longest_body) refuse(fmt::format("it is {:g} long, which is out of range", length));

  std::optional<EdgeTable> edges(surface);
  // A triangle may be there once more within a part that is there twice.
  for (int round = 0; round < 4 && drop_repeats(surface, *edges); ++round) edges.emplace(surface);
  std::size_t from_file = surface.triangles.size();
  if (!edges->open().empty()) {
    // What a file has lost at its end may be more than the hole that it leaves.
    const double cell = file.if_cut_short ? 0 : cell_size.value_or(length / cells_along_a_body);
    const double widest = std::max(widest_gap_in_cells * cell, surface.rounding());
    const Patches patches = close_gaps(surface, edges->open(), widest);
    if (!patches.still_open.empty()) {
      const auto [from, to] = patches.still_open.front();
      refuse(fmt::format(
          "the surface is not closed: {} edges are open, such as the one from {} to {}, at holes "
          "wider than {:.3g}; fill them in a mesh editor, or export the body as a solid",
          patches.still_open.size(), format_point(surface.vertices[from]),
          format_point(surface.vertices[to]), widest));
    }
    from_file = surface.triangles.size();
    surface.triangles.insert(surface.triangles.end(), patches.triangles.begin(),
                             patches.triangles.end());
    edges.emplace(surface);
  }
  if (from_file == 0) refuse("none of its triangles has an area; export it again");

  const std::optional<Shells> shells = orient_shells(surface, *edges, from_file);
  edges.reset();
  surface.is_oriented = shells.has_value();
  if (shells) tell_solids_from_cavities(surface, *shells);
  return surface;
}

}  // namespace cartwright::detail
