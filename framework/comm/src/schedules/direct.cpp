#include "schedules/direct.hpp"

#include <cartwright/naming.hpp>

#include <algorithm>
#include <map>

namespace cartwright::detail {
namespace {

// Up to this length, packing and unpacking a block takes less time than a message of its own.
constexpr std::size_t longest_shared_block = 8192;

/// The two ends of an edge arrive at the same messages whenever they agree on the sizes.
std::vector<Message> messages_for(const std::vector<Pattern::Block>& blocks, int self,
                                  bool joined) {
  std::vector<Message> messages;
  std::map<int, std::size_t> shared;
  for (const auto& [peer, slice] : blocks) {
    if (peer == no_rank || peer == self) continue;
    std::size_t index = messages.size();
    if (joined || slice.bytes <= longest_shared_block) {
      index = shared.try_emplace(peer, index).first->second;
    }
    if (index == messages.size()) messages.push_back({peer, {}});
    messages[index].blocks.push_back(slice);
  }
  return messages;
}

std::vector<LocalStep> copies_to_self(const Pattern& pattern) {
  std::vector<LocalStep> copies;
  auto next = pattern.received.begin();
  Slice room;
  for (const auto& [peer, slice] : pattern.sent) {
    if (peer != pattern.self) continue;
    if (!pattern.joined || copies.empty()) {
      next = std::ranges::find(next, pattern.received.end(), peer, &Pattern::Block::peer);
      room = next++->slice;
    }
    copies.push_back({LocalStep::Kind::copy, {room.buffer, room.offset, slice.bytes}, slice});
    room.offset += slice.bytes;
  }
  return copies;
}

}  // namespace

Schedule direct_schedule(const Pattern& pattern) {
  Schedule schedule{.algorithm = "direct", .rounds = {}, .scratch_bytes = pattern.scratch_bytes};
  Round& round = schedule.rounds.emplace_back();
  round.sends = messages_for(pattern.sent, pattern.self, pattern.joined);
  round.receives = messages_for(pattern.received, pattern.self, pattern.joined);
  round.steps = copies_to_self(pattern);
  // Each rank begins with the one after it, so that they do not all send to rank 0 at once.
  std::ranges::stable_partition(round.sends,
                                [&](const Message& sent) { return sent.peer > pattern.self; });
  append_reduction(schedule, pattern);
  return schedule;
}

}  // namespace cartwright::detail
