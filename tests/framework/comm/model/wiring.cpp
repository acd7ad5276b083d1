#include "framework/comm/model/wiring.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace cartwright::testing {

void Wiring::add_edge(int from, int to) {
  members[from].destinations.push_back(to);
  members[to].sources.push_back(from);
}

void Wiring::remove_edge(int from, int to) {
  const auto erase_last = [](std::vector<int>& peers, int peer) {
    peers.erase(std::find(peers.rbegin(), peers.rend(), peer).base() - 1);
  };
  erase_last(members[from].destinations, to);
  erase_last(members[to].sources, from);
}

int Wiring::sending_slot(int member, int slot) const {
  const std::vector<int>& sources = members[member].sources;
  const std::vector<int>& destinations = members[sources[slot]].destinations;
  auto earlier = std::count(sources.begin(), sources.begin() + slot, sources[slot]);
  int found = 0;
  while (destinations.at(found) != member || earlier-- > 0) ++found;
  return found;
}

bool Wiring::has_duplicate_edges() const {
  return std::ranges::any_of(members, [](const Neighborhood& member) {
    return std::ranges::any_of(member.sources, [&](int source) {
      return source != no_rank && std::ranges::count(member.sources, source) > 1;
    });
  });
}

bool Wiring::is_isomorphic(const CartesianNaming& naming) const {
  std::map<Offset, std::map<int, int>> uses;  // by offset and rank
  for (int rank = 0; rank < size(); ++rank) {
    for (const int peer : members[rank].destinations) {
      if (peer != no_rank) ++uses[naming.offset_coords(rank, peer)][rank];
    }
  }
  for (auto& [offset, by_rank] : uses) {
    const int some = by_rank.begin()->second;
    for (int rank = 0; rank < size(); ++rank) {
      if (naming.offset_rank(rank, offset) != no_rank && by_rank[rank] != some) return false;
    }
  }
  return true;
}

Wiring without_edges(int ranks) { return {.members = std::vector<Neighborhood>(ranks)}; }

Wiring fully_connected(int ranks) {
  std::vector<int> everyone(ranks);
  std::iota(everyone.begin(), everyone.end(), 0);
  return {Topology::fully_connected, std::vector(ranks, Neighborhood{everyone, everyone})};
}

Wiring bipartite(const std::vector<bool>& sides) {
  Wiring wiring{Topology::bipartite, std::vector<Neighborhood>(sides.size()), sides};
  for (int from = 0; from < wiring.size(); ++from) {
    for (int to = 0; to < wiring.size(); ++to) {
      if (sides[from] != sides[to]) wiring.add_edge(from, to);
    }
  }
  return wiring;
}

Wiring stencil_graph(const CartesianNaming& naming, const Stencil& stencil) {
  Wiring wiring = without_edges(naming.size());
  for (int rank = 0; rank < naming.size(); ++rank) {
    wiring.members[rank] = naming.stencil_neighborhood(rank, stencil);
  }
  return wiring;
}

Wiring chain(int ranks) {
  Wiring wiring = without_edges(ranks);
  for (int rank = 1; rank < ranks; ++rank) wiring.add_edge(rank - 1, rank);
  return wiring;
}

Wiring random_graph(Random& random, int ranks, bool with_duplicates) {
  Wiring wiring = without_edges(ranks);
  for (int left = random.between(ranks, 2 * ranks); left > 0; --left) {
    const int from = random.between(0, ranks - 1);
    const int to = random.between(0, ranks - 1);
    if (with_duplicates) {
      for (int copies = random.between(1, 3); copies > 0; --copies) wiring.add_edge(from, to);
    } else if (std::ranges::count(wiring.members[from].destinations, to) == 0) {
      wiring.add_edge(from, to);
    }
  }
  for (Neighborhood& member : wiring.members) {
    if (random.between(0, 3) == 0) member.sources.push_back(no_rank);
    if (random.between(0, 3) == 0) member.destinations.push_back(no_rank);
  }
  return shuffled(random, wiring);
}

Wiring shuffled(Random& random, Wiring wiring) {
  for (Neighborhood& member : wiring.members) {
    random.shuffle(member.sources);
    random.shuffle(member.destinations);
  }
  return wiring;
}

Wiring compacted(Wiring wiring) {
  for (Neighborhood& member : wiring.members) {
    std::erase(member.sources, no_rank);
    std::erase(member.destinations, no_rank);
  }
  return wiring;
}

CartesianNaming random_naming(Random& random, int ranks) {
  const int dimension = random.between(1, 3);
  return CartesianNaming{random.dims(dimension, ranks), random.coins(dimension), random.order()};
}

}  // namespace cartwright::testing
