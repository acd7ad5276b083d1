#include <cartwright/detail/kernel.hpp>

#include <cartwright/error.hpp>

#include "accord.hpp"
#include "blocked_steps.hpp"
#include "deep_halo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <typeindex>

namespace cartwright::detail {

/// How long a step took by each of the promising plans, as far as they were tried: for each kernel,
/// and for calls too short for the deepest pass, for each length.
struct BlockingTrials {
  std::map<std::pair<std::type_index, std::int64_t>, std::vector<double>> seconds;
};

namespace {

Workload workload_of(const std::vector<AnyInput>& inputs, std::int64_t steps) {
  const AnyField& field = inputs.front().field;
  Workload work{.steps = steps,
                .reach = {},
                .widest = {},
                .reads = 1 + static_cast<int>(field.grid().stencil().neighbors().size()),
                .field_bytes = bytes_per_cell(field),
                .value_bytes = field.state().type.bytes,
                .coefficient_bytes = -bytes_per_cell(field)};
  for (const AnyInput& input : inputs) {
    work.coefficient_bytes += bytes_per_cell(input.field);
    for (int axis = 0; axis < 3; ++axis) {
      work.reach[axis] = reach_of(inputs.front()).either_way(axis);
      work.widest[axis] = std::max(work.widest[axis], reach_of(input).either_way(axis));
    }
  }
  return work;
}

std::vector<BlockingPlan> plans_for(const FieldState& field, const Workload& work,
                                    const Accord& accord) {
  if (accord.may_read_view) return {{}};
  Blocking wanted = field.blocking;
  if (!accord.can_stand_in && !wanted.deep_halo) wanted.deep_halo = false;
  std::vector<BlockingPlan> plans = promising_plans(field.grid, work, wanted);
  if (!plans.front().deep_halo || !accord.is_viewed) return plans;
  // Wider ghosts would need other memory than the views show.
  const Cell width = deep_halo_width(field.grid, work, plans.front().depth);
  if (width.x <= field.ghosts.x && width.y <= field.ghosts.y && width.z <= field.ghosts.z)
    return plans;
  wanted.deep_halo = false;
  return promising_plans(field.grid, work, wanted);
}

/// Makes the second buffer the first again, with the present values.
void move_back(FieldState& field) {
  Storage& earlier = second_buffer(field);
  earlier.copy_cells(field.values, field.grid.owned(), field.components);
  Kokkos::fence();
  std::swap(field.values, earlier);
}

void take_single_steps(const Pass& pass, const Stepper& stepper, std::int64_t steps,
                       bool moves_back) {
  FieldState& field = pass.inputs().front().field.state();
  Storage& next = second_buffer(field);
  for (std::int64_t left = steps; left > 0;) {
    const std::vector<Source> sources = pass.sources();
    pass.run([&](const Box& box) { stepper.update(sources, next.data(), box, pass.tuning()); });
    std::swap(field.values, next);
    ++field.step;
    if (moves_back) move_back(field);
    if (pass.ends_early(--left)) return;
  }
}

void take_steps(const Pass& pass, const Stepper& stepper, std::int64_t steps,
                const Accord& accord) {
  FieldState& field = pass.inputs().front().field.state();
  Workload work = workload_of(pass.inputs(), steps);
  const auto take = [&](const BlockingPlan& plan, std::int64_t count) {
    field.last_blocking = {plan.depth, plan.deep_halo, plan.tile_bytes};
    work.steps = count;
    plan.depth == 1 ? take_single_steps(pass, stepper, count, accord.may_read_view)
                    : take_blocked_steps(pass, stepper, work, plan);
  };
  const std::vector<BlockingPlan> plans = plans_for(field, work, accord);
  if (plans.size() == 1) return take(plans.front(), steps);

  // The first steps try each plan. They count like all others, since every plan gives the same
  // bits.
  second_buffer(field);
  if (!field.trials) field.trials = std::make_shared<BlockingTrials>();
  std::vector<double>& seconds = field.trials->seconds[{
      stepper.update.target_type(), std::min<std::int64_t>(steps, most_steps_per_pass)}];
  while (seconds.size() < plans.size()) {
    const BlockingPlan& plan = plans[seconds.size()];
    const int count = std::max(plan.depth, 2);
    if (steps < count) break;
    const double start = MPI_Wtime();
    take(plan, count);
    seconds.push_back(field.grid.comm().allreduce(MPI_Wtime() - start, op::max) / count);
    steps -= count;
  }
  const auto fastest =
      static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin());
  if (steps > 0) take(plans[fastest < plans.size() ? fastest : 0], steps);
}

}  // namespace

void run_steps(std::vector<AnyInput> inputs, std::int64_t steps, const Stepper& stepper) {
  FieldState& field = inputs.front().field.state();
  const Accord accord = agree_on_steps(field, steps, stepper);
  if (steps < 0) throw InputError(fmt::format("iterate takes 0 or more steps, not {}", steps));
  Pass pass(std::move(inputs), nullptr);
  pass.begin_stepping();
  const std::byte* viewed = field.values.data();
  take_steps(pass, stepper, steps, accord);
  if (accord.is_viewed && field.values.data() != viewed) move_back(field);
  pass.report_stray_read();
}

}  // namespace cartwright::detail
