#pragma once

#include <cartwright/solvers/grid_matrix.hpp>

#include "state.hpp"

namespace cartwright {
namespace detail {
class HeatMatrix;
}
extern template class KernelMatrix<detail::HeatMatrix>;

/// The heat that a change of the temperature `at` drains from each cell, W/m^3, with the surfaces
/// as they are at the present step. Its faces have the typical conductivities, and its products are
/// right only for a linear problem with no void that passes heat.
class detail::HeatMatrix : public KernelMatrix<HeatMatrix> {
 public:
  /// `rate` times a cell's heat capacity and its `uptake`, if any, is its storage term.
  HeatMatrix(const HeatState& state, double rate, const Vector& at, const Vector* uptake = nullptr)
      : state_(&state), rate_(rate), at_(&at), uptake_(uptake) {}

  /// The W that a change drains from all cells, or without one, a change by 1 K everywhere.
  [[nodiscard]] double drain(const Vector* change) const;

  [[nodiscard]] double rate() const { return rate_; }

  void write(Term term, const Vector& out) const override;
  void impose_walls(const Vector& change) const override;

  template <class Use>
  void dispatch(const Use& use) const;

 private:
  const HeatState* state_;
  double rate_;
  const Vector* at_;
  const Vector* uptake_;
};

}  // namespace cartwright
