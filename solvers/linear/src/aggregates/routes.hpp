#pragma once

#include "blocks.hpp"
#include "lists.hpp"

#include <optional>

namespace cartwright::detail {

/// Gives a rank the values of some nodes of a level, whichever ranks hold them. A list of values
/// has those of the rank's own nodes, then a 0 for `no_node`, and then room for the others.
/// Collective.
class Routes {
 public:
  /// `own` is in rising order. `slots` gets the place in such a list of each of `wanted`.
  Routes(const GroupBlocks& blocks, const std::vector<NodeId>& own,
         const std::vector<NodeId>& wanted, std::vector<int>& slots);

  /// The least length of a list. Local.
  [[nodiscard]] std::size_t length() const { return first_foreign_ + foreign_.size(); }

  /// Sets the values of the other ranks' nodes.
  void fetch(const NodeValues& values);
  void fetch(std::vector<NodeId>& on_host) const;

  /// Sends them to their holders. Only one rank may have asked for each.
  void store(const NodeValues& values);

 private:
  void connect(const Communicator& comm, const std::vector<int>& holders,
               const std::vector<int>& askers);

  std::size_t first_foreign_;
  std::vector<int> asked_;  // the own nodes that others want, by rank
  DeviceList<int> asked_on_device_;
  NodeValues lent_;  // their values
  NodeValues foreign_;
  Counts lent_counts_;
  Counts foreign_counts_;
  std::optional<Communicator> graph_;  // unless no rank wants anything of another
  Request fetching_;
  Request storing_;
};

}  // namespace cartwright::detail
