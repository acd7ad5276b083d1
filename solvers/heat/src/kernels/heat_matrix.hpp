#pragma once

#include <cartwright/solvers/grid_matrix.hpp>

#include "state.hpp"

namespace cartwright {
namespace detail {
class HeatMatrix;
}
extern template class KernelMatrix<detail::HeatMatrix>;

/// The heat that a change of temperature drains from each cell, W/m^3, with the walls as they are
/// at the present step.
class detail::HeatMatrix : public KernelMatrix<HeatMatrix> {
 public:
  /// `rate` times a cell's heat capacity is its storage term.
  HeatMatrix(const HeatState& state, double rate) : state_(&state), rate_(rate) {}

  [[nodiscard]] double rate() const { return rate_; }

  void write(Term term, const Vector& out) const override;
  void impose_walls(const Vector& change) const override;

  template <class Use>
  void dispatch(const Use& use) const;

 private:
  const HeatState* state_;
  double rate_;
};

}  // namespace cartwright
