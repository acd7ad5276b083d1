#include "blocked_steps.hpp"

#include "deep_halo.hpp"
#include "levels.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

// Intel's cores have few misses in flight, and would stall on the prefetches for a longer piece.
constexpr int cells_per_burst = 512;

/// Passes of several levels. With a deep halo, each level covers what the later ones still need.
/// Without, each covers what needs no news from other ranks, and the rim follows level by level.
class BlockedSteps {
 public:
  BlockedSteps(Sequence& sequence, const Workload& work, const BlockingPlan& plan,
               const DeepHalo* deep)
      : sequence_(sequence),
        grid_(sequence.grid()),
        domain_(grid_.domain()),
        reach_(work.reach),
        tiling_(tiling_for(grid_, work, plan)),
        deep_(deep),
        threads_(on_gpu ? 1 : threads_for(grid_.owned())),
        looks_ahead_(!on_gpu && looks_ahead(grid_, work)) {}

  void take(int steps) {
    const Levels pass = bind(steps);
    for (const Refresh& refresh : pass.first_refreshes) refresh.walls.fill(grid_.owned());
    for (Exchange& exchange : start(pass.first_refreshes)) exchange.wait();
    Frustum region = interior_of(grid_, reach_);
    if (deep_ != nullptr) region.first = region.at(1 - pass.count());
    for (const auto& round : share_out(region, pass.count(), reach_, grid_.dimension(), threads_)) {
      on_threads("cartwright::grid::iterate", static_cast<int>(round.size()),
                 [&](int part) { walk(pass, round[part]); });
    }
    if (deep_ != nullptr) return;
    update_rims(
        grid_, region, pass.count(), [&](int level) { return start(pass.levels[level].arriving); },
        [&](int level, const Box& box) { pass.levels[level].update(box, {}); });
  }

 private:
  Levels bind(int steps) {
    Levels pass(sequence_);
    for (std::size_t i = 0; i < steps * sequence_.passes().size(); ++i) {
      KernelCall call = sequence_.next();
      for (std::size_t copy = 0; deep_ != nullptr && copy < deep_->coefficients.size(); ++copy) {
        const Storage& values = deep_->coefficients[copy].state().values;
        call.sources[1 + copy].data = values.data();
        call.sources[1 + copy].layout = values.block().for_reads;
      }
      pass.add(std::move(call));
    }
    return pass;
  }

  [[nodiscard]] std::vector<Exchange> start(const std::vector<Refresh>& refreshes) const {
    if (deep_ == nullptr) return start_all(refreshes);
    std::vector<Exchange> exchanges;
    exchanges.reserve(refreshes.size());
    for (const Refresh& refresh : refreshes)
      exchanges.push_back(start_messages(deep_->plan.state(), refresh.values, /*forwards=*/true));
    return exchanges;
  }

  void walk(const Levels& pass, const Frustum& part) const {
    Lookahead lookahead;
    LoopTuning tuning{.tile_rows = tiling_.rows_at_once, .in_a_kernel = !on_gpu};
    if (looks_ahead_) tuning.lookahead = &lookahead;
    if (looks_ahead_ && grid_.dimension() == 2 && !resources_of(grid_).is_shared_cache_fast)
      tuning.tile_width = cells_per_burst;
    Level wrapped;
    Tiles(part, pass.count(), tiling_).walk([&](int level, const Box& box) {
      if (looks_ahead_ && level == 0) aim(lookahead, pass, tiling_, box, tuning.way);
      update_wrapped(pass.levels[level], wrapped, box, {}, /*axis=*/0, tuning);
    });
  }

  /// Beyond a periodic face, kernels see the cells' true indices. `box` lies `away` from its place.
  void update_wrapped(const Level& level, Level& wrapped, const Box& box, Cell away, int axis,
                      const LoopTuning& tuning) const {
    if (intersection(box, domain_) == box) {
      if (away == Cell{}) return level.update(box, tuning);
      wrapped = level;
      const auto move = [&](Layout& layout) {
        layout.shift += layout.distance(away.x, away.y, away.z);
      };
      for (Source& source : wrapped.calls.front().sources) move(source.layout);
      move(wrapped.calls.front().targets.front().layout);
      for (Walls& walls : wrapped.walls) move(walls.layout);
      return wrapped.update(box, tuning);
    }
    const int period = domain_.end[axis];
    for (const int shift : {-period, 0, period}) {
      away[axis] = shift;
      const Box part = box.with_range(axis, std::max(box.begin[axis], shift) - shift,
                                      std::min(box.end[axis] - shift, period));
      if (!part.empty()) update_wrapped(level, wrapped, part, away, axis + 1, tuning);
    }
  }

  Sequence& sequence_;
  const Grid& grid_;
  Box domain_;
  Cell reach_;
  Tiling tiling_;
  const DeepHalo* deep_;
  int threads_;
  bool looks_ahead_;
};

}  // namespace

void take_blocked_steps(Sequence& sequence, const Workload& work, const BlockingPlan& plan) {
  const DeepHalo* deep = nullptr;
  if (plan.deep_halo) {
    sequence.spoil_ghosts();
    deep = &prepare_deep_halo(sequence.passes().front().stage().inputs, work, plan.depth);
  }
  BlockedSteps blocked(sequence, work, plan, deep);
  take_in_passes(sequence, work.steps, plan.depth, [&](int depth) {
    blocked.take(depth);
    return depth;
  });
}

}  // namespace cartwright::detail
