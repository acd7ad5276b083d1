#include "steady_solve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartwright::detail {
namespace {

constexpr double precision = std::numeric_limits<double>::epsilon();
constexpr int most_idle_passes = 30;

/// Coarse cells join fins across a void, and fit no solid that conducts better along one axis.
Multigrid::Smoothing smoothing_for(const Medium& medium) {
  double anisotropy = 1;
  for (const Substance& each : medium.substances().typical) {
    const auto [low, high] =
        std::minmax({each.conductivity.x, each.conductivity.y, each.conductivity.z});
    anisotropy = std::max(anisotropy, high / low);
  }
  if (!medium.substances().has_voids && anisotropy < 4) return {};
  return {static_cast<int>(std::lround(std::clamp(1.25 * std::sqrt(anisotropy), 4.0, 12.0))), 1.5};
}

/// Adds a share of a change that a tangent gave, and that may be far too large. The potential tells
/// better how far the temperature must go, unless the conductivity fades. A temperature moves by
/// `scale` at most; with radiation, none falls below half.
void add_warily(const Vector& to, const Vector& change, double share, double scale,
                const HeatState& state) {
  const Enthalpy* varying = state.varying_conduction();
  const bool has_potential = varying != nullptr;
  const LawTables laws = has_potential ? varying->cells().laws : LawTables{};
  const Hosts hosts = state.medium.hosts();
  const bool is_absolute = radiates(state.problem);
  const double zero = state.zero;
  // Within one solid, the tangent is exact for the potential.
  const double most =
      is_absolute || (has_potential && varying->conduction().has_makeups) ? scale + zero : HUGE_VAL;
  const FieldView<double> temperature = to.view();
  const FieldView<double> rise = change.view();
  for_each_cell(
      "cartwright::heat::add_warily", to.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
        const double own = temperature(cell);
        double step = share * rise(cell);
        if (has_potential && step != 0) {
          const int host = hosts(cell);
          const double potential = laws.potential(host, own) + laws.factor(host, own) * step;
          step *= std::fmin((laws.temperature(host, potential) - own) / step, 2.0);
        }
        step = std::fmax(std::fmin(step, most), is_absolute ? -std::fabs(own + zero) / 2 : -most);
        temperature(cell) = own + step;
      });
}

}  // namespace

SteadySolve::SteadySolve(const HeatState& state, Vector temperature)
    : state_(state),
      temperature_(std::move(temperature)),
      change_("change", state.grid),
      solver_(state),
      bodies_(state.floating_bodies()),
      is_linear_(!state.medium.substances().conduction_varies && !radiates(state.problem)) {
  if (state.enthalpy) state.enthalpy->write_content(change_, temperature_);
  first_heats_ =
      bodies_.means(state.enthalpy ? change_ : temperature_, FloatingBodies::Weight::capacity);
  solver_.set_smoothing(smoothing_for(state.medium));
  find_level();
  if (!bodies_.is_parted()) find_yardstick();
}

double SteadySolve::bytes_per_rank(const Grid& grid, const HeatProblem& problem) {
  return ChangeSolver::bytes_per_rank(grid, problem) + Vector::bytes_per_rank(grid);
}

// The uniform temperature at which the whole domain balances, by Newton's method.
void SteadySolve::find_level() {
  Influence influence = state_.source ? state_.source->influence() : Influence{};
  for (const Boundary* each : state_.boundaries) influence.include(each->influence(state_.step()));
  if (influence.ambient == no_values) return;
  bounds_ = influence.bounds_after(no_values);
  level_ = influence.ambient.high;
  if (influence.ambient.width() == 0 && !influence.heats && !influence.cools) return;
  if (radiates(state_.problem)) level_ = std::max(level_, 1000 - state_.zero);
  Interval bracket{-HUGE_VAL, HUGE_VAL};
  // A second round removes the rounding of the first.
  for (int round = 0; round < (is_linear_ ? 2 : 200); ++round) {
    fill(change_, level_);
    double rise = state_.heat_flow(change_).net / HeatMatrix(state_, 0, change_).drain(nullptr);
    if (!is_linear_ && rise != 0) {
      (rise > 0 ? bracket.low : bracket.high) = level_;
      rise = std::copysign(
          std::min({std::abs(rise), std::max(std::abs(level_), 1.0), bracket.width() / 2}), rise);
    }
    level_ += rise;
    if (radiates(state_.problem) && !(level_ + state_.zero >= 0)) {
      throw InputError(
          "there is no steady state: more heat is drawn off than the surroundings can bring in "
          "above absolute zero; check the signs and the units of the fluxes and the sources",
          "Until::steady");
    }
    if (!is_linear_ && std::abs(rise) <= precision * std::abs(level_)) return;
  }
}

// The residual of the best uniform temperature. The right-hand side would depend on where the scale
// of temperatures has its zero: in kelvin, a wrong answer could pass.
void SteadySolve::find_yardstick() {
  fill(change_, level_);
  state_.write_net_inflow(solver_.residual(), change_);
  for (const double watts : bodies_.sums(solver_.residual(), FloatingBodies::Weight::volume))
    surplus_ += watts;
  take_out_surplus(solver_.residual());
  solver_.set_up(0, is_linear_ ? temperature_ : change_);
  // A flux and the losses of one surface may balance at a level that no number hits.
  if (!state_.source &&
      state_.heat_flow(change_).gross <= 4 * precision * std::abs(level_) * solver_.leak())
    return;
  // A good conductor that a poor one surrounds can be far off, and leave a residual that is as much
  // smaller as their conductivities differ.
  const Interval conductivities = state_.medium.conductivities();
  yardstick_ = solver_.residual_norm() * std::max(conductivities.low / conductivities.high, 1e-12);
}

void SteadySolve::write_residual(const Vector& out, const Vector& at) const {
  state_.write_net_inflow(out, at);
  take_out_surplus(out);
}

void SteadySolve::take_out_surplus(const Vector& inflow) const {
  bodies_.add(inflow, -1, bodies_.means(inflow, FloatingBodies::Weight::volume));
}

SteadyState SteadySolve::solve(double tolerance, const OnIteration& on_iteration) {
  const bool is_cold = iterations_ == 0 && !is_linear_ && largest_magnitude(temperature_) == 0;
  if (yardstick_ == 0 || is_cold) {
    fill(temperature_, level_);
    restore_heat();
  }
  if (bodies_.is_parted()) bodies_.set_parted(temperature_);
  if (yardstick_ == 0) return {true, 0, 0};
  const double target = std::max(tolerance, precision);
  const double reached =
      is_linear_ ? take_passes(target, on_iteration) : take_newton_passes(target, on_iteration);
  return {reached <= tolerance, iterations_, reached};
}

double SteadySolve::take_passes(double target, const OnIteration& on_iteration) {
  while (true) {
    if (pass_began_at_ < 0) begin_pass();
    // The iteration's own residual drifts from the true one, and no pass gains all digits.
    while (measure(norm_, target) > target && norm_ > 1e-14 * first_norm_ &&
           iterations_ - pass_began_at_ < ConjugateGradients::most_iterations &&
           solver_.iterate(change_)) {
      norm_ = solver_.residual_norm();
      ++iterations_;
      if (on_iteration) on_iteration({false, iterations_, norm_ / yardstick_});
    }
    state_.medium.clear_voids(change_);
    solver_.keep_heat(change_, bodies_);
    solver_.matrix().impose_walls(change_);
    write_residual(solver_.spare(), temperature_);
    solver_.matrix().subtract(solver_.residual(), solver_.spare(), change_);
    const double reached = std::max(measure(solver_.residual_norm(), HUGE_VAL), precision);
    end_pass();
    if (reached <= target || !(reached < std::exchange(last_pass_, reached) / 2)) return reached;
  }
}

// A pass that is interrupted is taken again, so `iterations_` counts only whole ones.
double SteadySolve::take_newton_passes(double target, const OnIteration& on_iteration) {
  constexpr double rough_gain = 0.01;
  while (true) {
    begin_pass();
    pass_began_at_ = -1;
    const double now = norm_ / yardstick_;
    // After a small change the tangent is all but exact.
    const double spread = state_.medium.extremes_of(temperature_).width();
    const double needed = 0.1 * target / std::max(now, last_pass_ < HUGE_VAL ? last_pass_ : 0);
    const double gain = std::clamp(std::max(needed, last_change_ > 0 ? last_change_ / spread : 0),
                                   1e-14, rough_gain);
    std::int64_t taken = 0;
    const ConjugateGradients::Result found = solver_.find(change_, gain, [&] {
      if (on_iteration) on_iteration({false, iterations_ + ++taken, now});
    });
    iterations_ += found.iterations;
    if (solver_.is_floating() && solver_.leak() > 0)
      solver_.add_level(change_, state_.heat_flow(temperature_, &change_).net - surplus_);
    solver_.keep_heat(change_, bodies_);
    const double size = size_of_change(target);
    if (!(size <= 1)) {
      if (!go_on_from_change()) return std::max(now, std::min(target * size, 1.0));
      continue;
    }
    const double reached = std::max(measure(found.residual * norm_, HUGE_VAL), precision);
    end_pass();
    last_change_ = 0;
    if (reached <= target || !(reached < std::exchange(last_pass_, reached) / 2)) return reached;
  }
}

double SteadySolve::size_of_change(double target) const {
  const Interval temperatures = state_.medium.extremes_of(temperature_);
  const double change = largest_magnitude(change_);
  // What a tangent leaves is far less than its change.
  return change == 0 ? 0
                     : change / (10 * target * temperatures.width() +
                                 1e3 * precision * temperatures.magnitude());
}

void SteadySolve::begin_pass() {
  fill(change_, 0.0);
  write_residual(solver_.residual(), temperature_);
  if (!is_linear_) solver_.set_up(0, temperature_);
  first_norm_ = norm_ = solver_.residual_norm();
  pass_began_at_ = iterations_;
  solver_.begin();
}

bool SteadySolve::go_on_from_change() {
  const double change = largest_magnitude(change_);
  if (!std::isfinite(change)) return false;
  idle_passes_ = change < 0.9 * least_change_ ? 0 : idle_passes_ + 1;
  if (idle_passes_ == 0) least_change_ = change;
  const bool swings = idle_passes_ > 3 && change > 0.9 * last_change_;
  damping_ = swings ? std::max(damping_ / 2, 0.1) : std::min(1.5 * damping_, 1.0);
  last_change_ = change;
  const double scale = std::max({std::abs(level_), state_.medium.substances().expected.magnitude(),
                                 state_.medium.extremes_of(temperature_).magnitude(), 1.0});
  add_warily(temperature_, change_, damping_, scale, state_);
  if (bodies_.count() == 0) assign(temperature_, temperature_, bounds_.low, bounds_.high);
  restore_heat();
  return idle_passes_ < most_idle_passes;
}

void SteadySolve::end_pass() {
  lost_flows_ = state_.surface_flows(temperature_, &change_);
  combine(temperature_, 1, 1, change_);
  std::ranges::transform(lost_flows_, state_.surface_flows(temperature_, nullptr),
                         lost_flows_.begin(), std::minus());
  if (!state_.is_linear) restore_heat();
  pass_began_at_ = -1;
}

// The content rises with the temperature, in jumps where a solid melts, so the shift is bisected.
void SteadySolve::restore_heat() const {
  if (bodies_.count() == 0) return;
  const Vector& shifted = solver_.spare();
  const auto lacking_at = [&](const std::vector<double>& shifts) {
    assign(shifted, temperature_);
    bodies_.add(shifted, 1, shifts);
    if (state_.enthalpy) state_.enthalpy->write_content(shifted, shifted);
    std::vector<double> lacking = bodies_.means(shifted, FloatingBodies::Weight::capacity);
    std::ranges::transform(first_heats_, lacking, lacking.begin(), std::minus());
    return lacking;
  };
  std::vector<double> shifts = lacking_at(std::vector<double>(first_heats_.size()));
  if (state_.medium.substances().storage_varies) {
    std::vector<double> steps = shifts;
    for (double& step : steps) step = 1e3 * std::abs(step);
    for (int round = 0; round < 64; ++round) {
      const std::vector<double> lacking = lacking_at(shifts);
      for (std::size_t i = 0; i < shifts.size(); ++i)
        shifts[i] += std::copysign(steps[i] /= 2, lacking[i]);
    }
  }
  bodies_.add(temperature_, 1, shifts);
}

double SteadySolve::measure(double norm, double tolerance) {
  const double residual = norm / yardstick_;
  if (!(residual <= tolerance) || solver_.leak() == 0) return residual;
  HeatFlow flow = state_.heat_flow(temperature_, &change_);
  if (solver_.is_floating()) {
    solver_.add_level(change_, flow.net - surplus_);
    flow = state_.heat_flow(temperature_, &change_);
  }
  // Half of the gross flow enters, and half leaves.
  return flow.net == surplus_
             ? residual
             : std::max(residual,
                        std::abs(flow.net - surplus_) /
                            std::max(flow.gross / 2, state_.medium.least_flow(solver_.leak())));
}

std::vector<AnyField> SteadySolve::fields() {
  return {temperature_, change_, solver_.residual(), solver_.search().direction};
}

void SteadySolve::store(CheckpointValues& values) {
  values.set("heat.steady.iterations", iterations_);
  values.set("heat.steady.pass_began_at", pass_began_at_);
  values.set("heat.steady.first_norm", first_norm_);
  values.set("heat.steady.norm", norm_);
  values.set("heat.steady.last_pass", last_pass_);
  values.set("heat.steady.energy", solver_.search().energy);
  if (is_linear_) return;
  values.set("heat.steady.last_change", last_change_);
  values.set("heat.steady.least_change", least_change_);
  values.set("heat.steady.idle_passes", idle_passes_);
  values.set("heat.steady.damping", damping_);
}

void SteadySolve::restore(const CheckpointValues& values) {
  iterations_ = values.integer("heat.steady.iterations");
  pass_began_at_ = values.integer("heat.steady.pass_began_at");
  first_norm_ = values.number("heat.steady.first_norm");
  norm_ = values.number("heat.steady.norm");
  last_pass_ = values.number("heat.steady.last_pass");
  solver_.search().energy = values.number("heat.steady.energy");
  if (is_linear_) return;
  last_change_ = values.number("heat.steady.last_change");
  least_change_ = values.number("heat.steady.least_change");
  idle_passes_ = values.integer("heat.steady.idle_passes");
  damping_ = values.number("heat.steady.damping");
}

}  // namespace cartwright::detail
