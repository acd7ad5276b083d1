#pragma once

#include <cartwright/solvers/grid_expression.hpp>
#include <cartwright/solvers/heat.hpp>

#include "medium.hpp"
#include "walls.hpp"

namespace cartwright::detail {

class ImplicitSteps;

struct HeatState {
  HeatState(const Grid& on, HeatProblem problem);
  ~HeatState();

  [[nodiscard]] const Wall& wall(Face face) const;

  /// Checks the formulas at the end of `planned`, and prepares them for the next step.
  void use_steps(const TimeSteps& planned);

  /// Gives the formulas the times of `count` steps from `first` on, and fills the source's field
  /// for the first of them.
  void prepare_steps(std::int64_t first, std::int64_t count);
  void set_times(std::int64_t first_step, std::span<const double> times);

  /// Whether some wall ties the temperature to a level.
  [[nodiscard]] bool has_level() const;

  /// The net heat that flows into each cell at the temperature `at`, W/m^3.
  void write_net_inflow(const Field<double>& out, const Field<double>& at) const;

  Grid grid;
  Medium medium;
  std::vector<Wall> walls;
  Field<double> temperature;
  GridExpression source_formula;
  std::optional<Field<double>> source;  // none if it is zero
  std::optional<TimeSteps> steps;
  std::unique_ptr<ImplicitSteps> implicit;
};

/// The net heat that flows into a cell, W/m^3, without the source and with it.
template <class Conduction>
struct Inflow {
  Conduction conduction;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> u, Coefficients... c) const {
    return conduction.inflow(u, c...);
  }
  /// Of the temperature, if that inflow lasts for `step`.
  template <class... Coefficients>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double rise(double step, Near<double> u,
                                                        Coefficients... c) const {
    return step * conduction.inverse_capacity(c...) * conduction.quick_inflow(u, c...);
  }
};

template <class Conduction>
struct InflowWithSource {
  Conduction conduction;

  template <class... Coefficients>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Near<double> u, Near<double> source,
                                                Coefficients... c) const {
    return conduction.inflow(u, c...) + source();
  }
  template <class... Coefficients>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double rise(double step, Near<double> u,
                                                        Near<double> source,
                                                        Coefficients... c) const {
    return step * conduction.inverse_capacity(c...) * (conduction.quick_inflow(u, c...) + source());
  }
};

/// Calls `use(kernel, inputs...)` with the kernel for a temperature's net inflow, and the inputs
/// that it reads after the temperature.
template <class Use>
void with_net_inflow(const HeatState& state, const Use& use) {
  state.medium.dispatch([&]<class Conduction>(const Conduction& conduction, const auto&... c) {
    if (state.source) {
      use(InflowWithSource<Conduction>{conduction}, pointwise(*state.source), c...);
    } else {
      use(Inflow<Conduction>{conduction}, c...);
    }
  });
}

}  // namespace cartwright::detail
