#pragma once

#include "change_solver.hpp"

#include <limits>

namespace cartwright::detail {

/// A stage whose iteration has not converged. A shorter step may.
class Stalled : public Error {
 public:
  using Error::Error;
};

/// Solves the equations of one implicit stage for the change of the content:
/// rate * capacity * change = right side + inflow(start + change) - inflow(start). Collective.
///
/// If the inflow is not linear, it iterates. Each round takes the tangents of the radiation and of
/// the content, and changes the content by what the tangent gives, which keeps the heat whatever
/// the temperature does at a melting point.
class StageSolver {
 public:
  explicit StageSolver(const HeatState& state);

  static double bytes_per_rank(const Grid& grid, const HeatProblem& problem);

  [[nodiscard]] const Vector& right_side() const { return solver_.residual(); }

  /// That of the content a + factor * b, in a field that the next call overwrites. The problem must
  /// not be linear.
  [[nodiscard]] const Vector& temperature_of(const Vector& a, double factor, const Vector& b) const;

  /// The same of a content alone, which may be its own temperature.
  [[nodiscard]] Vector temperature_of(const Vector& content) const;

  /// What a solve found.
  struct Result {
    int iterations;
    HeatFlow flow;  // at its end
  };

  /// `total` is the exact sum of the right side, W. If the inflow is not linear, it begins with
  /// `change` as it is. Throws Stalled, or an Error that names `time`.
  Result solve(const Vector& change, const Vector& start, double rate, double total, double time);

 private:
  int solve_linear(const Vector& change, double tolerance, double total, double time);
  Result iterate(const Vector& change, const Vector& start, double rate, double total, double time);

  /// For the iteration.
  struct Fields {
    Vector fixed;  // what the right side has beside the inflow
    Vector temperature;
    Vector correction;
    std::optional<Vector> uptake = {};
  };

  const HeatState& state_;
  ChangeSolver solver_;
  std::optional<Fields> fields_;
};

/// out = inflow + rate * capacity * change.
void write_with_storage(const Vector& out, const Vector& inflow, double rate,
                        const CellCapacity& capacity, const Vector& change);

/// Of the heat that a stage has to move. The error of the step itself is far above that.
inline constexpr double solve_tolerance = 1e-8;

inline constexpr double round_off = 16 * std::numeric_limits<double>::epsilon();

}  // namespace cartwright::detail
