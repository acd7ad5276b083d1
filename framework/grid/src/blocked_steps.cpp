#include "blocked_steps.hpp"

#include "deep_halo.hpp"
#include "lookahead.hpp"
#include "walls.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// Passes of several steps. With a deep halo, each step covers what the later ones still need.
/// Without, each covers what needs no news from other ranks, and the rim follows step by step.
class BlockedSteps {
 public:
  BlockedSteps(const Pass& pass, const Stepper& stepper, const Workload& work,
               const BlockingPlan& plan, const DeepHalo* deep)
      : stepper_(stepper),
        inputs_(pass.inputs()),
        field_(pass.inputs().front().field),
        grid_(field_.grid()),
        domain_(grid_.domain()),
        reach_(work.reach),
        tiling_(tiling_for(grid_, work, plan)),
        deep_(deep),
        threads_(stepper.has_flat_loops ? 1 : threads_for(grid_.owned())),
        looks_ahead_(!stepper.has_flat_loops && grid_.dimension() > 1 &&
                     outgrows_caches(grid_, grid_.owned(), work.bytes_per_cell())),
        sources_(deep != nullptr ? pass.sources(deep->coefficients) : pass.sources()),
        last_step_(field_.step() + work.steps) {
    grid_.halo().apply_boundaries(field_);
  }

  void take(int steps) {
    FieldState& field = field_.state();
    (deep_ != nullptr ? deep_->plan : grid_.halo()).exchange(field_);
    const Frustum region = region_for(steps);
    for (const auto& round : share_out(region, steps, reach_, grid_.dimension(), threads_)) {
      on_threads("cartwright::grid::iterate", static_cast<int>(round.size()),
                 [&](int part) { walk(round[part], steps); });
    }
    for (int step = 0; step < steps; ++step) {
      if (step > 0 && deep_ == nullptr) {
        grid_.halo().exchange(field_);
        std::vector<Source> sources = sources_;
        for (const Box& rim : boxes_around(grid_.owned(), region.at(step)))
          update(sources, 0, rim, {}, {});
      }
      std::swap(field.values, next());
      ++field.step;
    }
  }

 private:
  [[nodiscard]] Storage& next() const { return second_buffer(field_.state()); }

  [[nodiscard]] Frustum region_for(int steps) const {
    Frustum region{grid_.owned(), {}};
    for (int axis = 0; axis < grid_.dimension(); ++axis) {
      const bool periodic = grid_.is_periodic(axis);
      if (periodic || region.first.begin[axis] > 0) region.drift.begin[axis] = reach_[axis];
      if (periodic || region.first.end[axis] < domain_.end[axis])
        region.drift.end[axis] = -reach_[axis];
    }
    if (deep_ != nullptr) region.first = region.at(1 - steps);
    return region;
  }

  void walk(const Frustum& part, int steps) const {
    std::vector<Source> sources = sources_;
    Lookahead lookahead;
    walk_tiles(part, steps, tiling_, [&](int step, const Box& box) {
      if (looks_ahead_ && step == 0) aim(lookahead, box, steps);
      update_wrapped(sources, step, box, {}, /*axis=*/0,
                     on_gpu ? LoopTuning{} : lookahead.tuning_for(box));
    });
  }

  /// At what the tile after the one that begins with `first` will be the first to touch.
  void aim(Lookahead& lookahead, const Box& first, int steps) const {
    const int inner = tiling_.inner_axis;
    Box fresh = first.with_range(inner, first.end[inner], first.end[inner] + tiling_.size[inner]);
    for (int axis = 0; axis < inner; ++axis) {
      if (tiling_.size[axis] >= grid_.owned().extent(axis)) continue;
      fresh.begin[axis] -= steps * tiling_.lag[axis];
      fresh.end[axis] += reach_[axis];
    }
    lookahead.restart(first.size() * steps);
    const auto add = [&](std::size_t input, const void* data, const Box& box) {
      const FieldState& field = inputs_[input].field.state();
      lookahead.add(data, sources_[input].layout, field.components, field.type.bytes, box);
    };
    add(0, field_.state().values.data(),
        fresh.with_range(inner, fresh.begin[inner] + reach_[inner],
                         fresh.end[inner] + reach_[inner]));
    add(0, next().data(), fresh);
    for (std::size_t i = 1; i < sources_.size(); ++i) add(i, sources_[i].data, fresh);
  }

  /// Beyond a periodic face, kernels see the cells' true indices. `box` lies `away` from its place.
  void update_wrapped(std::vector<Source>& sources, int step, const Box& box, Cell away, int axis,
                      const LoopTuning& tuning) const {
    if (intersection(box, domain_) == box) return update(sources, step, box, away, tuning);
    const int period = domain_.end[axis];
    for (const int shift : {-period, 0, period}) {
      away[axis] = shift;
      const Box part = box.with_range(axis, std::max(box.begin[axis], shift) - shift,
                                      std::min(box.end[axis] - shift, period));
      if (!part.empty()) update_wrapped(sources, step, part, away, axis + 1, tuning);
    }
  }

  /// Takes `box` from `step` steps after the field's present one to the next, with its walls.
  void update(std::vector<Source>& sources, int step, const Box& box, Cell away,
              const LoopTuning& tuning) const {
    const FieldState& field = field_.state();
    const Storage& from = step % 2 == 0 ? field.values : next();
    const Storage& to = step % 2 == 0 ? next() : field.values;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const Layout& layout = sources_[i].layout;
      sources[i].layout.shift = layout.shift + layout.distance(away.x, away.y, away.z);
    }
    Source& own = sources.front();
    own.data = from.data();
    own.step = field.step + step;
    stepper_.update(sources, to.data(), box, tuning);
    // A condition may know nothing yet of the step after the last.
    if (own.step + 1 == last_step_) return;
    Walls{grid_.halo().state(), field, to.data(), own.layout, own.step + 1, tuning.in_a_kernel}
        .fill(box);
  }

  const Stepper& stepper_;
  const std::vector<AnyInput>& inputs_;
  AnyField field_;
  const Grid& grid_;
  Box domain_;
  Cell reach_;
  Tiling tiling_;
  const DeepHalo* deep_;
  int threads_;
  bool looks_ahead_;
  std::vector<Source> sources_;
  std::int64_t last_step_;
};

}  // namespace

void take_blocked_steps(const Pass& pass, const Stepper& stepper, const Workload& work,
                        const BlockingPlan& plan) {
  const DeepHalo* deep =
      plan.deep_halo ? &prepare_deep_halo(pass.inputs(), work, plan.depth) : nullptr;
  second_buffer(pass.inputs().front().field.state());
  BlockedSteps blocked(pass, stepper, work, plan, deep);
  // Passes of nearly equal depth leave no short one at the end.
  std::int64_t left = work.steps;
  for (std::int64_t passes = (work.steps - 1) / plan.depth + 1; passes > 0; --passes) {
    const std::int64_t depth = (left - 1) / passes + 1;
    blocked.take(static_cast<int>(depth));
    left -= depth;
    if (pass.ends_early(passes - 1)) return;
  }
}

}  // namespace cartwright::detail
