#include "blocked_steps.hpp"

#include "deep_halo.hpp"
#include "lookahead.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// Calls that can follow each other on any box, since none reads beyond a cell what another writes.
struct Level {
  std::vector<KernelCall> calls;
  std::vector<Refresh> arriving = {};  // the messages that its rim waits for
  std::vector<Walls> walls = {};       // that later levels read of what it writes

  [[nodiscard]] bool writes(const void* data) const {
    return std::ranges::any_of(calls, [&](const KernelCall& call) {
      return std::ranges::count(call.targets, data, &Target::data) > 0;
    });
  }

  [[nodiscard]] bool reads_around(const Target& target) const {
    for (const KernelCall& call : calls) {
      for (std::size_t i = 0; i < call.sources.size(); ++i) {
        if (call.sources[i].data == target.data && call.pass->refreshed_by(i) != nullptr)
          return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool can_take(const KernelCall& call) const {
    return call.refreshes.empty() &&
           std::ranges::none_of(call.targets, [&](const Target& to) { return reads_around(to); });
  }
};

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
        deep_(deep) {
    const bool is_flat = std::ranges::any_of(
        sequence.passes(), [](const Pass& pass) { return pass.stage().has_flat_loops; });
    threads_ = is_flat || on_gpu ? 1 : threads_for(grid_.owned());
    looks_ahead_ = !is_flat && grid_.dimension() > 1 &&
                   outgrows_caches(grid_, grid_.owned(), work.resident_bytes);
  }

  void take(int steps) {
    bind(steps);
    const auto count = static_cast<int>(levels_.size());
    for (const Refresh& refresh : first_refreshes_) refresh.walls.fill(grid_.owned());
    exchange(first_refreshes_);
    const Frustum region = region_for(count);
    for (const auto& round : share_out(region, count, reach_, grid_.dimension(), threads_)) {
      on_threads("cartwright::grid::iterate", static_cast<int>(round.size()),
                 [&](int part) { walk(round[part]); });
    }
    for (int level = 1; level < count && deep_ == nullptr; ++level) {
      exchange(levels_[level].arriving);
      for (const Box& rim : boxes_around(grid_.owned(), region.at(level)))
        update(levels_[level], rim, {});
    }
  }

 private:
  /// Walls are set as soon as the cells that they mirror are written, or else before the pass.
  void bind(int steps) {
    levels_.clear();
    first_refreshes_.clear();
    for (std::size_t i = 0; i < steps * sequence_.passes().size(); ++i) {
      KernelCall call = sequence_.next();
      for (std::size_t copy = 0; deep_ != nullptr && copy < deep_->coefficients.size(); ++copy) {
        const Storage& values = deep_->coefficients[copy].state().values;
        call.sources[1 + copy].data = values.data();
        call.sources[1 + copy].layout = values.block().for_reads;
      }
      if (levels_.empty() || !levels_.back().can_take(call)) levels_.emplace_back();
      for (const Refresh& refresh : call.refreshes) {
        const auto writer = std::find_if(levels_.rbegin(), levels_.rend(), [&](const Level& level) {
          return level.writes(refresh.walls.data);
        });
        if (writer != levels_.rend()) writer->walls.push_back(refresh.walls);
        (writer != levels_.rend() ? levels_.back().arriving : first_refreshes_).push_back(refresh);
      }
      levels_.back().calls.push_back(std::move(call));
    }
  }

  void exchange(const std::vector<Refresh>& refreshes) const {
    std::vector<Exchange> exchanges;
    for (const Refresh& refresh : refreshes) {
      if (deep_ != nullptr) {
        exchanges.push_back(start_messages(deep_->plan.state(), refresh.values, /*forwards=*/true));
      } else if (refresh.has_messages()) {
        exchanges.push_back(refresh.start());
      }
    }
    for (Exchange& each : exchanges) each.wait();
  }

  [[nodiscard]] Frustum region_for(int levels) const {
    Frustum region{grid_.owned(), {}};
    for (int axis = 0; axis < grid_.dimension(); ++axis) {
      const bool periodic = grid_.is_periodic(axis);
      if (periodic || region.first.begin[axis] > 0) region.drift.begin[axis] = reach_[axis];
      if (periodic || region.first.end[axis] < domain_.end[axis])
        region.drift.end[axis] = -reach_[axis];
    }
    if (deep_ != nullptr) region.first = region.at(1 - levels);
    return region;
  }

  void walk(const Frustum& part) const {
    Lookahead lookahead;
    Level wrapped;
    walk_tiles(part, static_cast<int>(levels_.size()), tiling_, [&](int level, const Box& box) {
      if (looks_ahead_ && level == 0) aim(lookahead, box);
      update_wrapped(levels_[level], wrapped, box, {}, /*axis=*/0,
                     on_gpu ? LoopTuning{} : lookahead.tuning_for(box));
    });
  }

  /// At what the tile after the one that begins with `first` will be the first to touch.
  void aim(Lookahead& lookahead, const Box& first) const {
    const int inner = tiling_.inner_axis;
    const auto count = static_cast<int>(levels_.size());
    Box fresh = first.with_range(inner, first.end[inner], first.end[inner] + tiling_.size[inner]);
    for (int axis = 0; axis < inner; ++axis) {
      if (tiling_.size[axis] >= grid_.owned().extent(axis)) continue;
      fresh.begin[axis] -= count * tiling_.lag[axis];
      fresh.end[axis] += reach_[axis];
    }
    lookahead.restart(first.size() * count);
    for (const Sequence::Role& role : sequence_.roles()) {
      const Storage& values = role.field.state().values;
      const BlockLayout& block = values.block();
      const bool leads = levels_.front().reads_around({values.data(), {}, 0});
      const int lead = leads ? reach_[inner] : 0;
      lookahead.add(values.data(), block.layout, block.components, block.value_bytes,
                    fresh.with_range(inner, fresh.begin[inner] + lead, fresh.end[inner] + lead));
    }
  }

  /// Beyond a periodic face, kernels see the cells' true indices. `box` lies `away` from its place.
  void update_wrapped(const Level& level, Level& wrapped, const Box& box, Cell away, int axis,
                      const LoopTuning& tuning) const {
    if (intersection(box, domain_) == box) {
      if (away == Cell{}) return update(level, box, tuning);
      wrapped = level;
      const auto move = [&](Layout& layout) {
        layout.shift += layout.distance(away.x, away.y, away.z);
      };
      for (Source& source : wrapped.calls.front().sources) move(source.layout);
      move(wrapped.calls.front().targets.front().layout);
      for (Walls& walls : wrapped.walls) move(walls.layout);
      return update(wrapped, box, tuning);
    }
    const int period = domain_.end[axis];
    for (const int shift : {-period, 0, period}) {
      away[axis] = shift;
      const Box part = box.with_range(axis, std::max(box.begin[axis], shift) - shift,
                                      std::min(box.end[axis] - shift, period));
      if (!part.empty()) update_wrapped(level, wrapped, part, away, axis + 1, tuning);
    }
  }

  static void update(const Level& level, const Box& box, const LoopTuning& tuning) {
    for (const KernelCall& call : level.calls) call.update(box, tuning);
    for (const Walls& walls : level.walls) walls.fill(box, tuning.in_a_kernel);
  }

  Sequence& sequence_;
  const Grid& grid_;
  Box domain_;
  Cell reach_;
  Tiling tiling_;
  const DeepHalo* deep_;
  int threads_;
  bool looks_ahead_;
  std::vector<Level> levels_;
  std::vector<Refresh> first_refreshes_;
};

}  // namespace

void take_blocked_steps(Sequence& sequence, const Workload& work, const BlockingPlan& plan) {
  const DeepHalo* deep = nullptr;
  if (plan.deep_halo) {
    sequence.spoil_ghosts();
    deep = &prepare_deep_halo(sequence.passes().front().stage().inputs, work, plan.depth);
  }
  BlockedSteps blocked(sequence, work, plan, deep);
  // Passes of nearly equal depth leave no short one at the end.
  std::int64_t left = work.steps;
  for (std::int64_t passes = (work.steps - 1) / plan.depth + 1; passes > 0; --passes) {
    const std::int64_t depth = (left - 1) / passes + 1;
    blocked.take(static_cast<int>(depth));
    left -= depth;
    if (sequence.watch().ends_early(passes - 1)) return;
  }
}

}  // namespace cartwright::detail
