#include "schedules/combining.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

namespace cartwright::detail {
namespace {

constexpr int no_slot = Isomorphism::no_slot;

bool is_zero_from(const Offset& offset, int axis) {
  return std::all_of(offset.begin() + axis, offset.end(), [](int entry) { return entry == 0; });
}

/// Walks the blocks through one rank, axis by axis. Blocks are known by their offset's index.
class Router {
 public:
  /// Where a block that arrives along an axis is put. It serves several offsets if they share it.
  using Landing = std::function<Slice(int axis, std::size_t first, const std::vector<int>& serves)>;

  Router(const Isomorphism& neighbors, const Pattern& pattern, std::vector<Slice> own_blocks)
      : naming_(neighbors.naming),
        offsets_(neighbors.offsets),
        self_(pattern.self),
        here_(naming_.coords(self_)),
        shares_routes_(pattern.one_block_for_all),
        held_(std::move(own_blocks)) {}

  std::vector<Round> route(const Landing& landing) {
    std::vector<Round> rounds;
    for (int axis = 0; axis < naming_.dimension(); ++axis) {
      Round round = route_along(axis, landing);
      if (!round.sends.empty() || !round.receives.empty()) rounds.push_back(std::move(round));
    }
    return rounds;
  }

  /// Where the latest block for each offset lies.
  [[nodiscard]] const std::vector<Slice>& held() const { return held_; }

 private:
  Round route_along(int axis, const Landing& landing) {
    std::map<int, std::vector<Slice>> sent;  // by the length of the step
    std::map<int, std::vector<Slice>> received;
    for (std::size_t first = 0, end = 0; first < offsets_.size(); first = end) {
      end = end_of_shared_route(first, axis);
      const int step = offsets_[first][axis];
      if (step == 0) continue;
      const std::vector<int> leaving = passing(first, end, axis);
      if (!leaving.empty()) sent[step].push_back(held_[leaving.front()]);
      const std::vector<int> arriving = passing(first, end, axis + 1);
      if (arriving.empty()) continue;
      const Slice place = received[step].emplace_back(landing(axis, first, arriving));
      for (const int index : arriving) held_[index] = place;
    }
    Round round;
    for (auto& [step, blocks] : sent) round.sends.push_back({along(axis, step), std::move(blocks)});
    for (auto& [step, blocks] : received) {
      round.receives.push_back({along(axis, -step), std::move(blocks)});
    }
    return round;
  }

  /// Sorted offsets that agree up to `axis` stand side by side.
  [[nodiscard]] std::size_t end_of_shared_route(std::size_t first, int axis) const {
    const auto begin = offsets_[first].begin();
    std::size_t end = first + 1;
    while (shares_routes_ && end < offsets_.size() &&
           std::equal(begin, begin + axis + 1, offsets_[end].begin())) {
      ++end;
    }
    return end;
  }

  /// Those offsets for which a block is here after `axes_done` axes: the ones whose start and end
  /// both lie on the grid. The ranks between two such ends always exist.
  [[nodiscard]] std::vector<int> passing(std::size_t first, std::size_t end, int axes_done) const {
    std::vector<int> indices;
    for (std::size_t index = first; index < end; ++index) {
      bool exists = true;
      for (int axis = 0; axis < naming_.dimension(); ++axis) {
        const int far_end = here_[axis] + (axis < axes_done ? -1 : 1) * offsets_[index][axis];
        exists =
            exists && (naming_.periods()[axis] || (far_end >= 0 && far_end < naming_.dims()[axis]));
      }
      if (exists) indices.push_back(static_cast<int>(index));
    }
    return indices;
  }

  [[nodiscard]] int along(int axis, int step) const {
    Offset offset(naming_.dimension(), 0);
    offset[axis] = step;
    return naming_.offset_rank(self_, offset);
  }

  const CartesianNaming& naming_;
  const std::vector<Offset>& offsets_;
  int self_;
  Coords here_;
  bool shares_routes_;
  std::vector<Slice> held_;
};

std::vector<Slice> own_blocks(const Isomorphism& neighbors, const Pattern& pattern) {
  std::vector<Slice> blocks;
  blocks.reserve(neighbors.send_slots.size());
  for (const int slot : neighbors.send_slots) {
    blocks.push_back(slot == no_slot ? Slice{} : pattern.sent[slot].slice);
  }
  return blocks;
}

void check_size(const Pattern& pattern, int slot, std::size_t arriving) {
  const auto& [source, slice] = pattern.received[slot];
  if (slice.bytes == arriving) return;
  throw InputError(fmt::format("block {} of rank {} has room for {} bytes, but rank {} sends {}",
                               slot, pattern.self, slice.bytes, source, arriving));
}

}  // namespace

HopSizes::HopSizes(const Isomorphism& neighbors, std::size_t bytes)
    : offsets_(neighbors.offsets.size()),
      table_((neighbors.naming.dimension() + 1) * offsets_, bytes) {}

HopSizes::HopSizes(const Isomorphism& neighbors, const Pattern& pattern) : HopSizes(neighbors, 0) {
  std::ranges::transform(own_blocks(neighbors, pattern), table_.begin(), &Slice::bytes);
}

Schedule HopSizes::schedule(const Isomorphism& neighbors, const Pattern& pattern) {
  const std::size_t offsets = neighbors.offsets.size();
  const auto entry = [&](std::size_t row, std::size_t index) {
    return Slice{buffer, (row * offsets + index) * sizeof(std::uint64_t), sizeof(std::uint64_t)};
  };
  std::vector<Slice> own(offsets);
  for (std::size_t index = 0; index < offsets; ++index) own[index] = entry(0, index);
  Router router(neighbors, pattern, std::move(own));
  return {"combining", router.route([&](int axis, std::size_t first, const std::vector<int>&) {
            return entry(axis + 1, first);
          })};
}

Schedule combining_schedule(const Isomorphism& neighbors, const Pattern& pattern,
                            const HopSizes& sizes) {
  Schedule schedule{.algorithm = "combining", .rounds = {}, .scratch_bytes = pattern.scratch_bytes};
  Router router(neighbors, pattern, own_blocks(neighbors, pattern));
  schedule.rounds = router.route([&](int axis, std::size_t first, const std::vector<int>& serves) {
    for (const int index : serves) {
      if (!is_zero_from(neighbors.offsets[index], axis + 1)) continue;
      check_size(pattern, neighbors.receive_slots[index], sizes.arriving(axis, first));
      return pattern.received[neighbors.receive_slots[index]].slice;
    }
    return schedule.reserve(sizes.arriving(axis, first));
  });

  // What is left are the edges to this rank itself, and those that shared a block to the end.
  if (schedule.rounds.empty()) schedule.rounds.emplace_back();
  schedule.rounds.emplace_back();
  for (std::size_t index = 0; index < neighbors.offsets.size(); ++index) {
    const int slot = neighbors.receive_slots[index];
    const Slice& block = router.held()[index];
    if (slot == no_slot || pattern.received[slot].slice == block) continue;
    check_size(pattern, slot, block.bytes);
    const bool is_own = is_zero_from(neighbors.offsets[index], 0);
    (is_own ? schedule.rounds.front() : schedule.rounds.back())
        .steps.push_back({LocalStep::Kind::copy, pattern.received[slot].slice, block});
  }
  append_reduction(schedule, pattern);
  return schedule;
}

}  // namespace cartwright::detail
