#include "bench/sites.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace cartwright::bench {
namespace {

constexpr double slow_factor = 3;
constexpr int nodes_timed_against_all = 8;

}  // namespace

std::vector<int> find_sites(int nodes, const std::function<double(int, int)>& seconds) {
  std::map<std::pair<int, int>, double> known;
  const auto time = [&](int first, int second) {
    const auto [entry, is_new] = known.try_emplace({first, second});
    if (is_new) entry->second = seconds(first, second);
    return entry->second;
  };
  double fastest = HUGE_VAL;
  for (int first = 0; first < std::min(nodes, nodes_timed_against_all); ++first) {
    for (int second = first + 1; second < nodes; ++second)
      fastest = std::min(fastest, time(first, second));
  }
  std::vector<std::vector<int>> sites;
  std::vector<int> site_of;
  for (int node = 0; node < nodes; ++node) {
    const auto is_far = [&](int member) {
      const auto entry = known.find({member, node});
      return entry != known.end() && entry->second >= slow_factor * fastest;
    };
    const auto home = std::ranges::find_if(sites, [&](const std::vector<int>& members) {
      time(members[0], node);
      return std::ranges::none_of(members, is_far);
    });
    site_of.push_back(static_cast<int>(home - sites.begin()));
    (home == sites.end() ? sites.emplace_back() : *home).push_back(node);
  }
  return site_of;
}

}  // namespace cartwright::bench
