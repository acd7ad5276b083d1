#include "schedules/wide_area.hpp"

#include "schedules/compose.hpp"
#include "schedules/mesh.hpp"

#include <numeric>
#include <ranges>
#include <set>
#include <utility>

namespace cartwright::detail {
namespace {

constexpr int none = RankForest::none;

// MPI libraries send a longer message only when the receiver has answered. That costs a round trip,
// and the answer queues behind all data that goes the other way, which halves an exchange's rate.
constexpr std::size_t longest_packet = 1 << 15;

/// Each rank's piece goes straight to each other, the outermost first.
Schedule spread_at_once(const Pieces& pieces, int self) {
  Round round;
  const auto add = [&](int peer) {
    round.sends.push_back({peer, {pieces.slice(output_buffer, self)}});
    round.receives.push_back({peer, {pieces.slice(output_buffer, peer)}});
  };
  for (int peer = 0; peer < self; ++peer) add(peer);
  for (int peer = pieces.count() - 1; peer > self; --peer) add(peer);
  return {.rounds = {std::move(round)}};
}

/// All ranks combine all blocks, in the same order.
Schedule allreduce_at_once(const Outline& call, int self) {
  Schedule schedule{.rounds = {Round{}}, .scratch_bytes = call.ranks * call.bytes};
  Round& round = schedule.rounds[0];
  const auto place = [&](int rank) { return call.block(Slice::scratch, rank); };
  round.steps.push_back({LocalStep::Kind::copy, place(self), call.block(output_buffer)});
  for (int rank = 0; rank < call.ranks; ++rank) {
    if (rank > 0) round.then.push_back({LocalStep::Kind::combine, place(rank), place(rank - 1)});
    if (rank == self) continue;
    round.sends.push_back({rank, {call.block(output_buffer)}});
    round.receives.push_back({rank, {place(rank)}});
  }
  round.then.push_back({LocalStep::Kind::copy, call.block(output_buffer), place(call.ranks - 1)});
  return schedule;
}

/// A segment of the blocks of these ranks, given that of rank 0.
std::vector<Slice> segments_of(const std::vector<int>& ranks, const Slice& first,
                               std::size_t block_bytes) {
  std::vector<Slice> slices;
  for (const int rank : ranks) {
    const Slice slice = first.part(rank * block_bytes, first.bytes);
    if (!slices.empty() && slice.follows(slices.back())) {
      slices.back().bytes += slice.bytes;
    } else {
      slices.push_back(slice);
    }
  }
  return slices;
}

std::vector<int> sorted(std::vector<int> ranks) {
  std::ranges::sort(ranks);
  return ranks;
}

std::vector<int> all_but(const std::vector<int>& sorted_ranks, int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> rest;
  std::ranges::set_difference(all, sorted_ranks, std::back_inserter(rest));
  return rest;
}

void append_in_packets(std::vector<Message>& packets, const Message& message) {
  packets.push_back({message.peer, {}});
  std::size_t room = longest_packet;
  for (Slice rest : message.blocks) {
    for (; rest.bytes > room; room = longest_packet) {
      if (room > 0) packets.back().blocks.push_back(rest.part(0, room));
      rest = rest.part(room, rest.bytes - room);
      packets.push_back({message.peer, {}});
    }
    packets.back().blocks.push_back(rest);
    room -= rest.bytes;
  }
}

/// If the ranks disagree on the size by whole segments, every message has the length that is
/// expected, and the spare ones would go to the next call. An empty one after the last shows it.
void mark_ends(Schedule& schedule, std::vector<Message> Round::* direction) {
  std::set<int> peers;
  for (Round& round : std::views::reverse(schedule.rounds)) {
    std::vector<Message>& messages = round.*direction;
    std::vector<Message> marks;
    for (const Message& message : std::views::reverse(messages)) {
      if (peers.insert(message.peer).second &&
          2 * message.bytes() > WideAreaShape::shortest_segment)
        marks.push_back({message.peer, {}});
    }
    messages.insert(messages.end(), marks.begin(), marks.end());
  }
}

/// A message with the blocks of some ranks.
struct Delivery {
  int round;
  bool sends;
  int peer;
  std::vector<int> ranks;
};

}  // namespace

WideArea::WideArea(const Hierarchy& hierarchy, WideAreaShape shape, const Outline& call)
    : shape_(std::move(shape)),
      site_of_(hierarchy.site_of),
      call_(call),
      forest_(hierarchy, call.root, shape_.site_tree, shape_.node_degree, shape_.rank_degree,
              call.ordered) {
  for (const int site : shape_.site_ring) heads_.push_back(forest_.heads()[site]);
}

int WideArea::member_of(int rank) const {
  const auto found = std::ranges::find(heads_, rank);
  return found == heads_.end() ? none : static_cast<int>(found - heads_.begin());
}

// The parts address the first segment of each block.
template <class Part>
Schedule WideArea::in_segments(const Part& part) const {
  const std::size_t elements = std::max<std::size_t>(shape_.segment_bytes / call_.element_bytes, 1);
  const std::size_t length = std::min(elements * call_.element_bytes, call_.bytes);
  const Schedule usual = part(call_.with_bytes(length));
  Schedule whole;
  std::vector<Slice> rooms;  // a segment takes over that of one which is done
  for (std::size_t index = 0; index == 0 || index * length < call_.bytes; ++index) {
    const std::size_t offset = index * length;
    const std::size_t rest = call_.bytes - offset;
    if (index <= usual.rounds.size()) rooms.push_back(whole.reserve(usual.scratch_bytes));
    overlay(whole, index, rest >= length ? usual : part(call_.with_bytes(rest)),
            {{input_buffer, offset}, {output_buffer, offset}, rooms[index % rooms.size()]});
  }
  return whole;
}

Schedule WideArea::spread_down(const Outline& segment, int self) const {
  Schedule schedule{.rounds = std::vector<Round>(forest_.height())};
  const int depth = forest_.depth(self);
  if (depth > 0)
    schedule.rounds[depth - 1].receives.push_back(
        {forest_.parent(self), {segment.block(output_buffer)}});
  for (const int child : forest_.children(self))
    schedule.rounds[depth].sends.push_back({child, {segment.block(output_buffer)}});
  return schedule;
}

Schedule WideArea::allreduce_among_heads(const Outline& segment, int member) const {
  Outline call = segment;
  call.ranks = static_cast<int>(heads_.size());
  if (shape_.exchange == SiteExchange::direct) return allreduce_at_once(call, member);
  return allreduce_in_place(
      shape_.exchange == SiteExchange::shares
          ? spread_at_once(Pieces(call), member)
          : spread_from_all(ring_of(call.ranks), Pieces(call), member, call.ordered),
      call, member);
}

Schedule WideArea::allreduce(const Outline& segment, int self) const {
  Schedule schedule = reduce_from(spread_down(segment, self), segment, self, /*in_output=*/true);
  if (const int member = member_of(self); member != none) {
    append(schedule, allreduce_among_heads(segment, member), {.ranks = heads_});
  } else if (!heads_.empty()) {
    schedule.rounds.resize(schedule.rounds.size() +
                           allreduce_among_heads(segment, 0).rounds.size());
  }
  append(schedule, spread_down(segment, self));
  return schedule;
}

Schedule WideArea::scatter(int self) const {
  std::vector<std::vector<int>> subtrees;
  std::size_t held = 1;
  for (const int child : forest_.children(self))
    held += subtrees.emplace_back(forest_.subtree(child)).size();
  const int depth = forest_.depth(self);
  return in_segments([&](const Outline& segment) {
    Schedule schedule{.rounds = std::vector<Round>(depth + 1)};
    Slice blocks = segment.block(input_buffer).part(self * call_.bytes, segment.bytes);
    if (depth > 0) {
      blocks = held == 1 ? segment.block(output_buffer) : schedule.reserve(held * segment.bytes);
      schedule.rounds[depth - 1].receives.push_back({forest_.parent(self), {blocks}});
    }
    Round& round = schedule.rounds[depth];
    Slice share = blocks.part(0, segment.bytes);
    if (share.buffer != output_buffer)
      round.steps.push_back({LocalStep::Kind::copy, segment.block(output_buffer), share});
    for (const std::vector<int>& ranks : subtrees) {
      share = share.part(share.bytes, ranks.size() * segment.bytes);
      round.sends.push_back(
          {ranks[0], depth > 0 ? std::vector{share}
                               : segments_of(ranks, segment.block(input_buffer), call_.bytes)});
    }
    return schedule;
  });
}

// Blocks go up to the heads and between them, and then down to all that lack them.
Schedule WideArea::allgather(int self) const {
  const auto count = static_cast<int>(heads_.size());
  const int exchange_from = 1 + forest_.height();
  const int down_from =
      exchange_from + (shape_.exchange == SiteExchange::ring ? count - 1 : std::min(count, 1));
  std::vector<Delivery> deliveries;
  const auto add_edge = [&](int child, int peer) {
    const std::vector<int> below = sorted(forest_.subtree(child));
    const int depth = forest_.depth(child);
    deliveries.push_back({exchange_from - depth, child == self, peer, below});
    deliveries.push_back({down_from + depth - 1, child != self, peer, all_but(below, call_.ranks)});
  };
  if (forest_.parent(self) != none) add_edge(self, forest_.parent(self));
  for (const int child : forest_.children(self)) add_edge(child, child);

  if (const int member = member_of(self); member != none) {
    const auto head = [&](int shift) { return heads_[wrapped(member + shift, count)]; };
    const auto site = [&](int shift) { return sorted(forest_.subtree(head(shift))); };
    for (int shift = 1; shift < count; ++shift) {
      if (shape_.exchange == SiteExchange::ring) {
        deliveries.push_back({exchange_from + shift - 1, true, head(1), site(1 - shift)});
        deliveries.push_back({exchange_from + shift - 1, false, head(-1), site(-shift)});
      } else {
        deliveries.push_back({exchange_from, true, head(shift), site(0)});
        deliveries.push_back({exchange_from, false, head(-shift), site(-shift)});
      }
    }
  }
  return in_segments([&](const Outline& segment) {
    Schedule schedule;
    append_copy(schedule, segment.block(output_buffer).part(self * call_.bytes, segment.bytes),
                segment.block(input_buffer));
    schedule.rounds.resize(down_from + forest_.height());
    for (const auto& [round, sends, peer, ranks] : deliveries) {
      (sends ? schedule.rounds[round].sends : schedule.rounds[round].receives)
          .push_back({peer, segments_of(ranks, segment.block(output_buffer), call_.bytes)});
    }
    return schedule;
  });
}

Schedule WideArea::in_whole_messages(int self) const {
  switch (call_.collective) {
    case Collective::scatter:
      return scatter(self);
    case Collective::gather:
      return gather_from(scatter(self));
    case Collective::allgather:
      return allgather(self);
    case Collective::allreduce:
      return in_segments([&](const Outline& segment) { return allreduce(segment, self); });
    case Collective::reduce:
      return in_segments([&](const Outline& segment) {
        return reduce_from(spread_down(segment, self), segment, self, self == call_.root);
      });
    default:
      return in_segments([&](const Outline& segment) {
        return bcast_from(spread_down(segment, self), segment, self);
      });
  }
}

Schedule WideArea::schedule(int self) const {
  Schedule schedule = in_whole_messages(self);
  for (Round& round : schedule.rounds) {
    for (std::vector<Message>* messages : {&round.sends, &round.receives}) {
      for (Message& message : std::exchange(*messages, {})) {
        if (site_of_[message.peer] == site_of_[self]) {
          messages->push_back(std::move(message));
        } else {
          append_in_packets(*messages, message);
        }
      }
    }
  }
  mark_ends(schedule, &Round::sends);
  mark_ends(schedule, &Round::receives);
  return schedule;
}

double rough_items(const WideAreaShape& shape, const Outline& call, int sites) {
  const auto bytes = static_cast<double>(call.bytes);
  const double segments =
      bytes / static_cast<double>(std::max<std::size_t>(shape.segment_bytes, 1));
  const double blocks = call.collective == Collective::allgather ? call.ranks : 1;
  const bool is_personal =
      call.collective == Collective::scatter || call.collective == Collective::gather;
  const double crossing = sites == 1 ? 0 : is_personal ? call.ranks / 2.0 : (sites - 1) * blocks;
  return (segments > 1 ? segments * blocks * call.ranks : 0) + crossing * bytes / longest_packet;
}

}  // namespace cartwright::detail
