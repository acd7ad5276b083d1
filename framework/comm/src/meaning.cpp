#include "meaning.hpp"

#include <cartwright/text.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace cartwright::detail {
namespace {

constexpr std::array<Signature, 17> signatures{{
    {"barrier", Flow::everywhere, Blocks::one, Blocks::equal},
    {"bcast", Flow::from_root, Blocks::one, Blocks::one},
    {"reduce", Flow::to_root, Blocks::one, Blocks::reduced},
    {"allreduce", Flow::everywhere, Blocks::one, Blocks::reduced},
    {"scan", Flow::to_later_ranks, Blocks::one, Blocks::reduced},
    {"exscan", Flow::to_later_ranks, Blocks::one, Blocks::reduced},
    {"reduce_scatter", Flow::everywhere, Blocks::equal, Blocks::reduced},
    {"reduce_scatterv", Flow::everywhere, Blocks::counted, Blocks::reduced},
    {"gather", Flow::to_root, Blocks::one, Blocks::equal},
    {"gatherv", Flow::to_root, Blocks::one, Blocks::counted},
    {"scatter", Flow::from_root, Blocks::equal, Blocks::one},
    {"scatterv", Flow::from_root, Blocks::counted, Blocks::one},
    {"allgather", Flow::everywhere, Blocks::one, Blocks::equal},
    {"allgatherv", Flow::everywhere, Blocks::one, Blocks::counted},
    {"alltoall", Flow::everywhere, Blocks::equal, Blocks::equal},
    {"alltoallv", Flow::everywhere, Blocks::counted, Blocks::counted},
    {"alltoallw", Flow::everywhere, Blocks::listed, Blocks::listed},
}};
static_assert(signatures.size() == static_cast<std::size_t>(Collective::alltoallw) + 1);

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
    const std::vector<std::int64_t>& counts = side.counts->counts();
    const std::size_t placed = side.counts->displacements().size();
    if (counts.size() != side.peers || (placed != 0 && placed != side.peers)) {
      refuse("got {} {} {}; it needs one for each of the {} {}",
             counts.size() != side.peers ? counts.size() : placed, side.name,
             counts.size() != side.peers ? "counts" : "displacements", side.peers, side.peers_name);
    }
    const auto room = static_cast<std::int64_t>(side.data.count);
    std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
    std::int64_t next = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::int64_t first = placed != 0 ? side.counts->displacements()[i] : next;
      if (counts[i] < 0 || first < 0 || (counts[i] > 0 && counts[i] > room - first)) {
        refuse("block {}, of {} elements from {} on, does not fit the {} buffer, which has {}", i,
               counts[i], first, side.name, room);
      }
      next = first + counts[i];
      if (placed != 0 && counts[i] > 0) ranges.emplace_back(first, next);
    }
    if (&side.data != &call_.receive) return;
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

template <class Predicate>
void keep_peers(std::vector<Pattern::Block>& blocks, Predicate keeps) {
  std::erase_if(blocks, [&](const Pattern::Block& block) { return !keeps(block.peer); });
}

void keep_flow(Pattern& pattern, Collective collective, int root) {
  const auto is_root = [&](int peer) { return peer == root; };
  switch (signature_of(collective).flow) {
    case Flow::everywhere:
      return;
    case Flow::to_root:
      return keep_peers(pattern.sent, is_root);
    case Flow::to_later_ranks: {
      const int gap = collective == Collective::exscan ? 1 : 0;
      keep_peers(pattern.sent, [&](int peer) { return peer >= pattern.self + gap; });
      return keep_peers(pattern.received, [&](int peer) { return peer <= pattern.self - gap; });
    }
    case Flow::from_root:
      pattern.joined = true;
      keep_peers(pattern.received, is_root);
      if (!pattern.received.empty()) pattern.received.resize(1);
      if (collective != Collective::bcast) return;
      std::ranges::sort(pattern.sent, {}, &Pattern::Block::peer);
      pattern.sent.erase(std::ranges::unique(pattern.sent, {}, &Pattern::Block::peer).begin(),
                         pattern.sent.end());
      keep_peers(pattern.sent, [&](int peer) { return peer != pattern.self; });
  }
}

void receive_for_reduction(Pattern& pattern, std::size_t bytes, bool has_identity) {
  pattern.reduced = Slice{output_buffer, 0, bytes};
  pattern.has_identity = has_identity;
  for (auto& [peer, slice] : pattern.received) {
    if (peer == no_rank) continue;
    slice = {Slice::scratch, pattern.scratch_bytes, slice.bytes};
    pattern.scratch_bytes += slice.bytes;
  }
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

const Signature& signature_of(Collective collective) {
  return signatures[static_cast<std::size_t>(collective)];
}

Collective collective_named(std::string_view name) {
  std::array<std::string_view, signatures.size()> names;
  std::ranges::transform(signatures, names.begin(), &Signature::name);
  const auto* found = std::ranges::find(names, lowercase(trim(name)));
  if (found == names.end()) {
    throw InputError(fmt::format("there is no collective '{}'; the collectives are {}", name,
                                 fmt::join(names, ", ")));
  }
  return static_cast<Collective>(found - names.begin());
}

Role role_in(const CommState& comm, const Call& call) { return Examiner(comm, call).role(); }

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

Outline outline_of(const CallDescription& call, int ranks) {
  const Collective collective = collective_named(call.collective);
  const Signature& signature = signature_of(collective);
  if (call.root < 0 || call.root >= ranks) {
    throw InputError(fmt::format("{}: there is no root {}: the ranks are 0 to {}", signature.name,
                                 call.root, ranks - 1));
  }
  const std::size_t most_bytes = (std::size_t{1} << 61U) / ranks;
  if (call.bytes > most_bytes) {
    throw InputError(fmt::format("{}: a block of {} bytes is too long; the limit is {}",
                                 signature.name, call.bytes, most_bytes));
  }
  return {.collective = collective,
          .ranks = ranks,
          .bytes = call.bytes,
          .root = signature.has_root() ? call.root : 0,
          .ordered = !call.commutative && signature.received == Blocks::reduced};
}

Pattern pattern_of(const Outline& call, int self) {
  const Signature& signature = signature_of(call.collective);
  const bool is_root = self == call.root;
  const bool meets_all = is_root || !signature.has_root();
  const auto blocks = [&](Blocks kind, int buffer) {
    std::vector<Pattern::Block> list;
    for (int peer = meets_all ? 0 : call.root; peer < (meets_all ? call.ranks : call.root + 1);
         ++peer)
      list.push_back({peer, call.block(buffer, kind == Blocks::equal ? peer : 0)});
    return list;
  };
  const bool receives =
      is_root ? call.collective != Collective::bcast : signature.flow != Flow::to_root;
  Pattern pattern;
  pattern.self = self;
  if (is_root || signature.flow != Flow::from_root)
    pattern.sent = blocks(signature.sent, input_buffer);
  if (receives) pattern.received = blocks(signature.received, output_buffer);
  keep_flow(pattern, call.collective, call.root);
  if (signature.received == Blocks::reduced && receives)
    receive_for_reduction(pattern, call.bytes, call.has_identity);
  return pattern;
}

}  // namespace cartwright::detail
