#include <cartwright/detail/kernel.hpp>

#include <cartwright/error.hpp>

#include "grid/blocked_steps.hpp"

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

/// Whether all ranks have the same self-contained kernel and conditions. Collective.
bool ranks_can_stand_in(const FieldState& field, const Stepper& stepper) {
  std::vector<std::size_t> least{stepper.fingerprint, ~stepper.fingerprint};
  for (const BoundaryFiller& wall : field.boundaries)
    least.insert(least.end(), {wall.fingerprint, ~wall.fingerprint});
  const std::vector<std::size_t> mine = least;
  field.grid.comm().allreduce(least, least, op::min);
  // If any two differ, every rank differs from the least or from the greatest.
  return least == mine && std::ranges::count(mine, no_fingerprint) == 0;
}

/// Collective.
std::vector<BlockingPlan> plans_for(const FieldState& field, const Workload& work,
                                    const Stepper& stepper) {
  Blocking wanted = field.blocking;
  if (stepper.fingerprint == no_fingerprint && !wanted.deep_halo) wanted.deep_halo = false;
  std::vector<BlockingPlan> plans = promising_plans(field.grid, work, wanted);
  if (!plans.front().deep_halo || wanted.deep_halo || ranks_can_stand_in(field, stepper))
    return plans;
  wanted.deep_halo = false;
  return promising_plans(field.grid, work, wanted);
}

void take_single_steps(const Pass& pass, const Stepper& stepper, std::int64_t steps) {
  FieldState& field = pass.inputs().front().field.state();
  Storage& next = second_buffer(field);
  for (std::int64_t step = 0; step < steps; ++step) {
    const std::vector<Source> sources = pass.sources();
    pass.run([&](const Box& box) { stepper.update(sources, next.data(), box, pass.tuning()); });
    std::swap(field.values, next);
    ++field.step;
  }
}

}  // namespace

void run_steps(std::vector<AnyInput> inputs, std::int64_t steps, const Stepper& stepper) {
  if (steps < 0) throw InputError(fmt::format("iterate takes 0 or more steps, not {}", steps));
  FieldState& field = inputs.front().field.state();
  Pass pass(std::move(inputs), nullptr, stepper.checks_reads);
  pass.begin_stepping();
  Workload work = workload_of(pass.inputs(), steps);
  const auto take = [&](const BlockingPlan& plan, std::int64_t count) {
    field.last_blocking = {plan.depth, plan.deep_halo, plan.tile_bytes};
    work.steps = count;
    plan.depth == 1 ? take_single_steps(pass, stepper, count)
                    : take_blocked_steps(pass, stepper, work, plan);
  };
  const std::vector<BlockingPlan> plans = plans_for(field, work, stepper);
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

}  // namespace cartwright::detail
