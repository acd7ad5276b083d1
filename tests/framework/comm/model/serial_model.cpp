#include "framework/comm/model/serial_model.hpp"

#include <algorithm>
#include <limits>

namespace cartwright::testing {
namespace {

using enum Edges;
using enum Length;
constexpr Sends one = Sends::one_block;
constexpr Sends each = Sends::block_per_slot;
constexpr Receives apart = Receives::block_per_slot;
constexpr Receives first = Receives::first_block;
constexpr Receives joined = Receives::joined_blocks;
constexpr Receives folded = Receives::reduction;

Word hash(std::uint64_t state, std::initializer_list<std::int64_t> keys) {
  for (const std::int64_t key : keys) {
    state = (state + key + 2) * 0x9E3779B97F4A7C15U;
    state ^= state >> 29U;
  }
  return static_cast<Word>(state >> 16U);
}

Word apply(Operator op, Word a, Word b) {
  if (op == Operator::sum) return a + b;
  if (op == Operator::min) return std::min(a, b);
  return op == Operator::commutative_function ? commutative_function(a, b) : ordered_function(a, b);
}

}  // namespace

// clang-format off
const std::array<Collective, 17> all_collectives{{
    {Name::barrier,         "barrier",         all,               zero,          one,  apart},
    {Name::bcast,           "bcast",           from_root,         fixed,         one,  first},
    {Name::gather,          "gather",          to_root,           fixed,         one,  apart},
    {Name::gatherv,         "gatherv",         to_root,           sender,        one,  apart},
    {Name::scatter,         "scatter",         from_root,         fixed,         each, joined},
    {Name::scatterv,        "scatterv",        from_root,         edge,          each, joined},
    {Name::allgather,       "allgather",       all,               senders_group, one,  apart},
    {Name::allgatherv,      "allgatherv",      all,               sender,        one,  apart},
    {Name::alltoall,        "alltoall",        all,               senders_group, each, apart},
    {Name::alltoallv,       "alltoallv",       all,               edge,          each, apart},
    {Name::alltoallw,       "alltoallw",       all,               edge,          each, apart},
    {Name::reduce,          "reduce",          to_root,           fixed,         one,  folded},
    {Name::allreduce,       "allreduce",       all,               fixed,         one,  folded},
    {Name::scan,            "scan",            to_same_or_higher, fixed,         one,  folded},
    {Name::exscan,          "exscan",          to_higher,         fixed,         one,  folded},
    {Name::reduce_scatter,  "reduce_scatter",  all,               fixed,         each, folded},
    {Name::reduce_scatterv, "reduce_scatterv", all,               receiver,      each, folded},
}};
// clang-format on

const Collective& collective_named(Name name) {
  return *std::ranges::find(all_collectives, name, &Collective::name);
}

// Multiplies the odd numbers 2a + 1 and 2b + 1, so no operand is ever lost.
Word commutative_function(Word a, Word b) { return a + b + 2 * a * b; }

// Composes maps x -> mx + c, with an odd m in the upper half of a word and c in the lower.
Word ordered_function(Word a, Word b) {
  const auto factor = [](Word map) { return map >> 16U | 1U; };
  return (factor(a) * factor(b)) << 16U | ((factor(b) * a + b) & 0xFFFFU);
}

bool SerialModel::carries(int from, int to) const {
  if (from == no_rank || to == no_rank) return false;
  switch (scenario_.collective.edges) {
    case from_root:
      return from == scenario_.root;
    case to_root:
      return to == scenario_.root;
    case to_same_or_higher:
      return from <= to;
    case to_higher:
      return from < to;
    default:
      return true;
  }
}

std::int64_t SerialModel::length(int from, int sending_slot, int to) const {
  const auto unequal = [&](int a, int b) {
    const int choices[] = {0, 1, scenario_.block, scenario_.block + 1};
    return choices[hash(scenario_.seed, {a, b}) % 4];
  };
  switch (scenario_.collective.length) {
    case zero:
      return 0;
    case senders_group:
      return scenario_.block + (!wiring_.sides.empty() && wiring_.sides[from] ? 1 : 0);
    case sender:
      return unequal(from, 0);
    case receiver:
      return unequal(to, 0);
    case edge:
      return unequal(from, sending_slot);
    default:
      return scenario_.block;
  }
}

Layout SerialModel::laid_out(std::vector<std::int64_t> counts, bool may_displace) const {
  const bool displaced = may_displace && scenario_.displaced && !scenario_.collective.is_regular();
  const std::size_t blocks = counts.size();
  Layout layout{.counts = std::move(counts), .displacements = std::vector<std::int64_t>(blocks)};
  for (std::size_t n = 0; n < blocks; ++n) {
    const std::size_t slot = displaced ? blocks - 1 - n : n;
    layout.displacements[slot] = layout.words + (displaced ? 2 : 0);
    layout.words = layout.displacements[slot] + layout.counts[slot];
  }
  return layout;
}

Layout SerialModel::send_layout(int member) const {
  const Collective& collective = scenario_.collective;
  const std::vector<int>& destinations = wiring_.members[member].destinations;
  std::vector<std::int64_t> counts;
  if (collective.sends == one) {
    counts.push_back(length(member, 0, no_rank));
  } else {
    for (int slot = 0; slot < std::ssize(destinations); ++slot) {
      counts.push_back(length(member, slot, destinations[slot]));
    }
  }
  Layout layout = laid_out(counts, collective.sends == each);
  if (collective.edges == from_root) layout.is_used = member == scenario_.root;
  if (collective.edges == to_root)
    layout.is_used = std::ranges::count(destinations, scenario_.root) > 0;
  return layout;
}

Layout SerialModel::receive_layout(int member) const {
  const Collective& collective = scenario_.collective;
  const std::vector<int>& sources = wiring_.members[member].sources;
  std::vector<std::int64_t> counts;
  std::int64_t total = 0;
  for (int slot = 0; slot < std::ssize(sources); ++slot) {
    const int from = sources[slot];
    counts.push_back(
        length(from, from == no_rank ? slot : wiring_.sending_slot(member, slot), member));
    if (carries(from, member)) total += counts.back();
  }
  const bool is_used = collective.edges == from_root
                           ? std::ranges::count(sources, scenario_.root) > 0
                           : collective.edges != to_root || member == scenario_.root;
  if (collective.receives == joined) {
    counts = {is_used ? total : scenario_.block};
  } else if (collective.receives != apart) {
    counts = {length(no_rank, 0, member)};
  }
  Layout layout = laid_out(counts, collective.receives == apart);
  layout.is_used = is_used;
  return layout;
}

Words SerialModel::block(int from, int sending_slot, int run) const {
  const bool is_one = scenario_.collective.sends == one;
  const int slot = is_one ? 0 : sending_slot;
  Words words(length(from, slot, is_one ? no_rank : wiring_.members[from].destinations[slot]));
  for (int i = 0; i < std::ssize(words); ++i) words[i] = hash(scenario_.seed, {run, from, slot, i});
  return words;
}

Words SerialModel::sent(int member, int run) const {
  const Layout layout = send_layout(member);
  Words words(layout.words, ~untouched);
  for (int slot = 0; slot < std::ssize(layout.counts); ++slot) {
    std::ranges::copy(block(member, slot, run), words.begin() + layout.displacements[slot]);
  }
  return words;
}

Words SerialModel::reduced(const std::vector<Words>& blocks, Words before) const {
  if (blocks.empty()) {
    if (scenario_.op == Operator::sum) std::ranges::fill(before, 0);
    if (scenario_.op == Operator::min) std::ranges::fill(before, std::numeric_limits<Word>::max());
    return before;
  }
  Words result = blocks.front();
  for (std::size_t n = 1; n < blocks.size(); ++n) {
    std::ranges::transform(result, blocks[n], result.begin(),
                           [&](Word a, Word b) { return apply(scenario_.op, a, b); });
  }
  return result;
}

Words SerialModel::received(int member, int run, Words before) const {
  const Layout layout = receive_layout(member);
  if (!layout.is_used) return before;
  const Receives receives = scenario_.collective.receives;
  const std::vector<int>& sources = wiring_.members[member].sources;
  std::vector<Words> blocks;
  for (int slot = 0; slot < std::ssize(sources); ++slot) {
    if (!carries(sources[slot], member)) continue;
    blocks.push_back(block(sources[slot], wiring_.sending_slot(member, slot), run));
    if (receives == apart)
      std::ranges::copy(blocks.back(), before.begin() + layout.displacements[slot]);
  }
  if (receives == apart) return before;
  if (receives == first) return blocks.front();
  if (receives == folded) return reduced(blocks, std::move(before));
  Words result;
  for (const Words& words : blocks) result.insert(result.end(), words.begin(), words.end());
  return result;
}

}  // namespace cartwright::testing
