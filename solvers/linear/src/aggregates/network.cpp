#include "network.hpp"

#include "pairing.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright::detail {
namespace {

/// Where a new node lies.
struct Entry {
  NodeId id;
  const NewNodes::Node* node;
  const NewNodes::Link* links;
};

template <class Visit>
void for_each_entry(const NewNodes& list, const Visit& visit) {
  const NewNodes::Link* links = list.links.data();
  for (const NewNodes::Node& node : list.nodes) {
    visit(Entry{node.id, &node, links});
    links += node.link_count;
  }
}

/// This rank's nodes, in order. They lie in `made` or in `arrived`.
std::vector<Entry> deliver(const GroupBlocks& blocks, const std::vector<NewNodes>& made,
                           NewNodes& arrived) {
  const Communicator comm = blocks.grid().comm().unchecked();
  const int rank = comm.rank();
  std::vector<Entry> own;
  std::vector<int> holders;
  std::vector<std::size_t> counts;
  NewNodes leaving;
  NodeId block = no_node;
  int holder = rank;
  for (const NewNodes& list : made) {
    for_each_entry(list, [&](const Entry& entry) {
      if (blocks.block_of(entry.id) != block) {
        block = blocks.block_of(entry.id);
        holder = blocks.holder_of(entry.id);
      }
      if (holder == rank) return own.push_back(entry);
      holders.push_back(holder);
      counts.push_back(entry.node->link_count);
      leaving.nodes.push_back(*entry.node);
      leaving.links.insert(leaving.links.end(), entry.links, entry.links + counts.back());
    });
  }
  comm.alltoall_crs(holders, leaving.nodes, arrived.nodes);
  comm.alltoallv_crs(holders, leaving.links, counts, arrived.links);
  for_each_entry(arrived, [&](const Entry& entry) { own.push_back(entry); });
  if (!std::ranges::is_sorted(own, {}, &Entry::id)) std::ranges::sort(own, {}, &Entry::id);
  return own;
}

/// Sets all members of `network` that come before the routes.
Routes assemble(NodeNetwork& network, std::vector<NewNodes> made) {
  NewNodes arrived;
  const std::vector<Entry> entries = deliver(network.blocks, made, arrived);
  network.starts = {0};
  for (const Entry& entry : entries) {
    network.ids.push_back(entry.id);
    network.sinks.push_back(entry.node->sink);
    network.starts.push_back(network.starts.back() + entry.node->link_count);
  }
  std::vector<NodeId> linked;
  linked.reserve(network.starts.back());
  network.conductances.reserve(network.starts.back());
  for (const Entry& entry : entries) {
    for (const auto& [to, conductance] : std::span(entry.links, entry.node->link_count)) {
      linked.push_back(to);
      network.conductances.push_back(conductance);
    }
  }
  made.clear();
  return {network.blocks, network.ids, linked, network.targets};
}

}  // namespace

void NewNodes::add_link(NodeId to, double conductance) {
  // Two links to one node are right too, and keep a node with thousands from taking long.
  constexpr std::size_t most_compared = 64;
  Node& node = nodes.back();
  if (to == node.id || conductance == 0) return;
  if (to == no_node) {
    node.sink += conductance;
    return;
  }
  for (Link& link : std::span(links).last(std::min(node.link_count, most_compared))) {
    if (link.to != to) continue;
    link.conductance += conductance;
    return;
  }
  links.push_back({to, conductance});
  ++node.link_count;
}

NodeNetwork::NodeNetwork(const GroupBlocks& in, std::vector<NewNodes> made)
    : blocks(in), neighbors(assemble(*this, std::move(made))) {}

double NodeNetwork::diagonal(std::size_t node) const {
  return std::accumulate(conductances.data() + starts[node], conductances.data() + starts[node + 1],
                         sinks[node]);
}

std::vector<NodeId> NodeNetwork::find_groups(double most_misfit) const {
  std::vector<int> firsts;
  for (int node = 0; node < std::ssize(ids); ++node) {
    if (node == 0 || blocks.block_of(ids[node]) != blocks.block_of(ids[node - 1]))
      firsts.push_back(node);
  }
  const Box all = first_items(firsts.size());
  firsts.push_back(static_cast<int>(ids.size()));
  std::vector<NodeId> groups(ids.size());
  const auto pair_blocks = [&](const Box& slab, int /*thread*/) {
    Pairing pairing(most_misfit);
    for (int block = slab.begin.x; block < slab.end.x && !slab.empty(); ++block) {
      const int first = firsts[block];
      const int end = firsts[block + 1];
      pairing.clear();
      for (int node = first; node < end; ++node) {
        pairing.add_node(sinks[node], diagonal(node));
        for (std::size_t i = starts[node]; i < starts[node + 1]; ++i) {
          if (targets[i] >= first && targets[i] < end)
            pairing.add_link(targets[i] - first, conductances[i]);
        }
      }
      pairing.join();
      for (int node = first; node < end; ++node) {
        const int group = pairing.group_of(node - first);
        groups[node] = group < 0 ? no_node : ids[first + group];
      }
    }
  };
  on_slabs("cartwright::linear::pair", all, threads_for(first_items(ids.size())), pair_blocks);
  return groups;
}

Members::Members(const std::vector<NodeId>& ids, const std::vector<NodeId>& groups) {
  std::vector<std::pair<NodeId, int>> sorted;
  for (int node = 0; node < std::ssize(ids); ++node) {
    if (groups[node] != no_node) sorted.emplace_back(groups[node], node);
  }
  std::ranges::sort(sorted);
  for (const auto& [group, node] : sorted) {
    if (group == ids[node]) starts.push_back(static_cast<int>(nodes.size()));
    nodes.push_back(node);
  }
  starts.push_back(static_cast<int>(nodes.size()));
}

std::vector<NewNodes> contract(const NodeNetwork& network, std::vector<NodeId> groups,
                               const Members& members) {
  network.neighbors.fetch(groups);
  const Box all = first_items(members.starts.size() - 1);
  std::vector<NewNodes> made(threads_for(all));
  const auto sum_groups = [&](const Box& slab, int thread) {
    NewNodes& own = made[thread];
    for (int group = slab.begin.x; group < slab.end.x; ++group) {
      own.add_node(groups[members.nodes[members.starts[group]]]);
      for (int member = members.starts[group]; member < members.starts[group + 1]; ++member) {
        const int node = members.nodes[member];
        own.add_link(no_node, network.sinks[node]);
        for (std::size_t i = network.starts[node]; i < network.starts[node + 1]; ++i)
          own.add_link(groups[network.targets[i]], network.conductances[i]);
      }
    }
  };
  on_slabs("cartwright::linear::contract", all, static_cast<int>(made.size()), sum_groups);
  return made;
}

}  // namespace cartwright::detail
