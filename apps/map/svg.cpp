#include "map/svg.hpp"

#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace cartwright::app {
namespace {

constexpr int page_width = 720;
constexpr int margin = 12;
constexpr int line_height = 20;
constexpr int letter_width = 7;

constexpr std::array palette{"#8fb8de", "#f4b183", "#a9d18e", "#f2d16b", "#c9a3d9", "#7fd1c7",
                             "#f29fb0", "#c4b59b", "#5f93c9", "#d98b4f", "#b8bec7", "#6faa5a"};

/// Nodes that touch get different colors, as far as the palette goes.
std::vector<std::size_t> choose_colors(const CartesianNaming& naming,
                                       const std::vector<int>& node_of) {
  std::vector<std::set<int>> earlier_neighbors(std::ranges::max(node_of) + 1);
  ProcessGraph(naming, von_neumann(naming.dimension()))
      .for_each_edge([&](int from, int to, std::int64_t /*weight*/) {
        if (node_of[to] < node_of[from]) earlier_neighbors[node_of[from]].insert(node_of[to]);
      });
  std::vector<std::size_t> colors;
  for (const std::set<int>& neighbors : earlier_neighbors) {
    std::array<int, palette.size()> uses{};
    for (const int neighbor : neighbors) ++uses[colors[neighbor]];
    std::size_t best = colors.size() % palette.size();
    for (std::size_t color = 0; color < palette.size(); ++color) {
      if (uses[color] < uses[best]) best = color;
    }
    colors.push_back(best);
  }
  return colors;
}

/// One plane of the grid, in units of a position.
std::string draw_slice(const CartesianNaming& naming, const std::vector<int>& node_of,
                       const std::vector<std::size_t>& colors, int corner, int width, int height) {
  const auto node_at = [&](int x, int row) {
    const int up = height == 1 ? 0 : (height - 1 - row) * naming.stride(1);
    return node_of[corner + x * naming.stride(0) + up];
  };
  std::map<int, std::string> areas;
  std::string borders = fmt::format("M0 0h{0}v{1}h-{0}z", width, height);
  for (int row = 0; row < height; ++row) {
    for (int x = 0, start = 0; x < width; ++x) {
      const int node = node_at(x, row);
      if (row > 0 && node_at(x, row - 1) != node) borders += fmt::format("M{} {}h1", x, row);
      if (x + 1 < width && node_at(x + 1, row) == node) continue;
      areas[node] += fmt::format("M{0} {1}h{2}v1h-{2}z", start, row, x + 1 - start);
      borders += fmt::format("M{} {}v1", x + 1, row);
      start = x + 1;
    }
  }
  std::string svg;
  for (const auto& [node, area] : areas) {
    svg += fmt::format("<path fill=\"{}\" d=\"{}\"><title>node {}</title></path>\n",
                       palette[colors[node]], area, node);
  }
  return svg + fmt::format(
                   "<path fill=\"none\" stroke=\"#222\" stroke-width=\"0.1\" "
                   "stroke-linecap=\"square\" d=\"{}\"/>\n",
                   borders);
}

std::string text_at(double x, double y, const std::string& text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\">{}</text>\n", x, y, xml_escaped(text));
}

/// The start of a picture with this much room under its caption.
std::string open_page(double width, double height, const std::string& caption) {
  return fmt::format(
             "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.0f}\" height=\"{1:.0f}\" "
             "viewBox=\"0 0 {0:.0f} {1:.0f}\" font-family=\"sans-serif\" font-size=\"13\">\n"
             "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
             margin + std::max(width, letter_width * static_cast<double>(caption.size())),
             margin + line_height + height) +
         text_at(margin, line_height, caption);
}

/// A square of side 1 with a row for each sender and a column for each receiver. `slot_of` gives
/// each rank's row. Many ranks share a dot.
std::string draw_matrix(std::span<const GraphEdge> edges, std::span<const int> slot_of,
                        std::span<const int> node_sizes) {
  const auto ranks = std::ssize(slot_of);
  const auto dots = std::min<std::ptrdiff_t>(ranks, 160);
  std::map<std::pair<std::int64_t, std::int64_t>, double> weights;
  double heaviest = 1;
  for (const auto& [from, to, weight] : edges) {
    double& sum = weights[{slot_of[to] * dots / ranks, slot_of[from] * dots / ranks}];
    heaviest = std::max(heaviest, sum += static_cast<double>(weight));
  }
  const auto side = static_cast<double>(dots);
  std::string svg = fmt::format("<g fill=\"#14467a\" transform=\"scale({})\">\n", 1 / side);
  for (const auto& [dot, weight] : weights) {
    svg += fmt::format("<path opacity=\"{:.2f}\" d=\"M{} {}h1v1h-1z\"/>\n",
                       std::sqrt(weight / heaviest), dot.first, dot.second);
  }
  std::string frames = "M0 0h1v1h-1z";
  double corner = 0;
  for (const int size : node_sizes) {
    const double extent = size / static_cast<double>(ranks);
    frames += fmt::format("M{0:.5f} {0:.5f}h{1:.5f}v{1:.5f}h-{1:.5f}z", corner, extent);
    corner += extent;
  }
  return svg +
         fmt::format(
             "</g>\n<path fill=\"none\" stroke=\"#d9622b\" stroke-width=\"0.003\" d=\"{}\"/>\n",
             frames);
}

std::string name_of_slice(const Coords& coords) {
  std::string name = fmt::format("z = {}", coords[2]);
  for (std::size_t axis = 3; axis < coords.size(); ++axis)
    name += fmt::format(", {}", coords[axis]);
  return name;
}

}  // namespace

std::string draw_placement(const CartesianNaming& naming, const Placement& placement,
                           const std::string& caption) {
  const int width = naming.dims()[0];
  const int height = naming.dimension() > 1 ? naming.dims()[1] : 1;
  const int slices = naming.size() / width / height;
  const int columns =
      std::clamp(static_cast<int>(std::ceil(std::sqrt(1.5 * slices * height / width))), 1, slices);
  const int rows = (slices + columns - 1) / columns;
  const double scale = std::clamp(1.0 * page_width / columns / width, 2.0, 24.0);
  const int label_height = naming.dimension() > 2 ? line_height : 0;
  const double step_x = std::max(scale * width, 3.0 * label_height) + margin;
  const double step_y = scale * height + label_height + margin;

  std::string svg = open_page(columns * step_x, rows * step_y, caption);
  const std::vector<std::size_t> colors = choose_colors(naming, placement.node_of);
  // In row-major order, the slices' corners are the first positions.
  for (int slice = 0; slice < slices; ++slice) {
    const int row = slice / columns;
    const double left = margin + slice % columns * step_x;
    const double top = margin + line_height + row * step_y + label_height;
    if (label_height > 0) svg += text_at(left, top - 5, name_of_slice(naming.coords(slice)));
    svg +=
        fmt::format("<g transform=\"translate({:.1f} {:.1f}) scale({:.3f})\">\n{}</g>\n", left, top,
                    scale, draw_slice(naming, placement.node_of, colors, slice, width, height));
  }
  return svg + "</svg>\n";
}

std::string draw_traffic(std::span<const GraphEdge> edges, const Placement& placement,
                         std::span<const int> node_sizes, const std::string& caption) {
  constexpr int side = page_width / 2;
  constexpr int top = margin + 2 * line_height;
  std::string svg = open_page(2 * (side + margin), line_height + side + margin, caption);
  const auto add = [&](int left, const std::string& title, std::span<const int> slot_of) {
    svg += text_at(left, top - 5, title + "; what is in a frame stays in a node");
    svg += fmt::format("<g transform=\"translate({} {}) scale({})\">\n{}</g>\n", left, top, side,
                       draw_matrix(edges, slot_of, node_sizes));
  };
  std::vector<int> in_order(placement.rank_at.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  add(margin, "launch order", in_order);
  add(2 * margin + side, "placed", placement.rank_at);
  return svg + "</svg>\n";
}

}  // namespace cartwright::app
