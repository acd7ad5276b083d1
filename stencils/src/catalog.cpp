#include <cartwright/error.hpp>
#include <cartwright/stencil.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace cartwright {
namespace {

constexpr int most_offsets = 1 << 20;
constexpr int most_dimensions = 64;

/// Lists a neighborhood in lexicographic order.
Stencil list_family(const std::string& family, bool axes_share_radius, int dimension, int radius) {
  if (dimension < 1 || dimension > most_dimensions || radius < 1) {
    throw InputError(fmt::format("{} needs a dimension from 1 to {} and a radius of 1 or more, "
                                 "not dimension {} and radius {}",
                                 family, most_dimensions, dimension, radius),
                     "stencil");
  }
  const std::string name = fmt::format("{}:{}", family, radius);
  std::vector<Offset> offsets;
  Offset offset(dimension);
  const std::function<void(int, int)> list = [&](int axis, int reach) {
    if (offsets.size() > most_offsets) {
      throw InputError(fmt::format("{} in {} dimensions has more than {} offsets; lower the "
                                   "radius or the dimension",
                                   name, dimension, most_offsets),
                       "stencil");
    }
    if (axis == dimension) return offsets.push_back(offset);
    for (int entry = -reach; entry <= reach; ++entry) {
      offset[axis] = entry;
      list(axis + 1, axes_share_radius ? reach - std::abs(entry) : reach);
    }
  };
  list(0, radius);
  std::erase(offsets, Offset(dimension, 0));
  return Stencil(std::move(offsets), name);
}

}  // namespace

Stencil von_neumann(int dimension, int radius) {
  return list_family("von-neumann", /*axes_share_radius=*/true, dimension, radius);
}

Stencil moore(int dimension, int radius) {
  return list_family("moore", /*axes_share_radius=*/false, dimension, radius);
}

Stencil Stencil::parse_offsets(std::string_view text) {
  std::vector<Offset> offsets;
  for (const std::string_view item : split(text, ';')) {
    if (item.empty()) continue;
    Offset& offset = offsets.emplace_back();
    for (const std::string_view entry : split(item, ',')) {
      const auto step = parse_integer(entry);
      if (!step || *step != static_cast<int>(*step)) {
        throw InputError(
            fmt::format("cannot read '{}' in the offset '{}'; write whole numbers with commas "
                        "between the axes and semicolons between the offsets, as in '1,0;-1,0'",
                        entry, item),
            "stencil");
      }
      offset.push_back(static_cast<int>(*step));
    }
  }
  return Stencil(std::move(offsets));
}

Stencil Stencil::named(std::string_view name, std::optional<int> dimension) {
  const std::string lower = lowercase(name);
  const auto parts = split(lower, ':');
  std::string family(parts.front());
  std::erase_if(family,
                [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });

  std::string known;
  for (const Stencil& lattice : std::vector<Stencil>{D1Q3, D2Q5, D2Q9, D3Q7, D3Q15, D3Q19, D3Q27}) {
    known += lattice.name() + ", ";
    if (parts.size() > 1 || family != lowercase(lattice.name())) continue;
    if (dimension && *dimension != lattice.dimension()) {
      throw InputError(fmt::format("{} has {} dimensions and the grid has {}; von-neumann:1 and "
                                   "moore:1 fit any grid",
                                   lattice.name(), lattice.dimension(), *dimension),
                       "stencil");
    }
    return lattice;
  }

  const auto radius = parts.size() == 1 ? 1 : parse_integer(parts.back());
  if ((family != "moore" && family != "vonneumann") || parts.size() > 2 || !radius) {
    throw InputError(fmt::format("unknown stencil '{}'; the names are {}moore:R and von-neumann:R "
                                 "with a radius R",
                                 name, known),
                     "stencil");
  }
  if (!dimension) {
    throw InputError(fmt::format("the stencil '{}' needs a dimension", name), "stencil");
  }
  const auto reach =
      static_cast<int>(std::clamp<std::int64_t>(*radius, -most_offsets, most_offsets));
  return family == "moore" ? moore(*dimension, reach) : von_neumann(*dimension, reach);
}

}  // namespace cartwright
