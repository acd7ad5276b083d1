#include <cartwright/mapping/gpus.hpp>

#include <cartwright/error.hpp>

#include <algorithm>

namespace cartwright {
namespace {

constexpr int farthest = 2;

int distance(const Location& rank, const Location& gpu) {
  const auto share = [&](int Location::* part) {
    return rank.*part != Location::anywhere && rank.*part == gpu.*part;
  };
  return share(&Location::numa_domain) ? 0 : share(&Location::package) ? 1 : farthest;
}

}  // namespace

std::vector<int> assign_gpus(std::span<const Location> ranks, std::span<const Location> gpus) {
  if (gpus.empty()) throw InputError("there is no GPU to assign; give one or more");
  std::vector<int> chosen(ranks.size(), -1);
  std::vector<std::size_t> load(gpus.size());
  // All GPUs get their n-th rank before any gets another, and near pairs come before far ones.
  for (std::size_t share = 1; std::ranges::count(chosen, -1) > 0; ++share) {
    for (int allowed = 0; allowed <= farthest; ++allowed) {
      for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (std::size_t gpu = 0; gpu < gpus.size() && chosen[rank] < 0; ++gpu) {
          if (load[gpu] == share || distance(ranks[rank], gpus[gpu]) > allowed) continue;
          chosen[rank] = static_cast<int>(gpu);
          ++load[gpu];
        }
      }
    }
  }
  return chosen;
}

}  // namespace cartwright
