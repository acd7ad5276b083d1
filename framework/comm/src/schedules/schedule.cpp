#include "schedules/schedule.hpp"

#include <cartwright/naming.hpp>

namespace cartwright::detail {

std::size_t Message::bytes() const {
  std::size_t total = 0;
  for (const Slice& block : blocks) total += block.bytes;
  return total;
}

Slice Schedule::reserve(std::size_t bytes) {
  const Slice slice{Slice::scratch, scratch_bytes, bytes};
  scratch_bytes += bytes;
  return slice;
}

void Schedule::drop_empty_messages() {
  const auto is_empty = [](const Message& message) { return message.bytes() == 0; };
  for (Round& round : rounds) {
    std::erase_if(round.sends, is_empty);
    std::erase_if(round.receives, is_empty);
  }
}

ScheduleSummary Schedule::summary() const {
  ScheduleSummary summary{.algorithm = algorithm};
  for (const Round& round : rounds) {
    if (!round.sends.empty() || !round.receives.empty()) ++summary.rounds;
    for (const Message& message : round.sends) {
      ++summary.messages;
      summary.blocks += message.blocks.size();
      summary.bytes += message.bytes();
    }
  }
  return summary;
}

void append_reduction(Schedule& schedule, const Pattern& pattern) {
  if (!pattern.reduced) return;
  std::vector<LocalStep>& steps = schedule.rounds.emplace_back().steps;
  std::optional<Slice> so_far;
  for (const auto& [peer, slice] : pattern.received) {
    if (peer == no_rank) continue;
    if (so_far) steps.push_back({LocalStep::Kind::combine, slice, *so_far});
    so_far = slice;
  }
  if (!so_far && pattern.has_identity) {
    so_far = schedule.reserve(pattern.reduced->bytes);
    steps.push_back({LocalStep::Kind::identity, *so_far, {}});
  }
  if (so_far) steps.push_back({LocalStep::Kind::copy, *pattern.reduced, *so_far});
}

}  // namespace cartwright::detail
