#pragma once

#include <cartwright/grid/field.hpp>

#include <functional>
#include <memory>
#include <variant>

namespace cartwright {

/// A number for all cells, or a field with one for each.
using Coefficient = std::variant<double, Field<double>>;

/// The equation `a u - div(b grad u) = f`, but for its right side.
struct EllipticSpec {
  Coefficient a = 0.0;  ///< 0 or more
  /// Above 0. A field lies at the centers, and then a face gets the harmonic mean of its two cells;
  /// or at the faces, with one component an axis.
  Coefficient b = 1.0;
  /// Of the residual's 2-norm, over that of f with the walls' terms. A start that is nearly right,
  /// and a high contrast of the coefficients, tighten it.
  double tolerance = 1e-10;
  /// If neither `a` nor a wall fixes the level of u, then f and the walls' fluxes must add up to 0.
  /// Their sum is taken out, up to this share of the sum of their magnitudes. More is an error.
  double most_imbalance = 0.01;
};

/// Solves for a field at the centers, by finite volumes of second order, with conjugate gradients
/// and multigrid. The walls are the field's own, and may be any that are linear in the mirror
/// image. It sees when they or the coefficients have changed. All calls are collective, and give
/// the same bits on any ranks.
class EllipticSolver {
 public:
  /// How a solve went.
  struct Result {
    int iterations;    ///< that it took
    double residual;   ///< as the tolerance measures it
    double imbalance;  ///< the share that was taken out of f
  };

  /// Takes the memory, of about 10 fields in 3-D, or 16 if `b` is a field.
  explicit EllipticSolver(const Field<double>& u, const EllipticSpec& spec = {});

  /// Starts from the present u. If nothing fixes its level, its mean becomes 0. Throws an
  /// InputError if there is no solution, and an Error if none is found; u is then as it was. So it
  /// is if all ranks throw from `on_iteration`, which they call after each iteration.
  Result solve(const Coefficient& f, const std::function<void()>& on_iteration = {}) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cartwright
