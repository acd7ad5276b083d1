#include <cartwright/error.hpp>

#include "methods/methods.hpp"

#include <metis.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <queue>

namespace cartwright::detail {
namespace {

/// METIS reseeds the C library's random numbers and changes two signal handlers. They belong to the
/// program, which may not even know that we are there.
class ProcessStateGuard {
 public:
  ProcessStateGuard() : programs_random_(initstate(1, random_.data(), random_.size())) {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &handlers_[i]);
  }
  ProcessStateGuard(const ProcessStateGuard&) = delete;
  ProcessStateGuard& operator=(const ProcessStateGuard&) = delete;
  ~ProcessStateGuard() {
    setstate(programs_random_);
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &handlers_[i], nullptr);
  }

 private:
  static constexpr std::array signals{SIGABRT, SIGTERM};

  alignas(std::int32_t) std::array<char, 128> random_{};
  char* programs_random_;
  std::array<struct sigaction, signals.size()> handlers_{};
};

/// METIS bisects only; the recursion is ours. Its own prints to standard output, and leaves parts
/// empty, when parts are small, and lets errors of balance add up.
class Bisection {
 public:
  Bisection(const Adjacency& graph, std::span<const int> sizes)
      : graph_(graph), sizes_(sizes), parts_(graph.size()), local_(graph.size(), -1) {
    // METIS adds weights up in its own integers.
    std::int64_t total = 0;
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
      for (const auto& link : graph.links(vertex)) total += link.both;
    }
    unit_ = static_cast<int>(total / (std::numeric_limits<std::int32_t>::max() / 4) + 1);
  }

  Parts run() && {
    split(first_integers(graph_.size()), 0, static_cast<int>(sizes_.size()));
    return std::move(parts_);
  }

 private:
  void split(const std::vector<int>& vertices, int first, int last) {
    if (last - first == 1) {
      for (const int vertex : vertices) parts_[vertex] = first;
      return;
    }
    const int middle = (first + last) / 2;
    std::array<int, 2> halves{};
    for (int part = first; part < last; ++part) halves[part < middle ? 0 : 1] += sizes_[part];
    auto sides = members_of(bisect(vertices, halves), 2);
    for (std::vector<int>& side : sides) {
      for (int& index : side) index = vertices[index];
    }
    split(sides[0], first, middle);
    split(sides[1], middle, last);
  }

  Parts bisect(const std::vector<int>& vertices, const std::array<int, 2>& halves) {
    auto count = static_cast<idx_t>(vertices.size());
    for (int i = 0; i < count; ++i) local_[vertices[i]] = i;
    std::vector<idx_t> first{0};
    std::vector<idx_t> targets;
    std::vector<idx_t> weights;
    for (const int vertex : vertices) {
      for (const auto& link : graph_.links(vertex)) {
        if (local_[link.to] < 0) continue;
        targets.push_back(local_[link.to]);
        weights.push_back((link.both + unit_ - 1) / unit_);
      }
      first.push_back(static_cast<idx_t>(targets.size()));
    }
    for (const int vertex : vertices) local_[vertex] = -1;
    if (targets.empty() || count == 2) return parts_in_turn(halves);

    std::array<idx_t, METIS_NOPTIONS> options{};
    METIS_SetDefaultOptions(options.data());
    options[METIS_OPTION_SEED] = 1;
    options[METIS_OPTION_NCUTS] =
        std::clamp(4096 / graph_.size(), 1, 16);  // tries, where they are cheap
    const real_t share = static_cast<real_t>(halves[0]) / static_cast<real_t>(count);
    std::array<real_t, 2> shares{share, 1 - share};
    idx_t constraints = 1;
    idx_t sides = 2;
    idx_t cut = 0;
    std::vector<idx_t> side(count);
    if (METIS_PartGraphRecursive(&count, &constraints, first.data(), targets.data(), nullptr,
                                 nullptr, weights.data(), &sides, shares.data(), nullptr,
                                 options.data(), &cut, side.data()) != METIS_OK) {
      throw Error("METIS could not bisect the graph; choose another mapping method");
    }
    return even_out({side.begin(), side.end()}, halves[0], first, targets, weights);
  }

  /// Moves the vertices that are held least across, until side 0 has `wanted`.
  static Parts even_out(Parts side, int wanted, const std::vector<idx_t>& first,
                        const std::vector<idx_t>& targets, const std::vector<idx_t>& weights) {
    const auto surplus = std::ranges::count(side, 0) - wanted;
    const int giver = surplus > 0 ? 0 : 1;
    const auto hold = [&](int vertex) {
      std::int64_t weight = 0;
      for (idx_t i = first[vertex]; i < first[vertex + 1]; ++i) {
        weight += side[targets[i]] == giver ? weights[i] : -weights[i];
      }
      return std::pair(weight, vertex);
    };
    std::priority_queue<std::pair<std::int64_t, int>, std::vector<std::pair<std::int64_t, int>>,
                        std::greater<>>
        loosest;
    for (int vertex = 0; surplus != 0 && vertex < std::ssize(side); ++vertex) {
      if (side[vertex] == giver) loosest.push(hold(vertex));
    }
    for (auto left = std::abs(surplus); left > 0;) {
      const int vertex = loosest.top().second;
      loosest.pop();
      if (side[vertex] != giver) continue;
      side[vertex] = 1 - giver;
      --left;
      for (idx_t i = first[vertex]; i < first[vertex + 1]; ++i) {
        if (side[targets[i]] == giver) loosest.push(hold(static_cast<int>(targets[i])));
      }
    }
    return side;
  }

  const Adjacency& graph_;
  std::span<const int> sizes_;
  Parts parts_;
  std::vector<int> local_;  // by vertex: its index in the subgraph in hand, or -1
  int unit_ = 1;
};

}  // namespace

Parts partition_with_metis(const Adjacency& graph, std::span<const int> sizes) {
  const ProcessStateGuard guard;
  return Bisection(graph, sizes).run();
}

}  // namespace cartwright::detail
