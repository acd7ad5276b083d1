#include "network/network.hpp"

#include <algorithm>

namespace cartwright::detail {

Network::Network(Machine machine, NetworkProfile profile)
    : machine_(std::move(machine)), profile_(std::move(profile)) {
  profile_.locations = {};
  for (const SiteLink& link : profile_.links) links_[std::minmax(link.first, link.second)] = link;
}

Network Network::part(const std::vector<int>& ranks) const {
  std::vector<Location> locations;
  locations.reserve(ranks.size());
  for (const int rank : ranks) locations.push_back(machine_.location(rank));
  Machine machine(locations);
  std::vector<int> renumbered(machine_.sites(), -1);
  for (int rank = 0; rank < machine.ranks(); ++rank)
    renumbered[locations[rank].site] = machine.location(rank).site;
  NetworkProfile profile = profile_;
  for (SiteLink& link : profile.links) {
    link.first = renumbered[link.first];
    link.second = renumbered[link.second];
  }
  std::erase_if(profile.links,
                [](const SiteLink& link) { return link.first < 0 || link.second < 0; });
  return {std::move(machine), std::move(profile)};
}

Network::Crossing Network::between_sites(int first, int second, double bytes) const {
  const PLogP& usual = level(LinkLevel::wide_area);
  const double gap = usual.at(bytes).gap;
  const auto odd = links_.find(std::minmax(first, second));
  if (odd == links_.end()) return {usual.latency, gap};
  return {odd->second.latency,
          gap - bytes * usual.seconds_per_byte() + bytes / odd->second.bytes_per_second};
}

}  // namespace cartwright::detail
