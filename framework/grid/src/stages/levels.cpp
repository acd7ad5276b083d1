#include "levels.hpp"

#include <algorithm>

namespace cartwright::detail {

bool Level::writes(const void* data) const {
  return std::ranges::any_of(calls, [&](const KernelCall& call) {
    return std::ranges::count(call.targets, data, &Target::data) > 0;
  });
}

bool Level::reads_around(const void* data) const {
  for (const KernelCall& call : calls) {
    for (std::size_t i = 0; i < call.sources.size(); ++i) {
      if (call.sources[i].data == data && call.pass->refreshed_by(i) != nullptr) return true;
    }
  }
  return false;
}

void Level::update(const Box& box, const LoopTuning& tuning) const {
  for (const KernelCall& call : calls) call.update(box, tuning);
  for (const Walls& each : walls) each.fill(box, tuning.in_a_kernel);
}

Levels::Levels(const Sequence& sequence) {
  for (const Sequence::Role& role : sequence.roles()) {
    const Storage& values = role.field.state().values;
    if (values.data() != nullptr && role.read_share > 0.5) streamed.push_back(values);
  }
}

void Levels::add(KernelCall call) {
  const auto is_read_around = [&](const Target& to) { return levels.back().reads_around(to.data); };
  if (levels.empty() || !call.refreshes.empty() ||
      std::ranges::any_of(call.targets, is_read_around))
    levels.emplace_back();
  for (const Refresh& refresh : call.refreshes) {
    const auto writer = std::find_if(levels.rbegin(), levels.rend(), [&](const Level& level) {
      return level.writes(refresh.walls.data);
    });
    if (writer != levels.rend()) writer->walls.push_back(refresh.walls);
    (writer != levels.rend() ? levels.back().arriving : first_refreshes).push_back(refresh);
  }
  levels.back().calls.push_back(std::move(call));
}

void aim(Lookahead& lookahead, const Levels& pass, const Tiling& tiling, const Box& first,
         Cell way) {
  const int inner = tiling.inner_axis;
  const Pass& first_pass = *pass.levels.front().calls.front().pass;
  const auto moved = [&](const Box& box, int by) {
    return box.with_range(inner, box.begin[inner] + way[inner] * by,
                          box.end[inner] + way[inner] * by);
  };
  Box fresh = moved(first, first.extent(inner));
  for (int axis = 0; axis < inner; ++axis) {
    if (tiling.size[axis] >= first_pass.grid().owned().extent(axis)) continue;
    fresh.begin[axis] -= (way[axis] > 0 ? pass.count() : 1) * tiling.lag[axis];
    fresh.end[axis] += (way[axis] > 0 ? 1 : pass.count()) * tiling.lag[axis];
  }
  lookahead.restart(first.size() * pass.count());
  for (const Storage& values : pass.streamed) {
    const BlockLayout& block = values.block();
    const bool leads = pass.levels.front().reads_around(values.data());
    lookahead.add(values.data(), block.layout, block.components, block.value_bytes,
                  moved(fresh, leads ? tiling.lag[inner] : 0));
  }
}

void take_in_passes(const Sequence& sequence, std::int64_t steps, int most,
                    const std::function<int(int depth)>& take) {
  const auto passes_for = [&](std::int64_t left) { return (left + most - 1) / most; };
  while (steps > 0) {
    steps -= take(static_cast<int>((steps - 1) / passes_for(steps) + 1));
    if (sequence.watch().ends_early(passes_for(steps))) return;
  }
}

}  // namespace cartwright::detail
