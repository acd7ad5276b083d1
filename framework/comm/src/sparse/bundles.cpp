#include "sparse/bundles.hpp"

#include <algorithm>

namespace cartwright::detail {

std::span<const int> ranks_on(const Machine& machine, int node) {
  return std::ranges::equal_range(machine.ranks_by_location(), node, {},
                                  [&](int rank) { return machine.location(rank).node; });
}

std::vector<Bundle> bundles_by_node(const Machine& machine, const Outbox& outbox, int turn) {
  const auto node_of = [&](const Record& record) {
    return machine.location(record.destination).node;
  };
  std::vector<Bundle> bundles;
  for (std::span<const Record> rest = outbox.records(); !rest.empty();) {
    const int node = node_of(rest.front());
    const std::span<const Record> run = std::ranges::equal_range(rest, node, {}, node_of);
    rest = rest.subspan(run.size());
    if (node == machine.location(run.front().source).node) continue;
    const std::span<const int> ranks = ranks_on(machine, node);
    bundles.push_back(
        {run.size() == 1 ? run.front().destination : ranks[turn % ranks.size()], run});
  }
  return bundles;
}

double gain_from(const Network& network, std::span<const Bundle> bundles) {
  const auto message_cost = [&](Level level) {
    const PLogP::Sample empty = network.level(level).at(0);
    return std::max(empty.send_overhead + empty.receive_overhead, empty.gap);
  };
  const Machine& machine = network.machine();
  const PLogP& on_node = network.level(Level::node);
  double gain = -on_node.latency;
  for (const Bundle& bundle : bundles) {
    if (bundle.records.size() == 1) continue;
    const auto records = static_cast<double>(bundle.records.size());
    const Level level = level_between(machine.location(bundle.records.front().source),
                                      machine.location(bundle.peer));
    // A record that is passed on is copied twice more.
    gain += (records - 1) * message_cost(level) - records * message_cost(Level::node) -
            2 * static_cast<double>(bundle.bytes().size()) * on_node.seconds_per_byte();
  }
  return gain;
}

}  // namespace cartwright::detail
