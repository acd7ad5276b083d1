#include "state/meaning.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace cartwright::detail {
namespace {

/// The arguments of a call that are about sending, or those about receiving.
struct Side {
  const char* name;
  const char* peers_name;
  Blocks blocks;
  const DataRef& data;
  const Counts* counts;
  std::size_t listed;
  std::size_t peers;
};

/// Works out one rank's role in a call, and refuses what cannot be.
class Examiner {
 public:
  Examiner(const CommState& comm, const Call& call)
      : comm_(comm), call_(call), signature_(signature_of(call.collective)) {}

  [[nodiscard]] Role role() const {
    if (comm_.links) check_topology();
    Role role;
    if (signature_.has_root()) assign_root(role);
    if (role.sends) role.sent_block = block_bytes(sending());
    if (role.receives) role.received_block = block_bytes(receiving());
    if (role.sends && role.receives) check_sides_agree(role);
    return role;
  }

 private:
  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> why, Arguments&&... arguments) const {
    throw InputError(fmt::format("{} on rank {}: {}", signature_.name, comm_.group->rank,
                                 fmt::format(why, std::forward<Arguments>(arguments)...)));
  }

  [[nodiscard]] Side sending() const {
    return {"send",
            "destinations",
            signature_.sent,
            call_.send,
            call_.send_counts,
            call_.send_list != nullptr ? call_.send_list->size() : 0,
            comm_.links ? comm_.links->peers.destinations.size() : comm_.group->size};
  }

  [[nodiscard]] Side receiving() const {
    return {"receive",
            "sources",
            signature_.received,
            call_.receive,
            call_.receive_counts,
            call_.receive_list != nullptr ? call_.receive_list->size() : 0,
            comm_.links ? comm_.links->peers.sources.size() : comm_.group->size};
  }

  void check_topology() const {
    const bool is_graph = comm_.links->topology == Topology::graph;
    if (signature_.flow == Flow::to_later_ranks) {
      refuse("it has no meaning on a {}; call base().{}",
             is_graph ? "graph" : "bipartite communicator", signature_.name);
    }
    if (is_graph && call_.reduction.kind != nullptr && !call_.reduction.kind->commutative) {
      refuse(
          "a graph takes commutative operators only; if this one is, pass "
          "op::commutative(function), or else call base().{}",
          signature_.name);
    }
  }

  void assign_root(Role& role) const {
    const Root root = call_.root;
    const bool is_bipartite = topology_of(comm_) == Topology::bipartite;
    const bool is_remote = root.group() == Root::Group::remote;
    if (is_bipartite && root.group() == Root::Group::unnamed) {
      refuse(
          "on a bipartite communicator, the root's group passes Root::local({0}) and the other "
          "group Root::remote({0})",
          root.rank());
    }
    if (is_remote && !is_bipartite) {
      refuse("only a bipartite communicator has a remote group; pass the root's rank");
    }
    const auto ranks = is_remote ? std::ssize(comm_.links->peers.sources) : comm_.group->size;
    if (root.rank() < 0 || root.rank() >= ranks) {
      refuse("there is no root {}: the {}ranks are 0 to {}", root.rank(),
             is_remote ? "remote " : "", ranks - 1);
    }
    const bool is_root = !is_remote && root.rank() == comm_.group->rank;
    const bool from_root = signature_.flow == Flow::from_root;
    bool reaches_root = true;
    role.root = root.rank();
    if (is_bipartite) {
      reaches_root = is_remote;
      role.root = is_remote ? comm_.links->peers.sources[root.rank()]
                            : comm_.links->carrier->rank - comm_.group->rank + root.rank();
    } else if (comm_.links) {
      const Neighborhood& peers = comm_.links->sorted_peers;
      reaches_root =
          std::ranges::binary_search(from_root ? peers.sources : peers.destinations, role.root);
    }
    role.sends = from_root ? is_root : reaches_root;
    role.receives = from_root ? reaches_root : is_root;
    if (call_.collective == Collective::bcast && is_root) role.receives = false;
  }

  [[nodiscard]] std::size_t block_bytes(const Side& side) const {
    switch (side.blocks) {
      case Blocks::one:
      case Blocks::reduced:
        return side.data.bytes;
      case Blocks::equal:
        if (side.peers == 0 ? side.data.bytes > 0 : side.data.count % side.peers != 0) {
          refuse("the {} buffer has {} elements, which make no equal blocks for the {} {}",
                 side.name, side.data.count, side.peers, side.peers_name);
        }
        return side.peers == 0 ? 0 : side.data.bytes / side.peers;
      case Blocks::counted:
        check_counts(side);
        return 0;
      case Blocks::listed:
        if (side.listed != side.peers) {
          refuse("got {} {} buffers; it needs one for each of the {} {}", side.listed, side.name,
                 side.peers, side.peers_name);
        }
    }
    return 0;
  }

  void check_counts(const Side& side) const {
    const bool sends = &side.data != &call_.receive;
    if (const auto why = objection_to_counts(*side.counts, side.peers, side.data.count, sends))
      refuse("{}", *why);
    if (sends) return;

    std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
    for (std::size_t i = 0; const std::int64_t first : side.counts->displacements()) {
      if (const std::int64_t count = side.counts->counts()[i++]; count > 0)
        ranges.emplace_back(first, first + count);
    }
    std::ranges::sort(ranges);
    const auto clash =
        std::ranges::adjacent_find(ranges, [](auto a, auto b) { return a.second > b.first; });
    if (clash != ranges.end()) {
      refuse("two blocks would be received into element {}", std::next(clash)->first);
    }
  }

  void check_sides_agree(const Role& role) const {
    const DataRef& send = call_.send;
    const DataRef& receive = call_.receive;
    if (send.bytes > 0 && receive.bytes > 0) {
      if (const std::optional<std::string> clash = type_clash(send, receive)) refuse("{}", *clash);
    }
    if (!signature_.is_regular() || topology_of(comm_) == Topology::bipartite) return;
    if (role.sent_block == role.received_block && !comm_.links) return;
    const std::size_t sent = blocks_in(sending(), role);
    const std::size_t received = blocks_in(receiving(), role);
    if (send.bytes * received == receive.bytes * sent || sent == 0 || received == 0) return;
    refuse("it sends blocks of {} elements, so the receive buffer needs {} and has {}",
           send.count / sent, send.count / sent * received, receive.count);
  }

  [[nodiscard]] std::size_t blocks_in(const Side& side, const Role& role) const {
    if (side.blocks == Blocks::equal) return side.peers;
    if (call_.collective != Collective::scatter || !comm_.links) return 1;
    return std::ranges::count(comm_.links->peers.sources, role.root);
  }

  const CommState& comm_;
  const Call& call_;
  const Signature& signature_;
};

/// A block for each peer, whether it is used or not.
std::vector<Pattern::Block> blocks_for(const std::vector<int>& peers, Blocks blocks,
                                       const DataRef& data, const Counts* counts, int buffer) {
  const std::vector<std::int64_t> displacements =
      blocks == Blocks::counted ? displacements_of(*counts) : std::vector<std::int64_t>{};
  std::vector<Pattern::Block> result;
  result.reserve(peers.size());
  for (std::size_t i = 0; i < peers.size(); ++i) {
    Slice slice{buffer, 0, data.bytes};
    if (blocks == Blocks::equal) {
      slice.bytes /= peers.size();
      slice.offset = i * slice.bytes;
    } else if (blocks == Blocks::counted) {
      slice.bytes = counts->counts()[i] * data.element_bytes;
      slice.offset = slice.bytes == 0 ? 0 : displacements[i] * data.element_bytes;
    }
    result.push_back({peers[i], slice});
  }
  return result;
}

template <class AnyBuffer>
std::vector<Pattern::Block> blocks_for(const std::vector<int>& peers,
                                       const std::vector<AnyBuffer>& list, int buffer) {
  std::vector<Pattern::Block> result;
  result.reserve(peers.size());
  for (std::size_t i = 0; i < peers.size(); ++i) {
    result.push_back({peers[i], {buffer++, 0, list[i].bytes()}});
  }
  return result;
}

/// The direct schedule relies on it; between ranks, the messages tell.
void check_blocks_to_self(const Pattern& pattern, const char* name) {
  const auto sizes_of = [&](const std::vector<Pattern::Block>& blocks) {
    std::vector<std::size_t> sizes;
    for (const auto& [peer, slice] : blocks) {
      if (peer != pattern.self) continue;
      if (sizes.empty() || !pattern.joined) sizes.push_back(0);
      sizes.back() += slice.bytes;
    }
    return sizes;
  };
  const std::vector<std::size_t> sent = sizes_of(pattern.sent);
  const std::vector<std::size_t> received = sizes_of(pattern.received);
  const auto [out, in] = std::ranges::mismatch(sent, received);
  if (out == sent.end()) return;
  throw InputError(
      fmt::format("{0}: a block of rank {1} has room for {2} bytes, but rank {1} "
                  "sends {3} to itself",
                  name, pattern.self, *in, *out));
}

}  // namespace

Role role_in(const CommState& comm, const Call& call) { return Examiner(comm, call).role(); }

std::optional<std::string> objection_to_peer(const CommState& comm, int peer, bool sends) {
  const bool is_remote = topology_of(comm) == Topology::bipartite;
  const auto ranks = is_remote ? std::ssize(comm.links->peers.sources) : comm.group->size;
  if (peer < 0 || peer >= ranks) {
    return fmt::format("the {}ranks are 0 to {}{}", is_remote ? "remote " : "", ranks - 1,
                       is_remote ? "; base() reaches its own group" : "");
  }
  if (topology_of(comm) != Topology::graph) return std::nullopt;
  const auto& [sources, destinations] = comm.links->sorted_peers;
  if (std::ranges::binary_search(sends ? destinations : sources, peer)) return std::nullopt;
  return "that is no such neighbor in this graph; base() reaches all ranks";
}

std::optional<std::string> objection_to_counts(const Counts& counts, std::size_t peers,
                                               std::size_t elements, bool sends) {
  const char* side = sends ? "send" : "receive";
  const std::vector<std::int64_t>& lengths = counts.counts();
  const std::vector<std::int64_t>& places = counts.displacements();
  const bool lacks_counts = lengths.size() != peers;
  if (lacks_counts || (!places.empty() && places.size() != peers)) {
    return fmt::format("got {} {} {}; it needs one for each of the {} {}",
                       (lacks_counts ? lengths : places).size(), side,
                       lacks_counts ? "counts" : "displacements", peers,
                       sends ? "destinations" : "sources");
  }
  const auto room = static_cast<std::int64_t>(elements);
  std::int64_t first = 0;
  for (std::size_t i = 0; i < peers; first += lengths[i++]) {
    if (!places.empty()) first = places[i];
    if (lengths[i] == 0 || (lengths[i] > 0 && first >= 0 && lengths[i] <= room - first)) continue;
    return fmt::format(
        "block {}, of {} elements from {} on, does not fit the {} buffer, which has {}", i,
        lengths[i], first, side, room);
  }
  return std::nullopt;
}

std::optional<std::string> type_clash(const DataRef& send, const DataRef& receive) {
  if (send.element_bytes != receive.element_bytes) {
    return fmt::format(
        "the elements to send have {} bytes and those to receive {}; give both one type",
        send.element_bytes, receive.element_bytes);
  }
  if (send.kind->numbers != receive.kind->numbers && send.kind->numbers != Numbers::unknown &&
      receive.kind->numbers != Numbers::unknown) {
    return "one buffer holds integers and the other reals; give both one type";
  }
  return std::nullopt;
}

std::vector<std::int64_t> displacements_of(const Counts& counts) {
  if (!counts.displacements().empty()) return counts.displacements();
  std::vector<std::int64_t> starts(counts.counts().size());
  std::exclusive_scan(counts.counts().begin(), counts.counts().end(), starts.begin(),
                      std::int64_t{0});
  return starts;
}

Pattern pattern_of(const CommState& comm, const Call& call, const Role& role) {
  const Signature& signature = signature_of(call.collective);
  const auto& [sources, destinations] = peers_of(comm);
  Pattern pattern;
  pattern.self = carrier_of(comm)->rank;
  pattern.one_block_for_all = signature.sent == Blocks::one;
  if (signature.sent == Blocks::listed) {
    pattern.sent = blocks_for(destinations, *call.send_list, 1);
    pattern.received =
        blocks_for(sources, *call.receive_list, 1 + static_cast<int>(destinations.size()));
  } else {
    if (role.sends) {
      pattern.sent = blocks_for(destinations, signature.sent, call.send, call.send_counts, 1);
    }
    if (role.receives) {
      pattern.received =
          blocks_for(sources, signature.received, call.receive, call.receive_counts, 2);
    }
  }
  keep_flow(pattern, call.collective, role.root);
  if (signature.received == Blocks::reduced && role.receives) {
    receive_for_reduction(pattern, call.receive.bytes,
                          call.reduction.kind->fill_with_identity != nullptr);
  }
  check_blocks_to_self(pattern, signature.name);
  return pattern;
}

Outline outline_of(const CommState& comm, const Call& call, const Role& role) {
  Outline outline{call.collective, comm.group->size, role.block_bytes(), std::max(role.root, 0)};
  if (const ReductionKind* kind = call.reduction.kind) {
    outline.element_bytes = kind->element_bytes;
    outline.ordered = !kind->commutative;
    outline.has_identity = kind->fill_with_identity != nullptr;
  }
  return outline;
}

}  // namespace cartwright::detail
