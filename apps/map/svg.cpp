#include "map/svg.hpp"

#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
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

/// `draw(slice)` gives a name and a drawing of `width` by `height`, which is scaled to the page by
/// a factor within `scales`.
std::string draw_slices(int slices, double width, double height, std::pair<double, double> scales,
                        const std::string& caption,
                        const std::function<std::pair<std::string, std::string>(int)>& draw) {
  const int columns =
      std::clamp(static_cast<int>(std::ceil(std::sqrt(1.5 * slices * height / width))), 1, slices);
  const int rows = (slices + columns - 1) / columns;
  const double scale = std::clamp(1.0 * page_width / columns / width, scales.first, scales.second);
  std::string svg;
  double step_x = 0;
  double step_y = 0;
  for (int slice = 0; slice < slices; ++slice) {
    const auto [name, drawing] = draw(slice);
    const int label_height = name.empty() ? 0 : line_height;
    step_x = std::max(scale * width, 3.0 * label_height) + margin;
    step_y = scale * height + label_height + margin;
    const int row = slice / columns;
    const double left = margin + slice % columns * step_x;
    const double top = margin + line_height + row * step_y + label_height;
    if (label_height > 0) svg += text_at(left, top - 5, name);
    svg += fmt::format("<g transform=\"translate({:.1f} {:.1f}) scale({:.3f})\">\n{}</g>\n", left,
                       top, scale, drawing);
  }
  return open_page(columns * step_x, rows * step_y, caption) + svg + "</svg>\n";
}

/// The work of each layer of blocks in a raster of dots, x fastest.
class WorkRaster {
 public:
  WorkRaster(const Decomposition& blocks, const WorkSums& work) {
    constexpr double most_dots = 40'000;
    Cuts cuts = blocks.cuts();
    cuts.resize(3);
    std::vector<int> cells = blocks.cells();
    cells.resize(3, 1);
    const auto side =
        static_cast<int>(std::sqrt(most_dots / static_cast<double>(cuts[2].size() + 1))) + 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < 2) {
        cuts[axis] = Decomposition({cells[axis]}, CartesianNaming({std::min(side, cells[axis])}))
                         .cuts()
                         .front();
      }
      bounds_[axis] = cuts[axis];
      bounds_[axis].insert(bounds_[axis].begin(), 0);
      bounds_[axis].push_back(cells[axis]);
    }
    for (std::size_t dot = 0; const std::int64_t sum : work(cuts, Tally::work)) {
      auto density = static_cast<double>(sum);
      for (std::size_t rest = dot++; const std::vector<int>& along : bounds_) {
        const std::size_t at = rest % (along.size() - 1);
        density /= along[at + 1] - along[at];
        rest /= along.size() - 1;
      }
      densities_.push_back(density);
    }
    const double densest = std::ranges::max(densities_);
    for (double& density : densities_) density /= densest;
  }

  /// In units of a cell, with one path for each shade.
  [[nodiscard]] std::string draw(int layer) const {
    constexpr int shades = 12;
    const auto& [xs, ys, zs] = bounds_;
    const double* density = &densities_[layer * (xs.size() - 1) * (ys.size() - 1)];
    std::map<int, std::string> paths;
    for (std::size_t y = 0; y + 1 < ys.size(); ++y, density += xs.size() - 1) {
      const auto shade_at = [&](std::size_t x) {
        return static_cast<int>(std::ceil(shades * density[x]));
      };
      for (std::size_t x = 0, start = 0; x + 1 < xs.size(); ++x) {
        if (x + 2 < xs.size() && shade_at(x + 1) == shade_at(x)) continue;
        paths[shade_at(x)] += fmt::format("M{0} {1}h{2}v{3}h-{2}z", xs[start], ys[y],
                                          xs[x + 1] - xs[start], ys[y + 1] - ys[y]);
        start = x + 1;
      }
    }
    paths.erase(0);
    std::string svg;
    for (const auto& [shade, path] : paths)
      svg += fmt::format("<path opacity=\"{:.2f}\" d=\"{}\"/>\n", 0.8 * shade / shades, path);
    return svg;
  }

 private:
  std::array<std::vector<int>, 3> bounds_;
  std::vector<double> densities_;
};

}  // namespace

std::string draw_placement(const CartesianNaming& naming, const Placement& placement,
                           const std::string& caption) {
  const int width = naming.dims()[0];
  const int height = naming.dimension() > 1 ? naming.dims()[1] : 1;
  const std::vector<std::size_t> colors = choose_colors(naming, placement.node_of);
  // In row-major order, the slices' corners are the first positions.
  return draw_slices(
      naming.size() / width / height, width, height, {2, 24}, caption, [&](int slice) {
        return std::pair(naming.dimension() > 2 ? name_of_slice(naming.coords(slice)) : "",
                         draw_slice(naming, placement.node_of, colors, slice, width, height));
      });
}

std::string draw_blocks(const Decomposition& blocks, const WorkSums& work,
                        const Placement& placement, const std::string& caption) {
  const CartesianNaming& naming = blocks.naming();
  const int axes = naming.dimension();
  const int layers = axes > 2 ? naming.dims()[2] : 1;
  const double cells_x = blocks.cells()[0];
  const double cells_y = axes > 1 ? blocks.cells()[1] : 1;
  const double height = std::clamp(cells_y / cells_x, 0.1, 4.0);  // for a width of 1
  const std::vector<std::size_t> colors = choose_colors(naming, placement.node_of);
  const WorkRaster raster(blocks, work);
  return draw_slices(
      layers, 1, height, {110, page_width / std::max(1.0, height)}, caption, [&](int layer) {
        std::string svg = fmt::format("<g transform=\"translate(0 {}) scale({} {})\">\n{}", height,
                                      1 / cells_x, -height / cells_y, raster.draw(layer));
        for (int position = layer; position < naming.size(); position += layers) {
          const Coords at = naming.coords(position);
          const int node = placement.node_of[position];
          svg += fmt::format(
              "<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{}\" "
              "fill-opacity=\"0.45\" "
              "stroke=\"#d9622b\" vector-effect=\"non-scaling-stroke\"><title>node "
              "{}</title></rect>\n",
              blocks.block_begin(0, at[0]), axes > 1 ? blocks.block_begin(1, at[1]) : 0,
              blocks.block_extent(0, at[0]), axes > 1 ? blocks.block_extent(1, at[1]) : 1,
              palette[colors[node]], node);
        }
        return std::pair(axes > 2 ? fmt::format("z = {} to {}", blocks.block_begin(2, layer),
                                                blocks.block_begin(2, layer + 1) - 1)
                                  : "",
                         svg + "</g>\n");
      });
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
