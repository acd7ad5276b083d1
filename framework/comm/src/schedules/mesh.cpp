#include "schedules/mesh.hpp"

#include "schedules/compose.hpp"

#include <array>
#include <map>
#include <ranges>

namespace cartwright::detail {
namespace {

using Kind = LocalStep::Kind;

/// The ranks to one side of the root on an axis, which it reaches through each other.
struct Arm {
  int step;
  int length;
};

/// The longer one first.
std::array<Arm, 2> arms_of(const MeshAxis& axis, int root) {
  const int ahead = axis.wraps ? axis.extent / 2 : axis.extent - 1 - axis.position(root);
  std::array arms{Arm{1, ahead}, Arm{-1, axis.extent - 1 - ahead}};
  if (arms[1].length > arms[0].length) std::swap(arms[0], arms[1]);
  return arms;
}

/// The part of an arm that lies beyond a rank on it.
Arm beyond(const MeshAxis& axis, int root, int self) {
  const auto left_of = [&](const Arm& arm) {
    const int distance = arm.step * (axis.position(self) - axis.position(root));
    return Arm{arm.step, arm.length - wrapped(distance, axis.extent)};
  };
  const auto [first, second] = arms_of(axis, root);
  return left_of(first).length >= 0 ? left_of(first) : left_of(second);
}

/// Data leaves the root along the slowest axis first, so it has come to these ranks' lines.
bool is_reached(const MeshAxis& axis, int root, int self) {
  return self % axis.stride == root % axis.stride;
}

/// Along one axis, where `part(position)` lists what the rank there has at first.
template <class Part>
void circulate(Schedule& schedule, const MeshAxis& axis, int self, const Part& part) {
  const int here = axis.position(self);
  const auto exists = [&](int position) { return position >= 0 && position < axis.extent; };
  for (int age = 0; age < axis.extent - 1; ++age) {
    Round& round = schedule.rounds.emplace_back();
    if (axis.wraps) {
      round.sends.push_back({axis.moved(self, 1), part(wrapped(here - age, axis.extent))});
      round.receives.push_back({axis.moved(self, -1), part(wrapped(here - age - 1, axis.extent))});
      continue;
    }
    for (const int step : {1, -1}) {
      const int origin = here - step * age;
      if (exists(origin) && exists(here + step))
        round.sends.push_back({axis.moved(self, step), part(origin)});
      if (exists(origin - step))
        round.receives.push_back({axis.moved(self, -step), part(origin - step)});
    }
  }
}

/// The blocks of an array whose rank has the given position on the axis.
std::vector<Slice> blocks_at(const Slice& array, const MeshAxis& axis, int position,
                             const Outline& call) {
  std::vector<Slice> blocks;
  for (int first = position * axis.stride; first < call.ranks; first += axis.stride * axis.extent)
    blocks.push_back({array.buffer, array.offset + first * call.bytes, axis.stride * call.bytes});
  return blocks;
}

/// Sorts the blocks by their destination's position. In each round a rank keeps its own share of
/// what it gets, and passes on the rest.
void shift_around(Schedule& schedule, const MeshAxis& axis, const Outline& call, int self,
                  const Slice& to, const Slice& from) {
  const int here = axis.position(self);
  const auto share = [&](const Slice& array, int steps) {
    return blocks_at(array, axis, wrapped(here + steps, axis.extent), call);
  };
  const std::size_t share_bytes = call.ranks / axis.extent * call.bytes;
  const std::array relays{schedule.reserve((axis.extent - 2) * share_bytes),
                          schedule.reserve((axis.extent - 2) * share_bytes)};
  std::vector<Slice> onward;
  for (int steps = 1; steps < axis.extent; ++steps)
    std::ranges::copy(share(from, steps), std::back_inserter(onward));
  for (int steps = 1; steps < axis.extent; ++steps) {
    Round& round = schedule.rounds.emplace_back();
    round.sends.push_back({axis.moved(self, 1), onward});
    round.receives.push_back({axis.moved(self, -1), share(to, -steps)});
    onward = {relays[steps % 2].part(0, (axis.extent - 1 - steps) * share_bytes)};
    if (steps < axis.extent - 1) round.receives[0].blocks.push_back(onward[0]);
  }
  const std::vector<Slice> kept = share(from, 0);
  const std::vector<Slice> places = share(to, 0);
  for (std::size_t i = 0; i < kept.size(); ++i)
    schedule.rounds.back().steps.push_back({Kind::copy, places[i], kept[i]});
}

/// Prefixes run up each axis. Unless it is the last, suffixes run down it at the same time, so that
/// every rank ends with the total of its line.
class Scan {
 public:
  Scan(const Outline& call, int self)
      : call_(call), self_(self), has_result_(call.collective == Collective::scan) {
    if (has_result_) append_copy(schedule_, call.block(output_buffer), total_);
  }

  void along(const MeshAxis& axis, bool is_last) {
    const int here = axis.position(self_);
    const int last = axis.extent - 1;
    const bool has_next = here < last && self_ + axis.stride < call_.ranks;
    std::swap(room_, earlier_room_);
    const Slice upward = here > 0 ? room_[0] : total_;
    const Slice downward = has_next ? room_[1] : total_;
    std::map<int, Round> rounds;
    if (here > 0) {
      Round& round = rounds[here - 1];
      round.receives.push_back({self_ - axis.stride, {below_}});
      round.then.push_back(
          {has_result_ ? Kind::combine : Kind::copy, call_.block(output_buffer), below_});
      has_result_ = true;
      if (has_next || !is_last) {
        round.then.push_back({Kind::copy, upward, total_});
        round.then.push_back({Kind::combine, upward, below_});
      }
    }
    if (has_next) rounds[here].sends.push_back({self_ + axis.stride, {upward}});
    if (!is_last && has_next) {
      rounds[last - here - 1].receives.push_back({self_ + axis.stride, {downward}});
      rounds[last - here - 1].then.push_back({Kind::combine, downward, total_});
    }
    if (!is_last && here > 0) {
      rounds[last - here].sends.push_back({self_ - axis.stride, {downward}});
      if (has_next) rounds[last].then.push_back({Kind::combine, downward, below_});
    }
    for (auto& [time, round] : rounds) schedule_.rounds.push_back(std::move(round));
    if (has_next || here > 0) {
      total_ = has_next ? downward : upward;
    } else {
      std::swap(room_, earlier_room_);  // the total stays where it is
    }
  }

  Schedule finish() {
    if (!has_result_ && call_.has_identity)
      schedule_.rounds.emplace_back().then.push_back(
          {Kind::identity, call_.block(output_buffer), {}});
    return std::move(schedule_);
  }

 private:
  const Outline& call_;
  int self_;
  bool has_result_;
  Schedule schedule_;
  Slice total_ = call_.block(input_buffer);
  Slice below_ = schedule_.reserve(call_.bytes);
  std::array<Slice, 2> room_{schedule_.reserve(call_.bytes), schedule_.reserve(call_.bytes)};
  std::array<Slice, 2> earlier_room_{schedule_.reserve(call_.bytes),
                                     schedule_.reserve(call_.bytes)};
};

}  // namespace

Mesh mesh_of(const CartesianNaming& naming) {
  Mesh mesh;
  for (int axis = 0; axis < naming.dimension(); ++axis) {
    if (naming.dims()[axis] > 1)
      mesh.push_back({naming.dims()[axis], naming.stride(axis), naming.periods()[axis]});
  }
  std::ranges::sort(mesh, {}, &MeshAxis::stride);
  return mesh;
}

Mesh ring_of(int ranks) { return ranks > 1 ? Mesh{{ranks, 1, true}} : Mesh{}; }

Mesh hypercube_of(int ranks) {
  Mesh mesh;
  for (int stride = 1; stride < ranks; stride *= 2) mesh.push_back({2, stride, false});
  return mesh;
}

Schedule spread_from_root(const Mesh& mesh, const Outline& call, int self) {
  Schedule schedule;
  for (MeshAxis axis : std::views::reverse(mesh)) {
    if (!is_reached(axis, call.root, self)) continue;
    axis.wraps = axis.wraps && !call.ordered;
    std::array arms = arms_of(axis, call.root);
    if (axis.position(self) != axis.position(call.root)) {
      arms = {beyond(axis, call.root, self), Arm{}};
      schedule.rounds.push_back(
          {.receives = {{axis.moved(self, -arms[0].step), {call.block(output_buffer)}}}});
    }
    Round& round = schedule.rounds.emplace_back();
    for (const Arm& arm : arms) {
      if (arm.length > 0)
        round.sends.push_back({axis.moved(self, arm.step), {call.block(output_buffer)}});
    }
  }
  return schedule;
}

Schedule spread_from_all(const Mesh& mesh, const Pieces& pieces, int self, bool ordered) {
  Schedule schedule;
  if (!ordered) {
    for (const MeshAxis& axis : mesh) {
      const int line = self - self % (axis.stride * axis.extent);
      circulate(schedule, axis, self, [&](int position) {
        return std::vector{pieces.slice(output_buffer, line + position * axis.stride, axis.stride)};
      });
    }
    return schedule;
  }
  // The dual must combine consecutive ranks first, at the price of parts that are not contiguous.
  for (MeshAxis axis : std::views::reverse(mesh)) {
    axis.wraps = false;
    circulate(schedule, axis, self, [&](int position) {
      std::vector<Slice> part;
      for (int rank = position * axis.stride + self % axis.stride; rank < pieces.count();
           rank += axis.stride * axis.extent)
        part.push_back(pieces.slice(output_buffer, rank));
      return part;
    });
  }
  return schedule;
}

Schedule scatter_on(const Mesh& mesh, const Outline& call, int self) {
  Schedule schedule;
  Slice held = call.block(input_buffer, 0, call.ranks);
  for (const MeshAxis& axis : std::views::reverse(mesh)) {
    if (!is_reached(axis, call.root, self)) continue;
    const std::size_t bytes = axis.stride * call.bytes;
    if (axis.position(self) == axis.position(call.root)) {
      const auto share = [&](int rank) { return held.part(axis.position(rank) * bytes, bytes); };
      for (const auto& [step, length] : arms_of(axis, call.root)) {
        for (int distance = length; distance > 0; --distance) {
          schedule.rounds.push_back(
              {.sends = {{axis.moved(self, step), {share(axis.moved(self, step * distance))}}}});
        }
      }
      held = share(self);
      continue;
    }
    const auto [step, length] = beyond(axis, call.root, self);
    const std::array relays{schedule.reserve(length > 0 ? bytes : 0),
                            schedule.reserve(length > 1 ? bytes : 0)};
    held = axis.stride == 1 ? call.block(output_buffer) : schedule.reserve(bytes);
    for (int i = 0; i <= length; ++i) {
      Round& round = schedule.rounds.emplace_back();
      round.receives.push_back({axis.moved(self, -step), {i < length ? relays[i % 2] : held}});
      if (i > 0) round.sends.push_back({axis.moved(self, step), {relays[(i - 1) % 2]}});
    }
  }
  if (held.buffer != output_buffer) append_copy(schedule, call.block(output_buffer), held);
  return schedule;
}

Schedule alltoall_on(const Mesh& mesh, const Outline& call, int self) {
  Schedule schedule;
  Slice from = call.block(input_buffer, 0, call.ranks);
  if (mesh.empty()) append_copy(schedule, call.block(output_buffer), from);
  const std::array between{schedule.reserve(mesh.size() > 1 ? from.bytes : 0),
                           schedule.reserve(mesh.size() > 2 ? from.bytes : 0)};
  for (std::size_t i = 0; i < mesh.size(); ++i) {
    const Slice to =
        i + 1 == mesh.size() ? call.block(output_buffer, 0, call.ranks) : between[i % 2];
    shift_around(schedule, mesh[i], call, self, to, from);
    from = to;
  }
  return schedule;
}

Schedule scan_on(const Mesh& mesh, const Outline& call, int self) {
  Scan scan(call, self);
  for (const MeshAxis& axis : mesh) scan.along(axis, &axis == &mesh.back());
  return scan.finish();
}

}  // namespace cartwright::detail
