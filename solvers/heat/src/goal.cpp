// A whole run: its steps, its end, and what its user should be told.

#include <cartwright/solvers/heat.hpp>

#include "bodies.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cartwright {
namespace {

/// Conditions that act on nothing.
void add_idle_surfaces(const detail::HeatState& state, const detail::Voids& voids,
                       std::vector<Warning>& all) {
  for (int i = 0; i < state.medium.substances().count(); ++i) {
    if (!state.medium.arrangement().is_void(i) || voids.area_of(i) > 0 ||
        (i > 0 && !state.medium.has_part_of(i)))
      continue;
    const std::string material = detail::material_setting(i);
    all.push_back(
        {material +
             " is a void that touches no solid, so it does nothing; check the shapes and their "
             "units, and leave room for it in the domain",
         material});
  }
  std::vector<const char*> faces;
  for (const detail::Wall& wall : state.walls) {
    if (!wall.condition().wall.is_insulated() && !wall.touches_a_solid())
      faces.push_back(name_of(wall.face()));
  }
  if (faces.empty()) return;
  all.push_back(
      {fmt::format(
           "no solid reaches {}, so the condition there does nothing; give it to the void, or let "
           "the domain end at the solid",
           fmt::join(faces, ", ")),
       "HeatProblem::walls"});
}

}  // namespace

std::optional<TimeSteps> HeatSolver::choose_steps(const Until& until, const HeatStepping& stepping,
                                                  double limit) {
  // At the limit itself, the finest ripples would flip their sign for ever without fading.
  const double longest = 0.9 * limit;
  if (!until.has_end()) return std::nullopt;
  if (stepping.step) return TimeSteps(*stepping.step, until.end);
  if (!stepping.implicit)
    return until.end ? TimeSteps::dividing(*until.end, longest) : TimeSteps(longest);
  if (!until.end)
    throw InputError("implicit steps can be of any size; give HeatStepping::step or Until::end",
                     "Until");
  if (!until.steps) return std::nullopt;
  return TimeSteps(*until.end / std::max(1.0, static_cast<double>(*until.steps)), until.end);
}

void HeatSolver::set_goal(const Until& until, const HeatStepping& stepping) {
  until.check();
  if (until.has_end())
    detail::require_capacities(state_->problem.materials, "the goal is in seconds");
  if (!until.has_end()) {
    check_steady();
  } else if (const auto steps =
                 choose_steps(until, stepping, state_->medium.limit_for_choice() / state_->haste)) {
    set_time_steps(*steps, stepping.implicit ? Method::implicit_steps : Method::explicit_steps);
  } else {
    set_adaptive_steps(until.end.value_or(0), stepping.every);
  }
  state_->until = until;
}

std::vector<Warning> HeatSolver::run() {
  const Until& until = state_->until;
  until.check();
  if (until.has_end()) {
    step_until(*this, until);
  } else {
    solve_steady(until.steady.value_or(0));
  }
  return result_warnings();
}

// A test costs as much as a few explicit steps.
std::int64_t HeatSolver::steps_between_tests() const { return state_->implicit ? 1 : 100; }

Steadiness HeatSolver::test_steady() {
  const Until& until = state_->until;
  const std::optional<TimeSteps>& steps = state_->steps;
  const double tolerance = until.steady.value_or(0);
  const double distance = distance_from_steady(
      tolerance, steps ? steps->time(until.last_step(steps)) : until.end.value_or(0));
  return state_->steadiness = {distance, distance <= tolerance};
}

std::vector<Warning> HeatSolver::warnings() const {
  std::vector<Warning> all;
  for (std::size_t i = 1; i < state_->problem.materials.size(); ++i) {
    if (state_->medium.has_part_of(i)) continue;
    const std::string material = detail::material_setting(i);
    all.push_back({material + " covers no cell: it is outside the domain (an STL file in mm needs "
                              "a scale of 0.001), has no volume or lies under later materials",
                   material});
  }
  if (state_->voids) add_idle_surfaces(*state_, *state_->voids, all);
  if (state_->voids && state_->bodies && !state_->until.has_end() && state_->bodies->count() > 0) {
    all.push_back(
        {fmt::format("{}{} touches no surface with a temperature, convection or radiation, "
                     "so its initial heat sets its temperature",
                     state_->bodies->describe(0),
                     state_->bodies->count() > 1
                         ? fmt::format(", like {} more,", state_->bodies->count() - 1)
                         : ""),
         "HeatProblem::materials"});
  }
  for (int axis = 0; axis < state_->grid.dimension(); ++axis) {
    const double gap = unresolved_gaps()[axis];
    if (std::isinf(gap)) continue;
    all.push_back(
        {fmt::format(
             "two conductors {:.3g} m apart share cells, so heat that runs along them misses the "
             "insulator between; use at least {:.0f} cells along {}",
             gap, std::ceil(state_->grid.geometry().size[axis] / gap), "xyz"[axis]),
         "cells"});
  }
  return all;
}

std::vector<Warning> HeatSolver::result_warnings() const {
  const auto& [distance, is_reached, has_stalled] = state_->steadiness;
  const Until& until = state_->until;
  if (!until.steady || is_reached) return {};
  const std::string too_much = fmt::format("above Until::steady = {:g}", *until.steady);
  if (!has_stalled) {
    return {{fmt::format("the run stopped before the steady state: {:.2g} of the way is left, {}",
                         distance, too_much),
             "Until::steady"}};
  }
  return {{fmt::format("the steady solve did not converge: the relative residual is {:.2g}, {}, "
                       "and no longer falls; the results are those of the last iteration, so "
                       "check them and raise the tolerance{}",
                       distance, too_much,
                       state_->is_linear ? ""
                                         : ", or smooth the conductivity's jumps, or reach the "
                                           "steady state by implicit steps"),
           "Until::steady"}};
}

}  // namespace cartwright
