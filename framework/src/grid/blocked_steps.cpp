#include "grid/blocked_steps.hpp"

#include "grid/deep_halo.hpp"
#include "grid/walls.hpp"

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
        field_(pass.inputs().front().field),
        grid_(field_.grid()),
        domain_(grid_.domain()),
        reach_(work.reach),
        tiling_(tiling_for(grid_, work, plan)),
        deep_(deep),
        threads_(stepper.has_flat_loops ? 1 : threads_for(grid_.owned())),
        sources_(pass.sources()),
        last_step_(field_.step() + work.steps) {
    for (std::size_t i = 1; deep != nullptr && i < sources_.size(); ++i) {
      sources_[i].data = values_of(deep->coefficients[i - 1]);
      sources_[i].layout = layout_of(deep->coefficients[i - 1]);
    }
    grid_.halo().apply_boundaries(field_);
  }

  void take(int steps) {
    FieldState& field = field_.state();
    (deep_ != nullptr ? deep_->plan : grid_.halo()).start(field_).wait();
    const Frustum region = region_for(steps);
    for (const auto& round : share_out(region, steps, reach_, grid_.dimension(), threads_)) {
      on_threads("cartwright::grid::iterate", static_cast<int>(round.size()), [&](int part) {
        std::vector<Source> sources = sources_;
        walk_tiles(round[part], steps, tiling_, [&](int step, const Box& box) {
          update_wrapped(sources, step, box, {}, /*axis=*/0);
        });
      });
    }
    for (int step = 0; step < steps; ++step) {
      if (step > 0 && deep_ == nullptr) {
        grid_.halo().start(field_).wait();
        std::vector<Source> sources = sources_;
        for (const Box& rim : boxes_around(grid_.owned(), region.at(step)))
          update(sources, 0, rim, {}, /*in_a_kernel=*/false);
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

  /// Beyond a periodic face, kernels see the cells' true indices. `box` lies `away` from its place.
  void update_wrapped(std::vector<Source>& sources, int step, const Box& box, Cell away,
                      int axis) const {
    if (intersection(box, domain_) == box) return update(sources, step, box, away, !on_gpu);
    const int period = domain_.end[axis];
    for (const int shift : {-period, 0, period}) {
      away[axis] = shift;
      const Box part = box.with_range(axis, std::max(box.begin[axis], shift) - shift,
                                      std::min(box.end[axis] - shift, period));
      if (!part.empty()) update_wrapped(sources, step, part, away, axis + 1);
    }
  }

  /// Takes `box` from `step` steps after the field's present one to the next, with its walls.
  void update(std::vector<Source>& sources, int step, const Box& box, Cell away,
              bool in_a_kernel) const {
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
    stepper_.update(sources, to.data(), box,
                    in_a_kernel ? LoopTuning{.in_a_kernel = true} : LoopTuning{});
    // A condition may know nothing yet of the step after the last.
    if (own.step + 1 == last_step_) return;
    Walls{grid_.halo().state(), field, to.data(), own.layout, own.step + 1, in_a_kernel}.fill(box);
  }

  const Stepper& stepper_;
  AnyField field_;
  const Grid& grid_;
  Box domain_;
  Cell reach_;
  Tiling tiling_;
  const DeepHalo* deep_;
  int threads_;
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
  }
  pass.report_stray_read();
}

}  // namespace cartwright::detail
