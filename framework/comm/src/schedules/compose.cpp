#include "schedules/compose.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace cartwright::detail {
namespace {

template <class Item>
void move_to_end(std::vector<Item>& to, std::vector<Item>& from) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    std::ranges::move(from, std::back_inserter(to));
  }
}

std::vector<LocalStep> reversed_copies(std::vector<LocalStep> copies) {
  std::ranges::reverse(copies);
  for (LocalStep& copy : copies) std::swap(copy.to, copy.from);
  return copies;
}

}  // namespace

void overlay(Schedule& whole, std::size_t first_round, Schedule part, const Binding& binding) {
  const std::array bases{binding.scratch ? *binding.scratch : whole.reserve(part.scratch_bytes),
                         binding.input_buffer, binding.output_buffer};
  const auto bind = [&](Slice& slice) {
    slice.offset += bases[slice.buffer].offset;
    slice.buffer = bases[slice.buffer].buffer;
  };
  const auto add_messages = [&](std::vector<Message>& to, std::vector<Message>& messages) {
    for (Message& message : messages) {
      if (!binding.ranks.empty()) message.peer = binding.ranks[message.peer];
      std::ranges::for_each(message.blocks, bind);
    }
    move_to_end(to, messages);
  };
  const auto add_steps = [&](std::vector<LocalStep>& to, std::vector<LocalStep>& steps) {
    for (LocalStep& step : steps) {
      bind(step.to);
      bind(step.from);
    }
    move_to_end(to, steps);
  };
  whole.rounds.resize(std::max(whole.rounds.size(), first_round + part.rounds.size()));
  for (Round& round : part.rounds) {
    Round& into = whole.rounds[first_round++];
    add_messages(into.sends, round.sends);
    add_messages(into.receives, round.receives);
    add_steps(into.steps, round.steps);
    add_steps(into.then, round.then);
  }
}

void append(Schedule& whole, Schedule part, const Binding& binding) {
  overlay(whole, whole.rounds.size(), std::move(part), binding);
}

void append_copy(Schedule& schedule, const Slice& to, const Slice& from) {
  schedule.rounds.emplace_back().then.push_back({LocalStep::Kind::copy, to, from});
}

Schedule reversed(Schedule schedule) {
  Schedule dual{.rounds = {Round{}}, .scratch_bytes = schedule.scratch_bytes};
  for (Round& round : std::views::reverse(schedule.rounds)) {
    dual.rounds.back().then = reversed_copies(std::move(round.then));
    std::ranges::reverse(round.sends);
    std::ranges::reverse(round.receives);
    dual.rounds.push_back({.sends = std::move(round.receives),
                           .receives = std::move(round.sends),
                           .steps = reversed_copies(std::move(round.steps))});
  }
  return dual;
}

void absorb(std::vector<LocalStep>& steps, const Slice& sum, const Slice& arrived, bool from_left) {
  if (from_left) {
    steps.push_back({LocalStep::Kind::combine, sum, arrived});
  } else {
    steps.push_back({LocalStep::Kind::combine, arrived, sum});
    steps.push_back({LocalStep::Kind::copy, sum, arrived});
  }
}

Schedule reducing_dual(Schedule spreading, int self, bool ordered) {
  Schedule dual = reversed(std::move(spreading));
  dual.rounds.erase(dual.rounds.begin());  // spreading copies nothing
  for (Round& round : dual.rounds) {
    std::size_t used = 0;
    for (Message& message : round.receives) {
      for (Slice& block : message.blocks) {
        const Slice arrived{Slice::scratch, used, block.bytes};
        absorb(round.then, block, arrived, !ordered || message.peer < self);
        block = arrived;
        used += block.bytes;
      }
    }
    dual.scratch_bytes = std::max(dual.scratch_bytes, used);
  }
  return dual;
}

Schedule gather_from(Schedule scatter) {
  Schedule schedule;
  append(schedule, reversed(std::move(scatter)),
         {.input_buffer = {output_buffer}, .output_buffer = {input_buffer}});
  return schedule;
}

Schedule bcast_from(Schedule spreading, const Outline& call, int self) {
  Schedule schedule;
  append(schedule, std::move(spreading),
         {.output_buffer = {self == call.root ? input_buffer : output_buffer}});
  return schedule;
}

Schedule allgather_from(Schedule spreading, const Outline& call, int self) {
  Schedule schedule;
  append_copy(schedule, call.block(output_buffer, self), call.block(input_buffer));
  append(schedule, std::move(spreading));
  return schedule;
}

Schedule reduce_scatter_from(Schedule spreading, const Outline& call, int self) {
  Schedule schedule;
  const Slice sums = schedule.reserve(call.ranks * call.bytes);
  append_copy(schedule, sums, call.block(input_buffer, 0, call.ranks));
  append(schedule, reducing_dual(std::move(spreading), self, call.ordered),
         {.output_buffer = sums});
  append_copy(schedule, call.block(output_buffer), call.block(sums.buffer, self));
  return schedule;
}

Schedule reduce_from(Schedule spreading, const Outline& call, int self, bool in_output) {
  const auto sends = [](const Round& round) { return !round.sends.empty(); };
  const auto receives = [](const Round& round) { return !round.receives.empty(); };
  const bool is_leaf = std::ranges::none_of(spreading.rounds, sends) &&
                       std::ranges::any_of(spreading.rounds, receives);
  Schedule schedule;
  Slice sum = call.block(input_buffer);
  if (!is_leaf) {
    sum = in_output ? call.block(output_buffer) : schedule.reserve(call.bytes);
    append_copy(schedule, sum, call.block(input_buffer));
  }
  overlay(schedule, 1, reducing_dual(std::move(spreading), self, call.ordered),
          {.output_buffer = sum});
  return schedule;
}

Schedule allreduce_in_place(Schedule spreading, const Outline& call, int self) {
  Schedule schedule = reducing_dual(spreading, self, call.ordered);
  append(schedule, std::move(spreading));
  return schedule;
}

}  // namespace cartwright::detail
