#pragma once

#include <cartwright/solvers/elliptic.hpp>
#include <cartwright/solvers/grid_matrix.hpp>

#include "linear_walls.hpp"
#include "rounded_matrix.hpp"

namespace cartwright {
namespace detail {
class EllipticMatrix;
}
extern template class KernelMatrix<detail::EllipticMatrix>;

/// `a u - div(b grad u)` with a field's walls. It lies on a grid of its own with the user's blocks,
/// since the user's stencil may be any.
class detail::EllipticMatrix : public KernelMatrix<EllipticMatrix> {
 public:
  EllipticMatrix(const Field<double>& u, const EllipticSpec& spec);

  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// Looks at the walls and the coefficients. Returns whether the matrix has changed.
  bool update();

  /// Whether nothing drains a constant.
  [[nodiscard]] bool is_floating() const { return is_floating_; }

  /// How much more strongly some cells are tied than others, by the coefficients alone.
  [[nodiscard]] double contrast() const;

  /// Between the user's grid and this one.
  void bring(const Field<double>& own, const Coefficient& users, int component = 0) const;
  void hand_back(const Field<double>& users, const Field<double>& own) const;

  /// Adds what the walls give where u is 0.
  void add_wall_terms(const Field<double>& right_side) const;

  void write(Term term, const Field<double>& out) const override;
  [[nodiscard]] const GridMatrix& for_smoothing() const override;

  template <class Use>
  void dispatch(const Use& use) const;

 private:
  void set_faces();
  void set_sink();

  Field<double> u_;
  Coefficient a_;
  Coefficient b_;
  Grid grid_;
  Field<double> transit_;  // on the user's grid, in the library's memory
  std::vector<LinearWall> walls_;
  Field<double> sink_;                    // the conductance to the value 0, of `a` and the walls
  std::optional<Field<double>> faces_;    // unless `b` is uniform
  std::optional<RoundedMatrix> rounded_;  // likewise
  Point uniform_;                         // the faces' conductances, if `b` is 1 or uniform
  std::optional<std::uint64_t> digest_;
  std::pair<double, double> a_range_;
  std::pair<double, double> b_range_;
  bool is_floating_ = false;
};

}  // namespace cartwright
