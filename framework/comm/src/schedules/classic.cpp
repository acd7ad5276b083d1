#include "schedules/classic.hpp"

#include "schedules/compose.hpp"
#include "schedules/hypercube.hpp"

#include <bit>

namespace cartwright::detail {
namespace {

Schedule allreduce_from(Schedule spreading, const Outline& call, int self) {
  Schedule schedule;
  append_copy(schedule, call.block(output_buffer), call.block(input_buffer));
  append(schedule, allreduce_in_place(std::move(spreading), call, self));
  return schedule;
}

/// `places(rank)` gives the slices that go to a rank and come from it.
template <class Places>
void exchange_in_pairs(Schedule& schedule, int ranks, int self, const Places& places) {
  const bool is_cube = std::has_single_bit(static_cast<unsigned>(ranks));
  for (int shift = 1; shift < ranks; ++shift) {
    const int to = is_cube ? self ^ shift : wrapped(self + shift, ranks);
    const int from = is_cube ? to : wrapped(self - shift, ranks);
    schedule.rounds.push_back(
        {.sends = {{to, {places(to).first}}}, .receives = {{from, {places(from).second}}}});
  }
}

Schedule split_bcast(const Outline& call, int self) {
  Schedule spreading = binomial_deal(Pieces(call), call.root, self);
  append(spreading, doubling_spread(Pieces(call), self, /*ordered=*/false));
  if (self == call.root) {  // it gets its own data back, and must not write there
    const Slice spare = spreading.reserve(call.bytes);
    for (Round& round : spreading.rounds) {
      for (Message& message : round.receives) message.blocks = {spare.part(0, message.bytes())};
    }
  }
  return bcast_from(std::move(spreading), call, self);
}

Schedule split_reduce(const Outline& call, int self) {
  Schedule schedule;
  const Slice sums = self == call.root ? call.block(output_buffer) : schedule.reserve(call.bytes);
  append_copy(schedule, sums, call.block(input_buffer));
  append(schedule,
         reducing_dual(doubling_spread(Pieces(call), self, call.ordered), self, call.ordered),
         {.output_buffer = sums});
  append(schedule, reversed(binomial_deal(Pieces(call), call.root, self)), {.output_buffer = sums});
  return schedule;
}

/// Each rank works out all prefixes of its piece.
Schedule split_scan(const Outline& call, int self) {
  const Pieces pieces(call);
  const Outline mine = call.with_bytes(pieces.slice(input_buffer, self).bytes);
  Schedule schedule;
  schedule.reserve(call.ranks * mine.bytes);
  const auto prefix = [&](int rank) { return mine.block(Slice::scratch, rank); };
  append_copy(schedule, prefix(self), pieces.slice(input_buffer, self));
  exchange_in_pairs(schedule, call.ranks, self, [&](int rank) {
    return std::pair(pieces.slice(input_buffer, rank), prefix(rank));
  });
  std::vector<LocalStep>& steps = schedule.rounds.back().then;
  for (int rank = 1; rank < call.ranks; ++rank)
    steps.push_back({LocalStep::Kind::combine, prefix(rank), prefix(rank - 1)});

  const int lag = call.collective == Collective::exscan ? 1 : 0;
  if (self >= lag) {
    steps.push_back({LocalStep::Kind::copy, pieces.slice(output_buffer, self), prefix(self - lag)});
  } else if (call.has_identity) {
    steps.push_back({LocalStep::Kind::identity, call.block(output_buffer), {}});
  }
  exchange_in_pairs(schedule, call.ranks, self, [&](int rank) {
    return std::pair(rank >= lag ? prefix(rank - lag) : Slice{},
                     self >= lag ? pieces.slice(output_buffer, rank) : Slice{});
  });
  return schedule;
}

}  // namespace

Schedule mesh_schedule(const Mesh& mesh, const Outline& call, int self) {
  const auto spread = [&](const Pieces& pieces) {
    return spread_from_all(mesh, pieces, self, call.ordered);
  };
  switch (call.collective) {
    case Collective::bcast:
      return bcast_from(spread_from_root(mesh, call, self), call, self);
    case Collective::reduce:
      return reduce_from(spread_from_root(mesh, call, self), call, self, self == call.root);
    case Collective::allreduce:
      return allreduce_from(spread(Pieces(call)), call, self);
    case Collective::scatter:
      return scatter_on(mesh, call, self);
    case Collective::gather:
      return gather_from(scatter_on(mesh, call, self));
    case Collective::allgather:
      return allgather_from(spread(Pieces::blocks_of(call)), call, self);
    case Collective::reduce_scatter:
      return reduce_scatter_from(spread(Pieces::blocks_of(call)), call, self);
    case Collective::alltoall:
      return alltoall_on(mesh, call, self);
    default:
      return scan_on(mesh, call, self);
  }
}

Schedule hypercube_schedule(const Outline& call, int self) {
  const auto spread = [&] { return doubling_spread(Pieces::blocks_of(call), self, call.ordered); };
  switch (call.collective) {
    case Collective::bcast:
      return bcast_from(binomial_spread(call, self), call, self);
    case Collective::reduce:
      return reduce_from(binomial_spread(call, self), call, self, self == call.root);
    case Collective::allreduce:
      return doubling_allreduce(call, self);
    case Collective::scatter:
      return binomial_scatter(call, self);
    case Collective::gather:
      return gather_from(binomial_scatter(call, self));
    case Collective::allgather:
      return allgather_from(spread(), call, self);
    case Collective::reduce_scatter:
      return reduce_scatter_from(spread(), call, self);
    case Collective::alltoall:
      return doubling_alltoall(call, self);
    default:
      return scan_on(hypercube_of(call.ranks), call, self);
  }
}

Schedule split_schedule(const Outline& call, int self) {
  switch (call.collective) {
    case Collective::bcast:
      return split_bcast(call, self);
    case Collective::reduce:
      return split_reduce(call, self);
    case Collective::allreduce:
      return allreduce_from(nearest_last_spread(Pieces(call), self, call.ordered), call, self);
    default:
      return split_scan(call, self);
  }
}

Schedule pairwise_schedule(const Outline& call, int self) {
  Schedule schedule;
  append_copy(schedule, call.block(output_buffer, self), call.block(input_buffer, self));
  exchange_in_pairs(schedule, call.ranks, self, [&](int rank) {
    return std::pair(call.block(input_buffer, rank), call.block(output_buffer, rank));
  });
  return schedule;
}

}  // namespace cartwright::detail
