#include "pairing.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

double in_series(double a, double b) { return a > 0 && b > 0 ? a * (b / (a + b)) : 0; }

}  // namespace

void Pairing::clear() {
  nodes_.clear();
  links_.clear();
}

void Pairing::add_node(double sink, double diagonal) {
  const int group = needs_no_group(sink, diagonal) ? -1 : static_cast<int>(nodes_.size());
  nodes_.push_back({group, -1, static_cast<int>(links_.size()), 0, -1, sink, diagonal, 0});
}

/// What smoothing sees in a difference between two groups, over the energy that it has.
double Pairing::misfit(int a, int b, double conductance) const {
  return in_series(nodes_[a].diagonal, nodes_[b].diagonal) /
         (conductance + in_series(nodes_[a].sink, nodes_[b].sink));
}

void Pairing::find_neighbors(int group) {
  neighbors_.clear();
  for (int node = group; node >= 0; node = nodes_[node].next) {
    for (int i = nodes_[node].first_link; i < nodes_[node].end_link; ++i) {
      const int other = nodes_[links_[i].node].group;
      if (other < 0 || other == group || !(links_[i].conductance > 0)) continue;
      if (nodes_[other].tie == 0) neighbors_.push_back({other, 0});
      nodes_[other].tie += links_[i].conductance;
    }
  }
  for (auto& [other, value] : neighbors_) {
    value = misfit(group, other, nodes_[other].tie);
    nodes_[other].tie = 0;
  }
}

/// The first of those that fit about as well as the best, so that like nodes make cubes.
int Pairing::best_neighbor(double bound, int round, bool is_taken) const {
  const auto counts = [&](int other) { return (nodes_[other].round == round) == is_taken; };
  for (const auto& [other, value] : neighbors_) {
    if (counts(other)) bound = std::min(bound, 1.1 * value);
  }
  int best = -1;
  for (const auto& [other, value] : neighbors_) {
    if (counts(other) && value <= bound && (best < 0 || other < best)) best = other;
  }
  return best;
}

void Pairing::merge(int first, int second, int round) {
  Node& kept = nodes_[first];
  kept.round = round;
  kept.sink += nodes_[second].sink;
  kept.diagonal += nodes_[second].diagonal;
  int last = second;
  for (int node = second; node >= 0; node = nodes_[node].next) nodes_[last = node].group = first;
  nodes_[last].next = kept.next;
  kept.next = second;
}

void Pairing::join() {
  const int count = static_cast<int>(nodes_.size());
  for (int i = 0; i < count; ++i)
    nodes_[i].end_link = i + 1 < count ? nodes_[i + 1].first_link : static_cast<int>(links_.size());
  for (int round = 0; round < 3; ++round) {
    for (int group = 0; group < count; ++group) {
      if (nodes_[group].group != group || nodes_[group].round == round) continue;
      find_neighbors(group);
      int other = best_neighbor(most_misfit_, round, /*is_taken=*/false);
      // Else a node with many dead ends would take up only one of them in a round.
      if (other < 0) other = best_neighbor(most_misfit_ / 4, round, /*is_taken=*/true);
      if (other >= 0) merge(std::min(group, other), std::max(group, other), round);
    }
  }
}

}  // namespace cartwright::detail
