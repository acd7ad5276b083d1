#include "schedules/signature.hpp"

#include <cartwright/error.hpp>
#include <cartwright/naming.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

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

template <class Predicate>
void keep_peers(std::vector<Pattern::Block>& blocks, Predicate keeps) {
  std::erase_if(blocks, [&](const Pattern::Block& block) { return !keeps(block.peer); });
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
