#include "search/balance.hpp"

#include <algorithm>
#include <map>
#include <queue>

namespace cartwright::detail {
namespace {

class Balancer {
 public:
  Balancer(const Adjacency& graph, std::span<const int> sizes, Parts& parts)
      : graph_(graph),
        sizes_(sizes),
        parts_(parts),
        members_(members_of(parts, sizes.size())),
        exits_(sizes.size()),
        exits_known_(sizes.size()),
        pull_(sizes.size()) {}

  void run() {
    for (int part = 0; part < std::ssize(sizes_); ++part) {
      while (surplus(part) > 0) pass_on(part);
    }
  }

 private:
  /// The cheapest vertex to hand to a neighboring part.
  struct Exit {
    int to;
    int vertex;
    std::int64_t cost;
  };

  [[nodiscard]] int surplus(int part) const {
    return static_cast<int>(members_[part].size()) - sizes_[part];
  }

  const std::vector<Exit>& exits(int part) {
    std::vector<Exit>& found = exits_[part];
    if (exits_known_[part]) return found;
    exits_known_[part] = true;
    found.clear();
    for (const int vertex : members_[part]) {
      const auto links = graph_.links(vertex);
      for (const auto& link : links) pull_[parts_[link.to]] += link.both;
      for (const auto& link : links) {
        const int to = parts_[link.to];
        if (to == part) continue;
        const Exit exit{to, vertex, pull_[part] - pull_[to]};
        const auto known = std::ranges::find(found, to, &Exit::to);
        if (known == found.end()) {
          found.push_back(exit);
        } else if (exit.cost < known->cost) {
          *known = exit;
        }
      }
      for (const auto& link : links) pull_[parts_[link.to]] = 0;
    }
    return found;
  }

  void move(int vertex, int to) {
    std::erase(members_[parts_[vertex]], vertex);
    members_[to].push_back(vertex);
    exits_known_[parts_[vertex]] = false;
    exits_known_[to] = false;
    for (const auto& link : graph_.links(vertex)) exits_known_[parts_[link.to]] = false;
    parts_[vertex] = to;
  }

  /// Dijkstra's search for the nearest part with room. A move that gains counts as free.
  void pass_on(int source) {
    struct Reached {
      std::int64_t distance;
      int from;
      int vertex;
    };
    constexpr std::int64_t hops_per_weight = 16;  // of equally cheap chains, the shortest
    std::map<int, Reached> reached{{source, {0, source, 0}}};
    using Entry = std::pair<std::int64_t, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
    for (open.emplace(0, source); !open.empty();) {
      const auto [distance, part] = open.top();
      open.pop();
      if (distance > reached[part].distance) continue;
      if (surplus(part) < 0) {
        for (int at = part; at != source; at = reached[at].from) move(reached[at].vertex, at);
        return;
      }
      for (const Exit& exit : exits(part)) {
        const Reached next{distance + 1 + hops_per_weight * std::max<std::int64_t>(0, exit.cost),
                           part, exit.vertex};
        const auto [known, is_new] = reached.emplace(exit.to, next);
        if (!is_new && known->second.distance <= next.distance) continue;
        known->second = next;
        open.emplace(next.distance, exit.to);
      }
    }
    jump(source);
  }

  /// No chain leads to room: the loosest vertex goes straight there.
  void jump(int source) {
    while (surplus(first_with_room_) >= 0) ++first_with_room_;
    const auto attachment = [&](int vertex) {
      std::int64_t weight = 0;
      for (const auto& link : graph_.links(vertex))
        weight += parts_[link.to] == source ? link.both : 0;
      return weight;
    };
    move(std::ranges::min(members_[source], {}, attachment), first_with_room_);
  }

  const Adjacency& graph_;
  std::span<const int> sizes_;
  Parts& parts_;
  std::vector<std::vector<int>> members_;
  std::vector<std::vector<Exit>> exits_;
  std::vector<bool> exits_known_;
  std::vector<std::int64_t> pull_;  // by part: the weight to the vertex in hand
  int first_with_room_ = 0;
};

}  // namespace

void balance(const Adjacency& graph, std::span<const int> sizes, Parts& parts) {
  Balancer(graph, sizes, parts).run();
}

}  // namespace cartwright::detail
