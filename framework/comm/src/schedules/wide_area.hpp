#pragma once

// Collectives for machines whose links differ much, after MagPIe (Kielmann et al. 1999, 2001). Data
// crosses into a site once, and onto a node once. It goes in segments, so that the levels overlap.

#include "schedules/outline.hpp"
#include "schedules/tree.hpp"

namespace cartwright::detail {

/// How the heads of the sites talk to each other.
enum class SiteExchange {
  tree,    ///< the only way for a call with a root
  direct,  ///< each sends all that its site has to each other
  shares,  ///< an allreduce in which each reduces one share, and then sends that to the others
  ring,    ///< the same, or an allgather, between neighbors in a ring
};

struct WideAreaShape {
  static constexpr std::size_t shortest_segment = 256;  // of several

  std::size_t segment_bytes = 1;  // of each block
  SiteExchange exchange = SiteExchange::tree;
  TreeEdges site_tree = {};
  std::vector<int> site_ring = {};
  int node_degree = 1;
  int rank_degree = 1;
};

/// About how many blocks the schedules of all ranks have, without making any.
double rough_items(const WideAreaShape& shape, const Outline& call, int sites);

/// Makes the schedules of one call.
///
/// The schedule of a segment has the same rounds on all ranks: both ends of a message have it in
/// the same one. So each segment can start one round after the last without any deadlock.
class WideArea {
 public:
  WideArea(const Hierarchy& hierarchy, WideAreaShape shape, const Outline& call);

  [[nodiscard]] Schedule schedule(int self) const;

 private:
  template <class Part>
  [[nodiscard]] Schedule in_segments(const Part& part) const;

  [[nodiscard]] Schedule in_whole_messages(int self) const;
  [[nodiscard]] Schedule spread_down(const Outline& segment, int self) const;
  [[nodiscard]] Schedule allreduce(const Outline& segment, int self) const;
  [[nodiscard]] Schedule allreduce_among_heads(const Outline& segment, int member) const;
  [[nodiscard]] Schedule scatter(int self) const;
  [[nodiscard]] Schedule allgather(int self) const;

  /// Where `rank` is in `heads_`, or `none`.
  [[nodiscard]] int member_of(int rank) const;

  WideAreaShape shape_;
  std::vector<int> site_of_;
  Outline call_;
  RankForest forest_;
  std::vector<int> heads_;  // in the order in which they exchange
};

}  // namespace cartwright::detail
