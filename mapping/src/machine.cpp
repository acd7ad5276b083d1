#include <cartwright/mapping/machine.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace cartwright {

Machine::Machine(std::vector<Location> locations) : locations_(std::move(locations)) {
  if (locations_.empty() || locations_.size() > max_ranks) {
    throw InputError(
        fmt::format("a machine has 1 to {} ranks, not {}", max_ranks, locations_.size()), "nodes");
  }
  by_location_.resize(locations_.size());
  std::iota(by_location_.begin(), by_location_.end(), 0);
  if (!std::ranges::is_sorted(locations_)) {
    std::ranges::stable_sort(by_location_, {}, [&](int rank) { return locations_[rank]; });
  }
  Location previous;
  int site = -1;
  for (const int rank : by_location_) {
    Location& location = locations_[rank];
    const bool new_site = site < 0 || location.site != previous.site;
    if (new_site) ++site;
    if (new_site || location.node != previous.node) node_sizes_.push_back(0);
    ++node_sizes_.back();
    previous = location;
    location.site = site;
    location.node = nodes() - 1;
  }
}

bool Machine::has_equal_nodes() const {
  return std::ranges::count(node_sizes_, node_sizes_.front()) == nodes();
}

Machine Machine::on_torus(std::vector<int> extents) const {
  if (extents.empty() || std::ranges::min(extents) < 1 || sites() > 1 || !has_equal_nodes() ||
      std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies{}) != nodes()) {
    throw InputError(
        fmt::format("the torus {} does not fit: its extents must multiply to the {} nodes, and "
                    "those must be equal and at one site",
                    format_extents(extents), nodes()));
  }
  Machine joined = *this;
  joined.torus_ = std::move(extents);
  return joined;
}

Machine Machine::with_uplinks(int count) const {
  if (count < 1 || count > nodes() || sites() == 1 || !has_equal_nodes()) {
    throw InputError(
        fmt::format("{} uplinks do not fit: they need at least as many equal nodes, under several "
                    "switches, as in 8x48/8x48",
                    count));
  }
  Machine tree = *this;
  tree.uplinks_ = count;
  return tree;
}

Machine Machine::parse(std::string_view spec) {
  const std::string lower = lowercase(spec);
  std::vector<Location> locations;
  int node = 0;
  int site = 0;
  for (const std::string_view site_text : split(lower, '/')) {
    for (const std::string_view run : split(site_text, '+')) {
      const auto factors = split(run, 'x');
      const std::int64_t nodes = parse_integer(factors.front()).value_or(0);
      const std::int64_t each = parse_integer(factors.back()).value_or(0);
      if (factors.size() != 2 || nodes < 1 || each < 1) {
        throw InputError(fmt::format("cannot read '{}' in the node layout '{}'; write nodes x "
                                     "ranks on each, both 1 or more: 50x48, 25x48+30x40 or 4x8/4x8",
                                     run, spec),
                         "nodes");
      }
      if (nodes > (max_ranks - std::ssize(locations)) / each) {
        throw InputError(fmt::format("the node layout '{}' has more ranks than the limit of {}",
                                     spec, max_ranks),
                         "nodes");
      }
      for (int i = 0; i < nodes; ++i)
        locations.insert(locations.end(), each, {.site = site, .node = node++});
    }
    ++site;
  }
  return Machine(std::move(locations));
}

}  // namespace cartwright
