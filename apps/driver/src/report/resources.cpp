// Where the time went, and where the ranks were.

#include <cartwright/mapping/balance.hpp>
#include <cartwright/text.hpp>

#include "report/sections.hpp"
#include "run/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace cartwright::driver {
namespace {

constexpr int most_blocks_drawn = 4096;
constexpr int most_layers_drawn = 16;

/// Beyond the few safe colors, the golden angle keeps nodes with near numbers apart.
std::string color_of_node(int node, int nodes) {
  if (nodes <= 8) return std::string(color_of(node));
  return fmt::format("hsl({:.0f},55%,{}%)", std::fmod(137.508 * node, 360), 38 + 9 * (node % 3));
}

/// The blocks with one coordinate along z, with y upward.
std::string layer_of_blocks(const Grid& grid, int layer, int nodes) {
  const CartesianNaming& naming = grid.decomposition().naming();
  const Placement& placement = *grid.comm().placement();
  std::vector<int> dims = naming.dims();
  dims.resize(3, 1);
  const Point size = grid.geometry().size;
  const double aspect = grid.dimension() == 1 ? 6 : std::clamp(size.x / size.y, 0.4, 6.0);
  const double longest = dims[2] == 1 && naming.size() > 4 ? 480 : 240;
  const double whole_width = longest * std::min(aspect, 1.0);
  const double whole_height = longest / std::max(aspect, 1.0);
  const auto share_before = [&](int axis, int coord) -> double {
    if (axis >= naming.dimension()) return coord;
    return static_cast<double>(grid.decomposition().block_begin(axis, coord)) /
           grid.domain().end[axis];
  };
  std::string drawing;
  for (int i = 0; i < dims[0] * dims[1]; ++i) {
    Coords coords{i % dims[0], i / dims[0], layer};
    const double left = whole_width * share_before(0, coords[0]);
    const double top = whole_height * (1 - share_before(1, coords[1] + 1));
    const double width = whole_width * share_before(0, coords[0] + 1) - left;
    const double height = whole_height * (1 - share_before(1, coords[1])) - top;
    const double gap = std::min(2.0, std::min(width, height) / 8);
    coords.resize(naming.dimension());
    const int position = naming.rank(coords);
    drawing += fmt::format(
        R"(<rect x="{:.4g}" y="{:.4g}" width="{:.4g}" height="{:.4g}" fill="{}"/>)", left, top,
        width - gap, height - gap, color_of_node(placement.node_of[position], nodes));
    if (width < 28 || height < 16) continue;
    drawing += fmt::format(R"(<text x="{:.4g}" y="{:.4g}">{}</text>)", left + (width - gap) / 2,
                           top + (height - gap) / 2, placement.rank_at[position]);
  }
  return fmt::format(R"(<figure><svg width="{:.4g}" height="{:.4g}">{}</svg>{}</figure>)"
                     "\n",
                     whole_width, whole_height, drawing,
                     dims[2] == 1 ? ""
                                  : fmt::format("<figcaption>layer {} of {} along z</figcaption>",
                                                layer + 1, dims[2]));
}

std::string map_of_blocks(const Grid& grid, int nodes) {
  const CartesianNaming& naming = grid.decomposition().naming();
  const int layers = naming.dimension() == 3 ? naming.dims()[2] : 1;
  const int drawn =
      std::min({layers, most_layers_drawn, most_blocks_drawn / (naming.size() / layers)});
  if (drawn == 0) return "";
  std::string html;
  for (int layer = 0; layer < drawn; ++layer) html += layer_of_blocks(grid, layer, nodes);
  return "<div class=\"blocks\">" + html +
         "</div><p class=\"note\">Each rank's block of the grid, in the color of its node.</p>";
}

}  // namespace

std::string time_section(const Summary& summary, const Grid& grid) {
  const std::array parts{std::pair("setup", summary.setup_seconds),
                         std::pair("solve", summary.solve_seconds),
                         std::pair("output", summary.output_seconds)};
  std::string bar;
  std::string legend;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto [name, seconds] = parts.at(i);
    const double percent = 100 * seconds / summary.total_seconds();
    bar += fmt::format(R"(<i style="background:{};width:{:.2f}%"></i>)", color_of(i), percent);
    legend += legend_entry(
        color_of(i), fmt::format("{}: {} ({:.0f}%)", name, format_duration(seconds), percent));
  }
  return section(
      "Where the time went",
      fmt::format(
          R"(<div class="bar">{}</div><p class="legend">{}</p><p class="note">The solve made {:.4g} million cell updates a second.</p>)",
          bar, legend, summary.mlups(grid)));
}

std::string placement_section(const Grid& grid) {
  const Placement& placement = *grid.comm().placement();
  const int nodes = std::ranges::max(placement.node_of) + 1;
  const auto traffic = [&](std::int64_t PlacementCost::* cost) {
    return fmt::format("{} a step; {} with the ranks in their given order",
                       format_bytes(static_cast<double>(placement.cost.*cost)),
                       format_bytes(static_cast<double>(placement.blocked_cost.*cost)));
  };
  std::vector<PlanLine> facts{{"blocks", format_extents(grid.decomposition().naming().dims())},
                              {"cuts", describe_cuts(grid.decomposition(), grid.imbalance())},
                              {"nodes", std::to_string(nodes)},
                              {"method", placement.method}};
  if (nodes > 1) {
    facts.push_back({"between nodes", traffic(&PlacementCost::j_sum)});
    facts.push_back({"busiest node", traffic(&PlacementCost::j_max)});
  }
  return section("Placement",
                 listing(facts) + (grid.comm().size() > 1 ? map_of_blocks(grid, nodes) : ""));
}

}  // namespace cartwright::driver
