#include "pass.hpp"

#include <cartwright/grid/overlap.hpp>

#include "stray_reads.hpp"

#include <algorithm>
#include <limits>

namespace cartwright::detail {
namespace {

// A shell across x narrower than a cache line of doubles would cost as much, without SIMD.
constexpr int x_shell_multiple = 8;

bool is_skylake() {
#ifdef __x86_64__
  return __builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake");
#else
  return false;
#endif
}

const AllowedReads& reads_of(const AnyInput& input) {
  return input.plan ? input.plan->state().allowed : input.field.grid().state().pointwise_reads;
}

/// The axes along which all components have a value on the upper wall.
Axes common_extension(const FieldState& field) {
  Axes common = 7;
  for (int i = 0; i < (is_mixed(field.at) ? field.components : 1); ++i)
    common &= extension_of(field.grid, field.at, i);
  return common;
}

Axes extension_of(const StageState& stage) {
  if (stage.outputs.empty()) {
    const FieldState& first = stage.inputs.front().field.state();
    return stage.is_sparse                              ? joint_extension(first)
           : is_mixed(first.at) && first.components > 1 ? 0
                                                        : common_extension(first);
  }
  Axes extension = 0;
  for (const Output& output : stage.outputs) extension |= joint_extension(output.field.state());
  return extension;
}

const HaloPlan& own_cell_plan(const Grid& grid) {
  return plan_for(grid, Stencil({Offset(grid.dimension(), 0)}, "pointwise"));
}

bool writes_an_input(const StageState& stage, bool with_neighbors) {
  return std::ranges::any_of(stage.inputs, [&](const AnyInput& input) {
    return (input.plan || !with_neighbors) &&
           std::ranges::any_of(stage.outputs, [&](const Output& output) {
             return same_field(memory_owner(output), input.field);
           });
  });
}

}  // namespace

std::vector<Exchange> start_all(std::span<const Refresh> refreshes) {
  std::vector<Exchange> exchanges;
  for (const Refresh& refresh : refreshes) {
    if (refresh.has_messages()) exchanges.push_back(refresh.start());
  }
  return exchanges;
}

bool FreshGhosts::add(const Walls& walls) {
  const std::tuple<const void*, const HaloState*, Axes> key{walls.data, walls.plan,
                                                            walls.extension};
  if (std::ranges::find(fresh_, key) != fresh_.end()) return false;
  fresh_.push_back(key);
  return true;
}

void FreshGhosts::spoil(const void* data) {
  std::erase_if(fresh_, [&](const auto& key) { return std::get<0>(key) == data; });
}

Pass::Pass(const StageState& stage, const Grid& grid, int first_input)
    : stage_(&stage), grid_(&grid), first_input_(first_input) {
  check_stage(stage, grid);
  extension_ = extension_of(stage);
  for (const Output& output : stage.outputs) {
    const FieldState& field = memory_owner(output).state();
    if (field.values.is_foreign() && (extension_ & ~joint_extension(field)) != 0)
      check_fit(own_cell_plan(grid).state(), memory_owner(output), extension_);
  }
  plans_.reserve(stage.inputs.size());
  for (const auto& [field, plan, needs_exchange] : stage.inputs) {
    // On an upper wall, even the value at the kernel's own index may be a ghost.
    const bool reads_ghosts = !stage.is_sparse && !field.state().is_scratch &&
                              (extension_ & ~common_extension(field.state())) != 0;
    const HaloState* reads = plan           ? &plan->state()
                             : reads_ghosts ? &own_cell_plan(grid).state()
                                            : nullptr;
    if (reads != nullptr) check_fit(*reads, field, extension_);
    const bool refreshes = reads != nullptr && (needs_exchange || extension_ != 0);
    plans_.push_back(refreshes ? &extended(*reads, grid, extension_) : nullptr);
  }
}

KernelCall Pass::bind(std::span<const Clock> clocks, FreshGhosts& fresh) const {
  KernelCall call{this};
  bool is_foreign = false;
  call.sources.reserve(plans_.size());
  for (std::size_t i = 0; i < plans_.size(); ++i) {
    const AnyInput& input = stage_->inputs[i];
    const FieldState& field = input.field.state();
    const Layout& layout = field.values.block().for_reads;
    const Reach reach = reach_of(input);
    const Cell above = reach.above;
    call.sources.push_back(
        {.data = field.values.data(),
         .layout = layout,
         .step = field.clock.step,
         .time = field.clock.time(),
         .dt = std::numeric_limits<double>::quiet_NaN(),
         .lead = layout.distance(0, above.z > 0 ? 0 : above.y, above.z),
         .reach = {reach.either_way(0), reach.either_way(1), reach.either_way(2)},
         .rules = reads_of(input).rules(),
         .stray = grid_->state().stray.data(),
         .last_component = static_cast<unsigned>(field.components - 1),
         .input = static_cast<std::int16_t>(first_input_ + i),
         .is_screened = reads_of(input).is_screened()});
    is_foreign = is_foreign || field.values.is_foreign();
    if (plans_[i] == nullptr) continue;
    const Walls walls(field, plans_[i], extension_);
    if (fresh.add(walls)) call.refreshes.push_back({walls, field.values});
  }
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    const FieldState& field = stage_->outputs[i].field.state();
    const Storage& values = memory_owner(stage_->outputs[i]).state().values;
    call.targets.push_back({values.data(), values.layout(), field.components});
    is_foreign = is_foreign || values.is_foreign();
    fresh.spoil(values.data());
    if (!lies_on_walls(field)) continue;
    Walls& walls = call.imposed.emplace_back(field);
    walls.data = values.data();
    walls.layout = values.layout();
    walls.clock = clocks[i];
  }
  if (!is_foreign || stage_->is_sparse) return call;
  for (const AnyInput& input : stage_->inputs) call.memory.push_back(input.field.state().values);
  for (const Output& output : stage_->outputs)
    call.memory.push_back(memory_owner(output).state().values);
  return call;
}

/// A tile keeps all rows or planes that the stencil spans in half of a core's cache, so that each
/// value comes from memory once.
LoopTuning Pass::tuning() const {
  LoopTuning tuning;
  if (stage_->outputs.empty() || stage_->inputs.empty()) return tuning;
  const int outer_axis = grid_->dimension() - 1;
  std::int64_t output_bytes = 0;
  for (const Output& output : stage_->outputs) output_bytes += bytes_per_cell(output.field);
  std::int64_t bytes = output_bytes;
  std::int64_t window_bytes = 0;
  for (const AnyInput& input : stage_->inputs) {
    const Reach reach = reach_of(input);
    bytes += bytes_per_cell(input.field);
    window_bytes += std::int64_t{bytes_per_cell(input.field)} *
                    (reach.below[outer_axis] + 1 + reach.above[outer_axis]);
  }
  const Box owned = grid_->owned();
  // All components must begin their lines alike. A line that was just read is in the cache already.
  tuning.streaming = outgrows_caches(*grid_, owned, bytes) && stage_->outputs.size() == 1 &&
                     !writes_an_input(*stage_, /*with_neighbors=*/false);
  // Prefetching for a kernel with several inputs gains a tenth on Zen, and loses as much on
  // Skylake.
  tuning.prefetches = tuning.streaming && (stage_->inputs.size() == 1 || !is_skylake());
  if (!tuning.streaming) window_bytes += output_bytes;

  constexpr std::int64_t least_rows = 8;
  constexpr std::int64_t width_multiple = 256;
  const std::int64_t tile_cells = grid_->state().resources.core_cache / 2 / window_bytes;
  const std::int64_t width = outer_axis == 2 ? tile_cells / least_rows : tile_cells;
  tuning.tile_width = static_cast<int>((width / width_multiple + 1) * width_multiple);
  if (outer_axis == 2) {
    tuning.tile_rows = static_cast<int>(
        std::max(least_rows, tile_cells / std::min(tuning.tile_width, owned.extent(0))));
  }
  return tuning;
}

Box Pass::core(std::span<const Refresh> refreshes) const {
  if (stage_->color && writes_an_input(*stage_, /*with_neighbors=*/true)) return {};
  Reach widest;
  for (const Refresh& refresh : refreshes) {
    const Reach& reach = refresh.walls.plan->reach;
    for (int axis = 0; axis < 3; ++axis) {
      widest.below[axis] = std::max(widest.below[axis], reach.below[axis]);
      widest.above[axis] = std::max(widest.above[axis], reach.above[axis]);
    }
  }
  for (int* width : {&widest.below.x, &widest.above.x}) {
    *width = (*width + x_shell_multiple - 1) / x_shell_multiple * x_shell_multiple;
  }
  return core_of(*grid_, widest);
}

/// Those ghosts are one cache miss each if they are set ahead of the pass, and nearly free then.
/// That needs them to be read by their own row alone, and there by one cell, so that no other
/// thread or tile needs them.
bool Pass::defers_x_walls(const KernelCall& call, const Refresh& refresh) const {
  const HaloState& plan = *refresh.walls.plan;
  return !on_gpu && grid_->dimension() == 3 && !stage_->outputs.empty() && extension_ == 0 &&
         refresh.walls.field->at == At::centers && !plan.has_diagonals &&
         plan.reach.either_way(0) == 1 && call.memory.empty() &&
         std::ranges::all_of(call.sources, &Source::is_screened);
}

void KernelCall::update(const Box& cells, const LoopTuning& tuning) const {
  const Box box = extended(pass->grid(), cells, pass->extension());
  memory.empty() ? pass->stage().update({sources, targets, ticket, start}, box, tuning)
                 : update_foreign(*this, box, tuning);
  for (const Walls& walls : imposed) walls.impose(cells, tuning.in_a_kernel);
}

void KernelCall::run() const {
  const Box owned = pass->grid().owned();
  std::vector<const Walls*> deferred;
  for (const Refresh& refresh : refreshes) {
    const bool defers = pass->defers_x_walls(*this, refresh);
    refresh.walls.fill(owned, /*in_a_kernel=*/false, defers ? 6 : 7);
    if (defers) deferred.push_back(&refresh.walls);
  }
  std::vector<Exchange> exchanges = start_all(refreshes);
  const std::function<void(const Box&)> fill_x_walls = [&](const Box& rows) {
    for (const Walls* walls : deferred) walls->fill(rows, /*in_a_kernel=*/true, /*axes=*/1);
  };
  LoopTuning loops = pass->tuning();
  // A user's components may begin anywhere in a line.
  if (!memory.empty() && !targets.empty() && targets[0].components > 1) loops.streaming = false;
  if (!deferred.empty()) loops.prepare_rows = &fill_x_walls;
  update_during(exchanges, pass->grid(), owned, pass->core(refreshes),
                [&](const Box& cells) { update(cells, loops); });
}

void run_once(const StageState& stage) {
  const Pass pass(stage, first_field_of(stage).grid());
  const StrayWatch watch({&stage, 1});
  for (const AnyInput& input : stage.inputs) impose_walls(input.field.state());
  const auto timed = std::ranges::find_if(stage.inputs, [](const AnyInput& input) {
    return input.field.state().clock.given_time.has_value();
  });
  std::vector<Clock> clocks;
  for (const Output& output : stage.outputs) {
    const bool is_read = std::ranges::any_of(
        stage.inputs, [&](const AnyInput& input) { return same_field(input.field, output.field); });
    const bool follows = !is_read && timed != stage.inputs.end();
    clocks.push_back((follows ? timed->field : output.field).state().clock);
  }
  FreshGhosts fresh;
  KernelCall call = pass.bind(clocks, fresh);
  const AnyField& lead = stage.inputs.empty()          ? first_field_of(stage)
                         : timed != stage.inputs.end() ? timed->field
                                                       : stage.inputs.front().field;
  const Clock& now = lead.state().clock;
  call.start = {now.step, now.time()};
  call.run();
  for (std::size_t i = 0; i < clocks.size(); ++i) stage.outputs[i].field.state().clock = clocks[i];
  watch.report();
}

}  // namespace cartwright::detail
