#pragma once

// Which records share a message, and what that saves. It needs no MPI.

#include "network/network.hpp"
#include "sparse/mail.hpp"

namespace cartwright::detail {

/// A message of records that lie side by side.
struct Bundle {
  int peer;
  std::span<const Record> records;

  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {records.front().bytes.data(), std::to_address(records.back().bytes.end())};
  }
};

/// The ranks of a node, in the order of their locations.
std::span<const int> ranks_on(const Machine& machine, int node);

/// One for each other node. It goes to the destination if there is only one, and otherwise to the
/// rank whose `turn` it is, counting round that node's ranks.
std::vector<Bundle> bundles_by_node(const Machine& machine, const Outbox& outbox, int turn);

/// The seconds of work that those bundles save over a message for each record; less than 0 if
/// passing the records on costs more.
double gain_from(const Network& network, std::span<const Bundle> bundles);

}  // namespace cartwright::detail
