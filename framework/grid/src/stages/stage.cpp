// Making stages, and refusing those that cannot work.

#include <cartwright/error.hpp>
#include <cartwright/grid/runge_kutta.hpp>

#include "pass.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace cartwright {
namespace detail {
namespace {

void check_grid(const AnyField& field, const Grid& grid) {
  if (field.grid() == grid) return;
  throw InputError(fmt::format(
      "the field '{}' is on another grid than the others; make all on one Grid, or redistribute it",
      field.name()));
}

void check_color(const Color& color, const AnyInput& input) {
  for (const Offset& offset : input.plan->state().reads.neighbors()) {
    const bool differs = color.is_checkered
                             ? std::accumulate(offset.begin(), offset.end(), 0) % 2 != 0
                             : std::ranges::any_of(offset, [](int step) { return step % 2 != 0; });
    if (differs) continue;
    throw InputError(fmt::format(
        "a stage writes one color of the field '{}' and reads the offset ({}), which has that "
        "color "
        "too; use `reading` with a stencil that leaves it out, `cells_of_color`, or a second field",
        input.field.name(), fmt::join(offset, ", ")));
  }
}

void check_input(const AnyInput& input, const StageState& stage) {
  if (!input.plan) return;
  const std::string& name = input.field.name();
  if (input.plan->state().spec.direction != HaloDirection::to_ghosts)
    throw InputError(fmt::format("the input '{}' needs a halo plan to the ghosts", name));
  for (const Output& output : stage.outputs) {
    if (!same_field(memory_owner(output), input.field)) continue;
    if (stage.color) return check_color(*stage.color, input);
    throw InputError(fmt::format(
        "a kernel cannot write the field '{0}' while it reads neighbors in it; pass "
        "pointwise({0}) if it reads none, or use a second field, a stage with `keeping`, or "
        "iterate({0}, ...)",
        name));
  }
}

void check_spare(const AnyField& field, const AnyField& spare) {
  if (!same_field(field, spare) && can_trade(field, spare)) return;
  throw InputError(
      fmt::format("the field '{0}' cannot keep the values of '{1}'; make it with {1}.like",
                  spare.name(), field.name()));
}

}  // namespace

void check_stage(const StageState& stage, const Grid& grid) {
  for (auto output = stage.outputs.begin(); output != stage.outputs.end(); ++output) {
    check_grid(output->field, grid);
    if (output->spare) check_spare(output->field, *output->spare);
    for (auto earlier = stage.outputs.begin(); earlier != output; ++earlier) {
      if (same_field(earlier->field, output->field) ||
          same_field(memory_owner(*earlier), output->field))
        throw InputError(fmt::format("a stage writes the field '{}' twice", output->field.name()));
    }
  }
  if (stage.color &&
      (stage.color->parities < 0 || stage.color->parities >= 1 << grid.dimension())) {
    throw InputError(fmt::format("a grid of {} axes has the colors 0 to {}, not {}",
                                 grid.dimension(), (1 << grid.dimension()) - 1,
                                 stage.color->parities));
  }
  for (const AnyInput& input : stage.inputs) {
    check_grid(input.field, grid);
    check_input(input, stage);
  }
}

void check_components(std::span<const Output> outputs, int returned, const char* giver) {
  int components = 0;
  for (const Output& output : outputs) components += output.field.components();
  if (components == returned) return;
  throw InputError(fmt::format(
      "the field '{0}'{3} {1} components, and {4} gives {2}; return a Kokkos::Array of {1}",
      outputs.front().field.name(), components, returned,
      outputs.size() > 1 ? " and those together with it have" : " has", giver));
}

void check_one_component(const AnyField& field) {
  if (field.components() == 1) return;
  throw InputError(
      fmt::format("the field '{}' has {} components; give reduce a kernel that picks one, or "
                  "returns a Kokkos::Array",
                  field.name(), field.components()));
}

void Substeps::add(const Stage& stage) {
  for (std::vector<StageState>& substep : stages_) substep.push_back(stage.state());
}

void Substeps::add(const Stages& stages) {
  for (const Stage& stage : stages) add(stage);
}

void Substeps::add_rate(std::size_t substep, const AnyField& spare, StageState stage) {
  stage.outputs.front().spare = spare;
  add_rates(substep, 1, std::move(stage));
}

void Substeps::add_rates(std::size_t substep, std::size_t fields, StageState stage) {
  for (std::size_t i = 0; substep == 0 && i < fields; ++i) state_.push_back(stage.outputs[i].field);
  stage.fraction = fraction_after(stages_.size(), substep);
  stages_[substep].push_back(std::move(stage));
}

Stages Substeps::joined() const {
  if (state_.empty())
    throw InputError("a Runge-Kutta step needs a rate_of(field, kernel, inputs...)");
  for (const AnyField& field : state_) {
    const auto writes = [&](const StageState& stage) {
      return std::ranges::any_of(
          stage.outputs, [&](const Output& output) { return same_field(output.field, field); });
    };
    if (std::ranges::count_if(stages_.front(), writes) == 1) continue;
    throw InputError(fmt::format(
        "a right-hand side changes the field '{}' by its one rate alone; add up the rates, and put "
        "other stages that write it before or after the Runge-Kutta step",
        field.name()));
  }
  const auto is_rate = [&](const StageState& stage) {
    return !stage.outputs.empty() && std::ranges::any_of(state_, [&](const AnyField& field) {
      return same_field(stage.outputs.front().field, field);
    });
  };
  Stages all;
  double moment = 0;
  for (const std::vector<StageState>& substep : stages_) {
    const double from = moment;
    for (std::size_t i = 0; i < substep.size(); ++i) {
      StageState stage = substep[i];
      stage.moment = from;
      if (is_rate(stage)) moment = *stage.fraction;
      stage.holds_trades = i + 1 < substep.size();
      all.emplace_back(std::move(stage));
    }
  }
  return all;
}

}  // namespace detail

Stage Stage::keeping(const AnyField& older) const {
  if (state_.outputs.empty() || state_.color || state_.is_sparse)
    throw InputError("only a stage that writes all cells of a field can keep its former values");
  detail::StageState changed = state_;
  changed.outputs.front().spare = older;
  return Stage(std::move(changed));
}

Stage Stage::at(double fraction) const {
  if (!std::isfinite(fraction))
    throw InputError(fmt::format("a stage lies at a fraction of its step, not at {}", fraction));
  detail::StageState changed = state_;
  changed.fraction = fraction;
  return Stage(std::move(changed));
}

}  // namespace cartwright
