#include "blocked_flow.hpp"

#include <cartwright/detail/skewed_tiles.hpp>

#include "state.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

constexpr int usual_depth = 5;  // two passes from one check for overflow to the next
constexpr std::int64_t largest_flow_tile = 7 << 20;

std::int64_t rows_in(std::int64_t bytes, const Populations& flow) {
  return bytes / flow.bytes_per_cell() / largest_block(flow.grid()).extent(0);
}

/// The cache holds all planes that the steps of a tile span, and the one that is on its way.
Tiling flow_tiling(const Populations& flow, std::int64_t bytes, int depth) {
  constexpr int cells_per_call = 2048;
  Tiling tiling{{whole_axis, 1, 1}, flow.reach(), flow.grid().dimension() - 1};
  const std::int64_t fitting = rows_in(bytes, flow) / (depth + 2);
  const std::int64_t rows =
      tiling.inner_axis == 2
          ? fitting - 2
          : std::min<std::int64_t>(fitting, cells_per_call / flow.grid().owned().extent(0));
  tiling.size.y = static_cast<int>(std::clamp<std::int64_t>(rows, 1, whole_axis));
  return tiling;
}

std::vector<int> depths_for(const FlowState& state, const Blocking& wanted, std::int64_t bytes) {
  if (on_gpu || state.flow.is_sparse() ||
      std::ranges::any_of(state.problem.acceleration, &Expression::depends_on_time))
    return {1};
  if (wanted.depth) return {*wanted.depth};
  if (!outgrows_caches(state.grid, largest_block(state.grid), state.flow.bytes_per_cell()))
    return {1};
  for (int depth = usual_depth; depth > 1; --depth) {
    // A tile fetches again what lagged in the tile before.
    const int least_rows = state.grid.dimension() == 3 ? depth + 2 : 1;
    if (rows_in(bytes, state.flow) / (depth + 2) >= least_rows) return {depth, 2};
  }
  return {1};
}

}  // namespace

BlockedFlow::BlockedFlow(const FlowState& state, const Blocking& wanted)
    : tile_bytes_(wanted.tile_bytes.value_or(
          std::min(resources_of(state.grid).shared_cache / resources_of(state.grid).threads / 2,
                   largest_flow_tile))),
      depths_(depths_for(state, wanted, tile_bytes_)),
      race_(depths_.size(), state.grid) {}

void BlockedFlow::take(FlowState& state, std::int64_t steps) {
  race_.run(state.grid, steps, depths_, [&](std::size_t plan, std::int64_t left) {
    const int most = plan == 0 ? depths_.front() : 1;
    while (left > 0) {
      const auto depth = static_cast<int>((left - 1) / ((left + most - 1) / most) + 1);
      depth > 1 ? take_pass(state, depth) : state.step();
      left -= depth;
    }
  });
}

void BlockedFlow::take_pass(FlowState& state, int depth) const {
  const Grid& grid = state.grid;
  const Populations& flow = state.flow;
  const auto parity = [&](int level) { return parity_after(state.steps + level); };
  std::vector<FaceStep> faces(depth);
  std::vector<std::vector<SweepingBody::Image>> bodies(depth);
  for (int level = 0; level < depth; ++level) {
    bodies[level] = state.bodies_at(state.steps + level);
    faces[level] = state.set_faces_for(state.steps + level);
    faces[level].values = state.values.kept_for(level);
  }
  const auto update = [&](int level, const Box& box, const std::optional<InTile>& tile) {
    if (level > 0) state.boundaries->before_collision(box, parity(level), faces[level - 1]);
    state.drag(bodies[level], box, parity(level), tile.has_value());
    tile ? state.kernels->collide(box, parity(level), *tile)
         : state.kernels->collide(box, parity(level));
    state.boundaries->after_collision(box, parity(level + 1), faces[level]);
  };

  const Tiling tiling = flow_tiling(flow, tile_bytes_, depth);
  const UpdateTile update_tile = [&](int level, const Box& box) {
    Cell ahead{0, level * tiling.lag.y, level * tiling.lag.z};
    ahead[tiling.inner_axis] += tiling.size[tiling.inner_axis];
    const int directions = flow.addresses().directions;
    update(level, box,
           InTile{ahead, parity(0), directions * level / depth, directions * (level + 1) / depth});
  };
  const Frustum interior = interior_of(grid, flow.reach());
  for (const auto& round :
       share_out(interior, depth, flow.reach(), grid.dimension(), threads_for(grid.owned()))) {
    on_threads("cartwright::lbm::pass", static_cast<int>(round.size()),
               [&](int part) { Tiles(round[part], depth, tiling).walk(update_tile); });
  }
  const auto start = [&](int level) {
    std::vector<Exchange> exchanges;
    exchanges.push_back(flow.start_exchange(parity(level)));
    return exchanges;
  };
  update_rims(grid, interior, depth, start,
              [&](int level, const Box& box) { update(level, box, std::nullopt); });
  flow.start_exchange(parity(depth)).wait();
  state.boundaries->bounce_back(parity(depth), faces.back());
  state.steps += depth;
}

}  // namespace cartwright::detail
