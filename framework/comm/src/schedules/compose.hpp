#pragma once

// Schedules made from other schedules.
//
// To "spread" is to bring data that lies in the output buffer of some ranks to the same place on
// the others, where each byte arrives once. The broadcasts and allgathers spread, and reductions
// are their duals.

#include "schedules/outline.hpp"

#include <span>

namespace cartwright::detail {

/// Where the buffers and ranks of a part lie in the whole. Only a slice's beginning counts.
struct Binding {
  Slice input_buffer = {detail::input_buffer};
  Slice output_buffer = {detail::output_buffer};
  std::optional<Slice> scratch = {};  // by default, fresh room
  std::span<const int> ranks = {};    // by default, the same
};

/// Adds the rounds of `part` to those of `whole`, from `first_round` on.
void overlay(Schedule& whole, std::size_t first_round, Schedule part, const Binding& binding = {});

void append(Schedule& whole, Schedule part, const Binding& binding = {});

/// Adds a round that only copies.
void append_copy(Schedule& schedule, const Slice& to, const Slice& from);

/// Each message and copy goes the other way, the last first: a scatter becomes a gather.
Schedule reversed(Schedule schedule);

/// The same for a schedule that spreads; where that sends a copy, this combines what comes back.
/// An `ordered` operator needs each rank to serve ranges of ranks, the outermost first.
Schedule reducing_dual(Schedule spreading, int self, bool ordered);

/// Combines `arrived`, which it may overwrite, into `sum`, from the left or the right.
void absorb(std::vector<LocalStep>& steps, const Slice& sum, const Slice& arrived, bool from_left);

Schedule gather_from(Schedule scatter);

// Whole collectives from the schedule that spreads a block, or one of each rank.

Schedule bcast_from(Schedule spreading, const Outline& call, int self);
Schedule allgather_from(Schedule spreading, const Outline& call, int self);
Schedule reduce_scatter_from(Schedule spreading, const Outline& call, int self);

/// With `in_output`, this rank has an output to work in. The result has one round more.
Schedule reduce_from(Schedule spreading, const Outline& call, int self, bool in_output);

/// Reduces the output where it lies, from the schedule that spreads a piece of each rank.
Schedule allreduce_in_place(Schedule spreading, const Outline& call, int self);

}  // namespace cartwright::detail
