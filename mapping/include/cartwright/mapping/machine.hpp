#pragma once

#include <compare>
#include <span>
#include <string_view>
#include <vector>

namespace cartwright {

/// The most ranks that a machine or a placement may have.
inline constexpr int max_ranks = 1 << 24;

/// Where a rank runs. Below the node, a level is `anywhere` if the rank is not bound to one part
/// of it. Sorting by location puts ranks that share hardware side by side.
struct Location {
  static constexpr int anywhere = -1;

  int site = 0;  ///< the site or switch
  int node = 0;
  int package = anywhere;
  int numa_domain = anywhere;
  int cache = anywhere;  ///< the last-level cache
  int core = anywhere;

  /// Orders by site, then by node, and so on down to the core.
  auto operator<=>(const Location&) const = default;
};

/// The ranks of a job and the hardware that they share. Ranks may lie on the nodes in any order.
class Machine {
 public:
  /// One location a rank. Sites and nodes may carry any labels: they are renumbered from 0 in
  /// ascending order, the nodes site by site.
  explicit Machine(std::vector<Location> locations);

  /// Reads "50x48" (nodes x ranks on each), "25x48+30x40" (uneven) or "4x8/4x8" (two sites).
  /// The ranks fill the nodes in turn.
  static Machine parse(std::string_view spec);

  /// This machine with its nodes joined in a torus of these extents. The nodes are numbered along
  /// the first axis first, and a message takes the axes in turn, each by the shorter way round.
  /// They must be equal and at one site.
  [[nodiscard]] Machine on_torus(std::vector<int> extents) const;

  /// Those extents, or none.
  [[nodiscard]] const std::vector<int>& torus() const { return torus_; }

  /// This machine as a fat tree with static routing: each switch has `count` uplinks, and what it
  /// sends to node n takes the uplink n modulo `count`. The nodes must be equal.
  [[nodiscard]] Machine with_uplinks(int count) const;

  /// That count, or 1.
  [[nodiscard]] int uplinks() const { return uplinks_; }

  /// Whether all nodes hold the same number of ranks.
  [[nodiscard]] bool has_equal_nodes() const;

  /// The number of ranks.
  [[nodiscard]] int ranks() const { return static_cast<int>(locations_.size()); }

  /// The number of nodes.
  [[nodiscard]] int nodes() const { return static_cast<int>(node_sizes_.size()); }

  /// The number of sites or switches.
  [[nodiscard]] int sites() const { return locations_[by_location_.back()].site + 1; }

  /// The number of ranks on each node.
  [[nodiscard]] const std::vector<int>& node_sizes() const { return node_sizes_; }

  /// Where `rank` runs.
  [[nodiscard]] const Location& location(int rank) const { return locations_.at(rank); }

  /// All ranks, sorted by location and so node by node.
  [[nodiscard]] std::span<const int> ranks_by_location() const { return by_location_; }

 private:
  std::vector<Location> locations_;
  std::vector<int> by_location_;
  std::vector<int> node_sizes_;
  std::vector<int> torus_;
  int uplinks_ = 1;
};

}  // namespace cartwright
