// A whole run: its end, and what its user should be told about the results.

#include <cartwright/solvers/lbm.hpp>

#include <cartwright/solvers/space.hpp>

#include "formulas.hpp"
#include "state.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

/// That of the reference, the start and the faces, m/s. Throws an InputError if it is too high for
/// the lattice, or a formula is not finite.
double highest_set_speed(detail::FlowState& state, const FlowPlan& plan) {
  constexpr int samples = 61;  // a prime, so that no period of a round number hides between them
  const double end =
      plan.until.has_end() ? static_cast<double>(plan.last_step) * plan.units.time_step : 0;
  std::vector<double> times{0};
  for (int i = 1; i <= samples && end > 0; ++i) times.push_back(end * i / samples);
  for (const auto& [face, boundary] : state.problem.boundaries) {
    const VectorExpression* velocity = detail::velocity_of(boundary);
    for (int axis = 0; axis < 3 && velocity != nullptr; ++axis) {
      if (!(*velocity)[axis].depends_on_time()) continue;
      times.push_back(
          detail::time_of_peak((*velocity)[axis], Scope::of(plan.grid.geometry(), face, {0, end})));
    }
  }
  double highest = std::max({state.initial_speed, state.bodies.highest_speed,
                             plan.problem.reference.velocity.value_or(0)});
  for (const double time : times)
    highest = std::max(highest, detail::check_faces_at(state, {time, time}));
  return highest;
}

/// The share of the flow through the openings that stays in the domain, or comes out of it.
double imbalance_of(const FlowSolver& solver, const FlowPlan& plan) {
  double net = 0;
  double gross = 0;
  for (const Face face : plan.grid.walls()) {
    const double rate = plan.problem.is_open(face) ? solver.opening(face).flow_rate : 0;
    net += rate;
    gross += std::abs(rate);
  }
  const double least = 1e-3 * plan.grid.geometry().cell_volume() / plan.units.time_step;
  return gross > least ? std::abs(net) / gross : 0;
}

// At this, inertia lowers the permeability of a pack of spheres by about 0.4%.
constexpr double darcy_reynolds = 0.01;

/// Of the mean velocity and the root of the permeability, in a run that is only after the latter.
double pore_reynolds(const FlowSolver& solver, const FlowPlan& plan) {
  if (!plan.until.steady || plan.problem.reference.velocity ||
      !detail::is_driven_sample(plan.grid, plan.problem))
    return 0;
  const FlowTotals totals = solver.totals();
  return length(totals.mean_velocity) * std::sqrt(std::abs(totals.permeability.value_or(0))) /
         (plan.problem.fluid.viscosity * plan.inertia);
}

// The image behind an opening is exact only for a developed flow. Else its error grows as the
// viscosity falls.
constexpr double least_tau_at_pores = 0.6;

struct SolidCount {
  FieldView<std::uint8_t> solid;
  KOKKOS_INLINE_FUNCTION int operator()(Cell cell) const { return solid(cell); }
};

bool cuts_openings(const FlowSolver& solver, const FlowPlan& plan) {
  return std::ranges::any_of(plan.grid.walls(), [&](Face face) {
    return plan.problem.is_open(face) &&
           reduce_cells(op::sum, plan.grid.comm(), plan.grid.owned_along(face),
                        SolidCount{solver.solid().view()}) > 0;
  });
}

std::string shortfall(const Steadiness& found, double tolerance, Precision precision) {
  if (found.has_stalled) {
    return fmt::format(
        ": rounding may hold the flow {:.2g} from it, above Until::steady = {:g}; {}raise "
        "Until::steady",
        found.distance, tolerance,
        precision == Precision::float32 ? "set LatticeModel::precision to Precision::float64, or "
                                        : "");
  }
  if (found.distance >= 1) return ", and far from it";
  return fmt::format(": the flow may be {:.2g} from it, above Until::steady = {:g}", found.distance,
                     tolerance);
}

}  // namespace

FlowSolver::FlowSolver(const Grid& grid, FlowProblem problem, const Until& until)
    : FlowSolver(FlowPlan(grid, std::move(problem), until)) {}

FlowSolver::FlowSolver(FlowPlan plan)
    : plan_(std::move(plan)),
      state_(std::make_shared<detail::FlowState>(plan_)),
      set_speed_(highest_set_speed(*state_, plan_)),
      first_mass_(totals().mass) {
  if (plan_.until.steady) measure_change();
  if (plan_.hurries && !state_->pores.start_is_steady()) state_->begin_extrapolation();
}

std::vector<Warning> FlowSolver::run() {
  plan_.until.check();
  step_until(*this, plan_.until);
  return result_warnings();
}

double FlowSolver::measure_change() {
  if (!state_->convergence) state_->convergence.emplace(*state_);
  return state_->convergence->change_to_come();
}

Steadiness FlowSolver::test_steady() {
  const double tolerance = plan_.until.steady.value_or(0);
  const double to_come = measure_change();
  const double distance = std::max(to_come, state_->convergence->rounding_error());
  return steadiness_ = {distance, distance <= tolerance,
                        to_come <= tolerance && distance > tolerance};
}

std::vector<Warning> FlowSolver::result_warnings() const {
  constexpr double inaccurate_velocity = 0.25;  // flow past a body is faster than at the inlet
  std::vector<Warning> all;
  const double speed = highest_speed();
  if (speed / units().velocity > inaccurate_velocity && speed >= 1.1 * set_speed_) {
    all.push_back(
        {fmt::format(
             "the flow reached {:.3g} m/s, a lattice velocity of {:.2g}, at which the results "
             "are inaccurate; {}",
             speed, speed / units().velocity, units().setting_for_speed(speed)),
         "FlowProblem::lattice"});
  }
  // Pressure alone changes the mass by a few percent.
  if (const double change = totals().mass / first_mass_ - 1; std::abs(change) > 0.2) {
    all.push_back(
        {fmt::format(
             "the mass of the fluid has changed by {:+.0f}%; give what flows in a wider way "
             "out, use more cells, or {}",
             100 * change, units().setting_for(0.1 / std::abs(change))),
         "FlowProblem::boundaries"});
  }
  const bool has_way_through =
      std::ranges::any_of(detail::towing_axes(plan_.grid, plan_.problem), [&](int axis) {
        return plan_.problem.is_open(face_of(axis, false)) &&
               plan_.problem.is_open(face_of(axis, true));
      });
  if (has_way_through && imbalance_of(*this, plan_) > 0.05) {
    all.push_back(
        {"the flows through the openings do not balance, as a moving body compresses the lattice's "
         "fluid; " +
             units().setting_for(0.25),
         "FlowProblem::lattice"});
  }
  if (const double reynolds = pore_reynolds(*this, plan_); reynolds > darcy_reynolds) {
    all.push_back(
        {fmt::format("this drive is {:.0f} times too strong for Darcy's law to be sure to hold; {}",
                     std::ceil(reynolds / darcy_reynolds),
                     plan_.inertia < 1
                         ? "the permeability is right, but the results leave out inertia, and the "
                           "real flow may be slower. For that flow, give FlowReference::velocity"
                         : "inertia may have lowered the permeability. For that of creeping flow, "
                           "take out LatticeModel::tau"),
         plan_.problem.has_openings() ? "FlowProblem::boundaries" : "FlowProblem::acceleration"});
  }
  if (units().tau < least_tau_at_pores && plan_.problem.has_openings() &&
      detail::is_driven_sample(plan_.grid, plan_.problem) && cuts_openings(*this, plan_)) {
    all.push_back(
        {fmt::format("at tau = {:.3g}, openings that cut through pores resist the flow, and "
                     "may lower the permeability by several percent. To tell that from "
                     "inertia, run a weak drive with the same tau",
                     units().tau),
         "FlowProblem::lattice"});
  }
  if (state_->averages && !state_->averages->has_begun()) {
    all.push_back(
        {fmt::format("the run stopped at t = {:.3g} s, before the averages begin", time()),
         "FlowProblem::average_from"});
  }
  if (plan_.until.steady && !steadiness_.is_reached) {
    all.push_back({"the run stopped before the steady state" +
                       shortfall(steadiness_, *plan_.until.steady, plan_.problem.lattice.precision),
                   "Until::steady"});
  }
  return all;
}

}  // namespace cartwright
