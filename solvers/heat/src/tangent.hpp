#pragma once

#include <cartwright/solvers/conjugate_gradients.hpp>

#include "state.hpp"

namespace cartwright::detail {

/// What Newton's method needs beside a HeatMatrix where conductivities depend on the temperature.
///
/// Its unknown is the change of the potential, over one conductivity for each solid. Within a solid
/// the flows are linear in that, however the conductivity jumps, so the matrix is symmetric. Only a
/// link between two solids depends on its two ends differently. Multigrid takes the mean of both,
/// and van der Vorst's BiCGSTAB (1992) makes up for the rest. Collective.
class Tangent {
 public:
  Tangent(const HeatState& state, const Enthalpy& enthalpy);

  static double bytes_per_rank(const Grid& grid, bool has_several_solids);

  /// At the temperature `at`.
  void set_up(const Vector& at);

  [[nodiscard]] bool is_symmetric() const { return !skew_; }

  /// The change of the temperature for a unit of the unknown.
  [[nodiscard]] const Vector& slopes() const { return slopes_; }

  /// Turns a term of a HeatMatrix into that for the unknown.
  void scale(GridMatrix::Term term, const Vector& values) const;

  /// With `symmetric` as the matrix of `solver`, and as its call of that name. `change` is that of
  /// the temperature.
  ConjugateGradients::Result solve(ConjugateGradients& solver, const GridMatrix& symmetric,
                                   const Vector& change, double tolerance,
                                   const std::function<void()>& on_iteration) const;

 private:
  struct Skew {
    Field<float>
        ends;  // for each axis, how the lower face's flow follows the lower end and the upper
    Vector residual;
    Vector shadow;
    Vector direction;
    Vector drained;
  };

  ConjugateGradients::Result stabilize(const Skew& skew, ConjugateGradients& solver,
                                       const GridMatrix& symmetric, const Vector& x,
                                       double tolerance,
                                       const std::function<void()>& on_iteration) const;

  const HeatState& state_;
  const Enthalpy& enthalpy_;
  Kokkos::View<double*>
      scales_;  // by material: the change of the potential for a unit of the unknown
  Vector slopes_;
  std::optional<Skew> skew_;
};

}  // namespace cartwright::detail
