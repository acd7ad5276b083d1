#include "blocking_model.hpp"

#include <cartwright/comm/network_profile.hpp>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

// One thread's rates in bytes a second, typical of server CPUs since 2020. Only their ratios to
// each other and to the network count.
constexpr double load_rate = 110e9;  // of a stencil's reads, from the caches
constexpr double memory_rate = 15e9;
constexpr double fresh_page_share = 10;  // how much longer memory takes when it is new
constexpr double seconds_per_box = 0.1e-6;

constexpr std::int64_t largest_tile_bytes = 6 << 20;  // more gains nothing
constexpr double least_gain = 1.1;  // below that, the model is too rough to leave single steps
constexpr int most_rows_in_place = 32;
constexpr int cells_per_box = 2048;  // enough to hide the calls between them

/// Modelled times of a step on the largest block.
class StepModel {
 public:
  StepModel(const Grid& grid, const Workload& work)
      : grid_(grid),
        work_(work),
        block_(largest_block(grid)),
        link_(grid.comm().slowest_link()),
        threads_(std::min(grid.state().resources.threads, threads_worth(block_))),
        in_cache_(work.loaded_bytes / load_rate / threads_),
        from_memory_(outgrows_caches(grid, block_, work.resident_bytes)
                         ? work.resident_bytes / memory_rate / threads_
                         : 0) {}

  [[nodiscard]] double seconds(const BlockingPlan& plan) const {
    const int depth = plan.depth;
    if (!plan.is_tiled) {  // the messages travel while the core is updated
      const Messages halo = messages(1, work_.sent_bytes);
      const double streaming = from_memory_ * work_.streamed_bytes / work_.resident_bytes;
      return halo.busy + std::max(cells(0) * std::max(in_cache_, streaming), halo.wait);
    }
    const int levels = depth * work_.levels;
    const Tiling tiling = tiling_for(grid_, work_, plan);
    double overlap = 1;  // a tile fetches again what lagged in the tile before
    double box = 1;
    for (int axis = 0; axis < 3; ++axis) {
      box *= std::min(tiling.size[axis], block_.extent(axis));
      if (axis != tiling.inner_axis && tiling.size[axis] < block_.extent(axis))
        overlap *= 1 + 1.0 * levels * tiling.lag[axis] / tiling.size[axis];
    }
    const double per_cell =
        in_cache_ + from_memory_ * overlap / depth + work_.levels * seconds_per_box / box;
    const double mean_layers = (levels - 1) / 2.0;
    if (!plan.deep_halo) {
      return cells(0) * per_cell + (cells(0) - cells(-mean_layers)) * from_memory_ +
             messages(1, work_.sent_bytes).total();
    }
    const double coefficients = work_.constant_bytes == 0
                                    ? 0
                                    : messages(depth, work_.constant_bytes).total() +
                                          cells(0) * 2 * work_.constant_bytes / memory_rate;
    // Widening the field and its second buffer is paid once, but then in fresh pages.
    const double widening = cells(0) * fresh_page_share * from_memory_;
    return cells(mean_layers) * per_cell + messages(depth, work_.sent_bytes).total() / depth +
           (coefficients + widening) / static_cast<double>(work_.steps);
  }

 private:
  struct Messages {
    double busy = 0;
    double wait = 0;
    [[nodiscard]] double total() const { return busy + wait; }
  };

  /// Of the block with so many reaches added on its open sides.
  [[nodiscard]] double cells(double layers) const {
    double count = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double added = is_open(grid_, axis) ? 2 * layers * work_.reach[axis] : 0;
      count *= std::max(0.0, block_.extent(axis) + added);
    }
    return count;
  }

  [[nodiscard]] Messages messages(int depth, int cell_bytes) const {
    int faces = 0;
    for (int axis = 0; axis < 3; ++axis) faces += is_open(grid_, axis) ? 2 : 0;
    if (faces == 0) return {};
    const PLogP::Sample each = link_.at((cells(depth) - cells(0)) * cell_bytes / faces);
    return {faces * (each.send_overhead + each.receive_overhead), link_.latency + faces * each.gap};
  }

  const Grid& grid_;
  const Workload& work_;
  Box block_;
  const PLogP& link_;
  int threads_;
  double in_cache_;     // for one update
  double from_memory_;  // to fetch a cell and write it back
};

/// A deep halo reaches no further than the next block.
int deepest_halo(const Grid& grid, const Workload& work) {
  int depth = whole_axis;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    if (!is_open(grid, axis)) continue;
    const int room = grid.decomposition().thinnest(axis) - work.widest[axis];
    if (room < 0) return 1;
    if (work.reach[axis] > 0) depth = std::min(depth, 1 + room / work.reach[axis]);
  }
  return depth;
}

BlockingPlan best_plan(const Grid& grid, const Workload& work, const Blocking& wanted,
                       std::int64_t tile_bytes) {
  const StepModel model(grid, work);
  BlockingPlan best{.tile_bytes = tile_bytes};
  double least = wanted.depth ? HUGE_VAL : model.seconds(best) / least_gain;
  for (const bool deep : {false, true}) {
    if (wanted.deep_halo.value_or(deep) != deep) continue;
    const auto most = static_cast<int>(
        std::min<std::int64_t>({work.steps, wanted.depth.value_or(most_steps_per_pass),
                                deep ? deepest_halo(grid, work) : whole_axis}));
    for (int depth = wanted.depth ? most : 1; depth <= most; ++depth) {
      const BlockingPlan plan{depth * work.levels > 1, depth, deep && depth > 1, tile_bytes};
      const double seconds = model.seconds(plan);
      if (seconds >= least) continue;
      least = seconds;
      best = plan;
    }
  }
  return best;
}

std::int64_t tile_in_shared_cache(const Resources& resources) {
  return std::min(resources.shared_cache / resources.threads / 2, largest_tile_bytes);
}

std::int64_t tile_in_own_cache(const Resources& resources) {
  return resources.core_cache * 3 / 4;  // the rest is for the next tile
}

std::int64_t largest_tile(const Grid& grid, const Blocking& wanted) {
  const Resources& resources = resources_of(grid);
  return wanted.tile_bytes.value_or(
      std::max(tile_in_shared_cache(resources), tile_in_own_cache(resources)));
}

/// Without a second buffer, even a single step is a pass.
std::vector<BlockingPlan> plans_in_place(const Grid& grid, const Workload& work,
                                         const Blocking& wanted, int room) {
  std::vector<BlockingPlan> plans{{true, room, false, largest_tile(grid, wanted), room}};
  const std::int64_t own = tile_in_own_cache(resources_of(grid));
  if (wanted.depth || wanted.tile_bytes || plans.front().tile_bytes == own) return plans;
  const StepModel model(grid, work);
  BlockingPlan small{true, 1, false, own, room};
  for (BlockingPlan deeper = small; ++deeper.depth <= room;) {
    if (model.seconds(deeper) < model.seconds(small)) small = deeper;
  }
  plans.push_back(small);
  return plans;
}

}  // namespace

bool is_open(const Grid& grid, int axis) {
  return axis < grid.dimension() &&
         (grid.is_periodic(axis) || grid.decomposition().naming().dims()[axis] > 1);
}

/// Tiles in the shared cache allow more steps than those in a core's own, but on some CPUs that
/// cache is hardly faster than memory.
std::vector<BlockingPlan> promising_plans(const Grid& grid, const Workload& work,
                                          const Blocking& wanted) {
  if (const int room = room_to_shift(grid, work, wanted); room > 0)
    return plans_in_place(grid, work, wanted, room);
  const bool is_one_pass = work.steps == 0 || (work.steps == 1 && work.levels == 1);
  if (is_one_pass || wanted.depth == 1 || (on_gpu && !wanted.depth)) return {{}};
  const std::int64_t shared = tile_in_shared_cache(resources_of(grid));
  const std::int64_t own = tile_in_own_cache(resources_of(grid));
  const BlockingPlan likeliest = best_plan(grid, work, wanted, largest_tile(grid, wanted));
  std::vector<BlockingPlan> plans{likeliest};
  if (!likeliest.is_tiled && !wanted.depth && work.reach.z > 1 &&
      outgrows_caches(grid, largest_block(grid), work.resident_bytes)) {
    // The model has a wide stencil's loads hide the wait for memory, which they do only in part.
    constexpr int planes_of_lag = 24;
    const auto depth = static_cast<int>(
        std::min<std::int64_t>(work.steps, planes_of_lag / work.reach.z / work.levels));
    if (depth > 1) {
      plans.insert(resources_of(grid).is_shared_cache_fast ? plans.begin() : plans.end(),
                   {true, depth, false, likeliest.tile_bytes});
    }
  }
  if (!likeliest.is_tiled || likeliest.deep_halo || wanted.depth || wanted.tile_bytes) return plans;
  if (shared > own) {
    const BlockingPlan small = best_plan(grid, work, {.deep_halo = false}, own);
    // In 2-D, even small tiles are deep enough.
    if (small.is_tiled) plans.insert(grid.dimension() < 3 ? plans.begin() : plans.end(), small);
  }
  plans.emplace_back();  // a kernel with much arithmetic gains nothing
  return plans;
}

/// Neighbors shift in opposite directions, which a ring of an odd number of them cannot.
int room_to_shift(const Grid& grid, const Workload& work, const Blocking& wanted) {
  constexpr int least_worthwhile = 6;
  constexpr int block_over_room = 8;
  if (work.shift == Cell{} || wanted.in_place == false || is_open(grid, 0)) return 0;
  if (!wanted.in_place && (wanted.depth == 1 || wanted.deep_halo == true)) return 0;
  const int threads = resources_of(grid).threads;
  const Box block = largest_block(grid);
  int room = wanted.depth.value_or(most_steps_per_pass);
  for (const int axis : {1, 2}) {
    if (!wanted.in_place && !wanted.depth && work.shift[axis] > 0)
      room = std::min(room, block.extent(axis) / block_over_room / work.shift[axis]);
    if (!is_open(grid, axis)) continue;
    if (grid.is_periodic(axis) && grid.decomposition().naming().dims()[axis] % 2 == 1) return 0;
    if (work.reach[axis] > 0)
      room = std::min(room, grid.decomposition().thinnest(axis) / (2 * work.reach[axis]));
  }
  if (wanted.in_place || room == 0) return room;

  const Tiling tiling =
      tiling_for(grid, work, {true, room, false, largest_tile(grid, wanted), room});
  const bool keeps_threads_busy =
      threads == 1 || (grid.comm().size() == 1 && block.extent(1) >= 3 * threads * tiling.size.y);
  const bool pays = outgrows_caches(grid, block, work.resident_bytes) && keeps_threads_busy &&
                    (wanted.depth || room >= least_worthwhile) &&
                    tiling.size.y >= room * work.reach.y / 2;
  return pays ? room : 0;
}

/// In the long runs of a 3-D tile, Zen's hardware does better alone.
bool looks_ahead(const Grid& grid, const Workload& work) {
  return grid.dimension() > 1 &&
         (grid.dimension() == 2 || !resources_of(grid).is_shared_cache_fast) &&
         outgrows_caches(grid, grid.owned(), work.resident_bytes);
}

/// The cache holds the planes that all steps of a tile span; in 2-D the rows. Rows stay whole if
/// that leaves enough of them.
Tiling tiling_for(const Grid& grid, const Workload& work, const BlockingPlan& plan) {
  const int inner = grid.dimension() - 1;
  Tiling tiling{{whole_axis, whole_axis, whole_axis}, work.reach, inner};
  if (on_gpu) return tiling;
  const int width = largest_block(grid).extent(0);
  const int line = cache_line_bytes / work.value_bytes;
  const std::int64_t planes = 1 + (std::int64_t{plan.depth} * work.levels + 1) * work.reach[inner];
  const int spared = plan.room > 0 ? (work.resident_bytes - work.constant_bytes) / 2 : 0;
  const std::int64_t section = plan.tile_bytes / (work.resident_bytes - spared) / planes;
  const std::int64_t least_rows = inner == 2 ? 4 + 4 * work.reach.y : 1;
  std::int64_t box = width;
  if (width * least_rows > section && plan.room == 0) {
    const std::int64_t pieces = width / std::max(section / least_rows, std::int64_t{32} * line) + 1;
    if (pieces > 1) {
      box = tiling.size.x = static_cast<int>((width / pieces / line + 1) * line);
      tiling.lag.x = (work.reach.x + line - 1) / line * line;  // which keeps the loads aligned
    }
  }
  if (inner == 2) {
    tiling.size.y = static_cast<int>(
        std::clamp<std::int64_t>(section / box - std::int64_t{2} * work.reach.y, 2, whole_axis));
    if (plan.room > 0) tiling.size.y = std::min(tiling.size.y, most_rows_in_place);
    box *= std::min(tiling.size.y, largest_block(grid).extent(1));
  }
  const std::int64_t worthwhile = std::min<std::int64_t>(cells_per_box, section);
  if (inner > 0) tiling.size[inner] = static_cast<int>(1 + worthwhile / box);
  if (inner == 2 && work.reach.z > 1 && plan.tile_bytes > resources_of(grid).core_cache) {
    // A wide stencil's planes outgrow a core's own cache. A few of their rows at a time do not.
    const std::int64_t spanned = std::int64_t{2} * work.reach.z + 2;
    const std::int64_t row_bytes = std::min(width, tiling.size.x) * std::int64_t{work.value_bytes};
    tiling.size.z = std::max(tiling.size.z, 2 * work.reach.z);
    tiling.rows_at_once = static_cast<int>(
        std::max<std::int64_t>(8, resources_of(grid).core_cache * 3 / 8 / spanned / row_bytes -
                                      std::int64_t{2} * work.reach.y));
  }
  if (inner == 2) tiling.size.z += tiling.size.z % 2;  // the loops take two planes at once
  return tiling;
}

}  // namespace cartwright::detail
