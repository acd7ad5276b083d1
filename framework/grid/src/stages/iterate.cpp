#include <cartwright/error.hpp>

#include "accord.hpp"
#include "blocked_steps.hpp"
#include "deep_halo.hpp"
#include "shifting_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace cartwright::detail {

/// For each list of kernels, and for calls too short for the deepest pass, for each length.
struct BlockingTrials {
  std::map<std::tuple<std::size_t, std::int64_t, std::size_t, bool>, PlanRace> races;
};

namespace {

int bytes_used(const Sequence::Role& role) {
  return static_cast<int>(std::ceil(role.read_share * bytes_per_cell(role.field)));
}

void add_stage(Workload& work, const Sequence& sequence, const Pass& pass) {
  const StageState& stage = pass.stage();
  bool waits = false;
  for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
    const AnyInput& input = stage.inputs[i];
    const int bytes = bytes_used(sequence.role_of(input.field));
    const bool changes = sequence.role_of(input.field).is_written;
    const bool is_sent = changes && input.plan;
    waits = waits || (changes && pass.refreshed_by(i) != nullptr);
    work.loaded_bytes += bytes * (is_sent ? 1 + input.plan->state().neighbors : 1);
    work.streamed_bytes += bytes;
    work.sent_bytes += is_sent ? bytes : 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int reach = reach_of(input).either_way(axis);
      if (changes) work.reach[axis] = std::max(work.reach[axis], reach);
      work.widest[axis] = std::max(work.widest[axis], reach);
    }
  }
  for (const Output& output : stage.outputs) work.streamed_bytes += bytes_per_cell(output.field);
  work.levels += waits ? 1 : 0;
}

Workload workload_of(const Sequence& sequence, std::int64_t steps) {
  Workload work{.steps = steps, .value_bytes = sequence.first_field().type.bytes};
  for (const Sequence::Role& role : sequence.roles()) {
    work.resident_bytes += bytes_used(role);
    work.constant_bytes += role.is_written ? 0 : bytes_used(role);
  }
  for (const Pass& pass : sequence.passes()) {
    if (!pass.stage().is_sparse) add_stage(work, sequence, pass);
  }
  work.levels = std::max(work.levels, 1);
  return work;
}

/// A tile sets the ghosts of what it has written, which a later tile of the same color might still
/// read, unless each ghost is read by its own mirror image alone.
bool reads_ghosts_of_its_color(const StageState& stage) {
  return stage.color && std::ranges::any_of(stage.inputs, [&](const AnyInput& input) {
           return input.plan && same_field(input.field, stage.outputs.front().field) &&
                  (input.plan->state().has_diagonals || input.plan->state().reads.radius() > 1 ||
                   input.field.at() != At::centers);
         });
}

bool can_be_tiled(const Sequence& sequence) {
  return std::ranges::none_of(sequence.passes(), reads_ghosts_of_its_color, &Pass::stage) &&
         std::ranges::none_of(sequence.roles(), [](const Sequence::Role& role) {
           return role.field.state().values.is_foreign();
         });
}

/// Whether it is one kernel that replaces one field, with nothing staggered.
bool replaces_one_field(const Sequence& sequence) {
  const StageState& stage = sequence.passes().front().stage();
  if (sequence.passes().size() != 1 || stage.outputs.size() != 1) return false;
  const std::optional<AnyField>& spare = stage.outputs.front().spare;
  const std::optional<AnyField>& own = sequence.first_field().spare;
  return spare && own && same_field(*spare, *own) &&
         std::ranges::all_of(sequence.roles(), [](const Sequence::Role& role) {
           return role.field.at() == At::centers;
         });
}

bool can_work_in_place(const Sequence& sequence, const Accord& accord) {
  return !on_gpu && sequence.grid().dimension() == 3 && !accord.is_viewed &&
         replaces_one_field(sequence);
}

std::vector<BlockingPlan> plans_for(const Sequence& sequence, const Workload& work,
                                    const Accord& accord) {
  if (accord.may_read_view || !can_be_tiled(sequence)) return {{}};
  const FieldState& field = sequence.first_field();
  Blocking wanted = field.blocking;
  if (!replaces_one_field(sequence) || (!accord.can_stand_in && !wanted.deep_halo))
    wanted.deep_halo = false;
  std::vector<BlockingPlan> plans = promising_plans(field.grid, work, wanted);
  if (!plans.front().deep_halo || !accord.is_viewed) return plans;
  // Wider ghosts would need other memory than the views show.
  const Cell width = deep_halo_width(field.grid, work, plans.front().depth);
  if (width.x <= field.ghosts.x && width.y <= field.ghosts.y && width.z <= field.ghosts.z)
    return plans;
  wanted.deep_halo = false;
  return promising_plans(field.grid, work, wanted);
}

void take_single_steps(Sequence& sequence, std::int64_t steps, bool keeps_views_current) {
  for (std::int64_t left = steps; left > 0;) {
    for (std::size_t i = 0; i < sequence.passes().size(); ++i) {
      sequence.next().run();
      if (keeps_views_current) sequence.go_home();
    }
    if (sequence.watch().ends_early(--left)) return;
  }
}

PlanRace& race_for(const Sequence& sequence, std::int64_t steps,
                   const std::vector<BlockingPlan>& plans) {
  FieldState& field = sequence.first_field();
  if (!field.trials) field.trials = std::make_shared<BlockingTrials>();
  std::size_t kernels = 0;
  for (const Pass& pass : sequence.passes())
    kernels = kernels * 31 + pass.stage().update.target_type().hash_code();
  const std::tuple key(kernels, std::min<std::int64_t>(steps, most_steps_per_pass), plans.size(),
                       plans.front().room > 0);
  return field.trials->races.try_emplace(key, plans.size(), field.grid).first->second;
}

void take_steps(Sequence& sequence, std::int64_t steps, const Accord& accord) {
  Workload work = workload_of(sequence, steps);
  if (can_work_in_place(sequence, accord))
    work.shift = shift_for(*sequence.passes().front().refreshed_by(0));
  const auto take = [&](const BlockingPlan& plan, std::int64_t count) {
    sequence.first_field().last_blocking = {
        static_cast<int>(std::clamp<std::int64_t>(count, 1, plan.depth)), plan.deep_halo,
        plan.tile_bytes, plan.room > 0};
    work.steps = count;
    if (plan.room > 0) return take_steps_in_place(sequence, work, plan);
    sequence.allocate_spares();
    plan.is_tiled ? take_blocked_steps(sequence, work, plan)
                  : take_single_steps(sequence, count, accord.may_read_view && accord.is_viewed);
  };
  const std::vector<BlockingPlan> plans = plans_for(sequence, work, accord);
  if (plans.size() == 1 || steps == 0) return take(plans.front(), steps);
  std::vector<int> depths;
  depths.reserve(plans.size());
  for (const BlockingPlan& plan : plans)
    depths.push_back(static_cast<int>(std::min<std::int64_t>(std::max(plan.depth, 2), steps)));
  race_for(sequence, steps, plans)
      .run(sequence.grid(), steps, depths,
           [&](std::size_t plan, std::int64_t count) { take(plans[plan], count); });
}

}  // namespace

void run_steps(std::vector<StageState> stages, std::int64_t steps, double dt) {
  if (stages.empty()) throw InputError("iterate needs at least one stage");
  Sequence sequence(std::move(stages), dt);
  const Accord accord = agree_on_steps(sequence, steps);
  if (steps < 0) throw InputError(fmt::format("iterate takes 0 or more steps, not {}", steps));
  if (!std::isfinite(dt))
    throw InputError(
        fmt::format("a step of the field '{}' cannot be {} long", sequence.first_field().name, dt));
  sequence.begin();
  take_steps(sequence, steps, accord);
  if (accord.is_viewed) sequence.go_home();
  sequence.watch().report();
}

double bytes_to_replace(const Grid& grid) {
  const double field = Field<double>::bytes_per_rank(grid);
  if (on_gpu || grid.dimension() < 3) return field;
  const HaloState& plan = grid.halo().state();
  Workload work{.steps = 1, .levels = 1, .shift = shift_for(plan), .value_bytes = sizeof(double)};
  for (int axis = 0; axis < 3; ++axis) work.reach[axis] = plan.reach.either_way(axis);
  work.resident_bytes = 2 * work.value_bytes;
  const double room = room_to_shift(grid, work, {});
  const auto growth = [&](int axis) {
    return 1 + room * work.shift[axis] / largest_block(grid).extent(axis);
  };
  return room > 0 ? field * (growth(1) * growth(2) - 1) : field;
}

const AnyField& spare_of(const AnyField& field) {
  std::optional<AnyField>& spare = field.state().spare;
  if (!spare) spare = unallocated_like(field);
  return *spare;
}

void run_replacing(StageState stage, std::int64_t steps, double dt) {
  const AnyField& field = stage.outputs.front().field;
  for (const AnyInput& coefficient : std::span(stage.inputs).subspan(1)) {
    if (!same_field(coefficient.field, field)) continue;
    throw InputError(fmt::format(
        "iterate changes the field '{}', so it cannot be a coefficient too", field.name()));
  }
  stage.outputs.front().spare = spare_of(field);
  std::vector<StageState> stages;
  stages.push_back(std::move(stage));
  run_steps(std::move(stages), steps, dt);
}

}  // namespace cartwright::detail
