#pragma once

#include <cartwright/solvers/conjugate_gradients.hpp>

#include "borders.hpp"

namespace cartwright::detail {

/// The solids keep their temperatures through many of the fluid's steps, and bank the heat that it
/// brings them. Then one step of backward Euler spreads that. What its solve leaves over stays in
/// the bank, so a rough one loses no heat. Collective.
class SolidSteps {
 public:
  SolidSteps(HeatState& heat, const FluidBorders& borders, bool hurries);

  static double bytes_per_rank(const Grid& grid);

  /// K of the fluid's heat capacity.
  [[nodiscard]] const Vector& bank() const { return bank_; }

  /// Changes the solids' temperatures in `fluid.now`, and overwrites that of the HeatState.
  void take(Interval span, const FluidCells& fluid, Interval extremes);

 private:
  void set_faces();
  void set_walls();
  void set_storage(double size, const FluidCells& fluid);
  void write_right_side(double size, const FluidCells& fluid);
  [[nodiscard]] Interval bounds_after(Interval extremes) const;

  HeatState& heat_;
  const FluidBorders& borders_;
  bool hurries_;
  Vector bank_;
  Vector change_;
  StoredMatrix matrix_;
  ConjugateGradients solver_;
  bool has_walls_ = false;
};

}  // namespace cartwright::detail
