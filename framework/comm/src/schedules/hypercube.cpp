#include "schedules/hypercube.hpp"

#include "schedules/compose.hpp"
#include "schedules/mesh.hpp"

#include <array>
#include <bit>

namespace cartwright::detail {
namespace {

bool is_power_of_two(int ranks) { return std::has_single_bit(static_cast<unsigned>(ranks)); }

/// What the ranks from `first` on need changes hands.
struct Handover {
  int peer;
  bool gives;
  int first;
  int count;
};

std::vector<Handover> handovers(int ranks, int root, int self) {
  std::vector<Handover> mine;
  for (int low = 0, high = ranks, holder = root; high - low > 1;) {
    const int half = (high - low + 1) / 2;
    const int middle = low + half;
    const bool upward = holder < middle;
    const int taker = upward ? std::min(holder + half, high - 1) : holder - half;
    if (self == holder || self == taker) {
      mine.push_back({holder + taker - self, self == holder, upward ? middle : low,
                      upward ? high - middle : half});
    }
    if ((self >= middle) == upward) holder = taker;
    (self < middle ? high : low) = middle;
  }
  return mine;
}

void append_handover(Schedule& schedule, const Handover& handover, const Slice& slice) {
  Round& round = schedule.rounds.emplace_back();
  (handover.gives ? round.sends : round.receives).push_back({handover.peer, {slice}});
}

std::vector<Slice> cyclic_range(const Pieces& pieces, int first, int count) {
  const int straight = std::min(count, pieces.count() - first);
  std::vector slices{pieces.slice(output_buffer, first, straight)};
  if (straight < count) slices.push_back(pieces.slice(output_buffer, 0, count - straight));
  return slices;
}

}  // namespace

Schedule binomial_spread(const Outline& call, int self) {
  Schedule schedule;
  for (const Handover& handover : handovers(call.ranks, call.root, self))
    append_handover(schedule, handover, call.block(output_buffer));
  return schedule;
}

Schedule binomial_scatter(const Outline& call, int self) {
  Schedule schedule;
  Slice held = call.block(input_buffer, 0, call.ranks);
  int first_held = 0;
  const auto blocks = [&](int first, int count) {
    return held.part((first - first_held) * call.bytes, count * call.bytes);
  };
  for (const Handover& handover : handovers(call.ranks, call.root, self)) {
    if (!handover.gives) {
      first_held = handover.first;
      held = handover.count == 1 ? call.block(output_buffer)
                                 : schedule.reserve(handover.count * call.bytes);
    }
    append_handover(schedule, handover, blocks(handover.first, handover.count));
  }
  if (held.buffer != output_buffer)
    append_copy(schedule, call.block(output_buffer), blocks(self, 1));
  return schedule;
}

Schedule binomial_deal(const Pieces& pieces, int root, int self) {
  Schedule schedule;
  for (const Handover& handover : handovers(pieces.count(), root, self))
    append_handover(schedule, handover,
                    pieces.slice(output_buffer, handover.first, handover.count));
  return schedule;
}

Schedule doubling_spread(const Pieces& pieces, int self, bool ordered) {
  const int ranks = pieces.count();
  if (is_power_of_two(ranks)) return spread_from_all(hypercube_of(ranks), pieces, self, ordered);
  if (ordered) return spread_from_all(ring_of(ranks), pieces, self, ordered);
  Schedule schedule;
  for (int held = 1; held < ranks; held *= 2) {
    const int count = std::min(held, ranks - held);
    const int source = wrapped(self + held, ranks);
    schedule.rounds.push_back(
        {.sends = {{wrapped(self - held, ranks), cyclic_range(pieces, self, count)}},
         .receives = {{source, cyclic_range(pieces, source, count)}}});
  }
  return schedule;
}

Schedule nearest_last_spread(const Pieces& pieces, int self, bool ordered) {
  const int ranks = pieces.count();
  if (!is_power_of_two(ranks)) return doubling_spread(pieces, self, ordered);
  std::vector<int> mirrored(ranks);  // each rank's bits, backwards
  for (int rank = 1; rank < ranks; ++rank)
    mirrored[rank] = (mirrored[rank / 2] + rank % 2 * ranks) / 2;
  Schedule schedule;
  append(schedule, doubling_spread(pieces, mirrored[self], /*ordered=*/false), {.ranks = mirrored});
  return schedule;
}

// The first ranks go in pairs, so that a power of two is left. Both ends of an exchange put the
// lower rank on the left, and so get the same bits.
Schedule doubling_allreduce(const Outline& call, int self) {
  const auto members = static_cast<int>(std::bit_floor(static_cast<unsigned>(call.ranks)));
  const int pairs = call.ranks - members;
  const bool is_paired = self < 2 * pairs;
  const Slice sum = call.block(output_buffer);
  Schedule schedule;
  if (is_paired && self % 2 == 0) {
    schedule.rounds.push_back({.sends = {{self + 1, {call.block(input_buffer)}}}});
    schedule.rounds.push_back({.receives = {{self + 1, {sum}}}});
    return schedule;
  }
  append_copy(schedule, sum, call.block(input_buffer));
  const Slice arrived = schedule.reserve(call.bytes);
  const auto take_from = [&](int peer) -> Round& {
    Round& round = schedule.rounds.emplace_back(Round{.receives = {{peer, {arrived}}}});
    absorb(round.then, sum, arrived, peer < self);
    return round;
  };
  if (is_paired) take_from(self - 1);
  for (int bit = 1; bit < members; bit *= 2) {
    const int member = (is_paired ? self / 2 : self - pairs) ^ bit;
    const int peer = member < pairs ? 2 * member + 1 : member + pairs;
    take_from(peer).sends.push_back({peer, {sum}});
  }
  if (is_paired) schedule.rounds.push_back({.sends = {{self - 1, {sum}}}});
  return schedule;
}

// A block makes one hop for each bit of the distance that it has to go.
Schedule doubling_alltoall(const Outline& call, int self) {
  const int ranks = call.ranks;
  if (is_power_of_two(ranks)) return alltoall_on(hypercube_of(ranks), call, self);
  Schedule schedule;
  append_copy(schedule, call.block(output_buffer, self), call.block(input_buffer, self));
  const std::array stops{schedule.reserve(ranks * call.bytes),
                         schedule.reserve(ranks * call.bytes)};
  const auto place = [&](int distance, int gone) {
    if (gone == 0) return call.block(input_buffer, wrapped(self + distance, ranks));
    if (gone == distance) return call.block(output_buffer, wrapped(self - distance, ranks));
    return stops[std::popcount(static_cast<unsigned>(gone)) % 2].part(distance * call.bytes,
                                                                      call.bytes);
  };
  for (int hop = 1; hop < ranks; hop *= 2) {
    Round round{.sends = {{wrapped(self + hop, ranks), {}}},
                .receives = {{wrapped(self - hop, ranks), {}}}};
    for (int distance = hop; distance < ranks; ++distance) {
      if ((distance & hop) == 0) continue;
      round.sends[0].blocks.push_back(place(distance, distance % hop));
      round.receives[0].blocks.push_back(place(distance, distance % (2 * hop)));
    }
    schedule.rounds.push_back(std::move(round));
  }
  return schedule;
}

}  // namespace cartwright::detail
