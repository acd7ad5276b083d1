#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/grid_expression.hpp>
#include <cartwright/solvers/lattice_units.hpp>

#include "populations.hpp"

#include <vector>

namespace cartwright::detail {

/// The force on a rank's cells, in lattice units.
template <class Real>
struct ForceView {
  Real* data;
  std::ptrdiff_t y_stride;
  std::ptrdiff_t z_stride;
  std::ptrdiff_t axis_stride;
  Cell first;

  KOKKOS_FORCEINLINE_FUNCTION Real& operator()(Cell cell, int axis) const {
    return data[axis * axis_stride + (cell.z - first.z) * z_stride + (cell.y - first.y) * y_stride +
                (cell.x - first.x)];
  }
};

/// A force that is the same everywhere is one row that stands for all rows, so the kernels need not
/// tell the two apart.
class ForceField {
 public:
  ForceField(const Grid& grid, Precision precision, bool uniform);

  static double bytes_per_rank(const Grid& grid, Precision precision, bool uniform);

  /// The cells that have values of their own.
  [[nodiscard]] Box cells() const { return cells_; }

  template <class Real>
  [[nodiscard]] ForceView<Real> view() const {
    const std::ptrdiff_t row = cells_.extent(0);
    return {reinterpret_cast<Real*>(values_.data()), uniform_ ? 0 : row,
            uniform_ ? 0 : row * cells_.extent(1), cells_.size(), cells_.begin};
  }

 private:
  bool uniform_;
  Box cells_;
  DeviceList<double> values_;
};

/// The problem's acceleration, step by step. That of a step acts from half a step before to half a
/// step after it.
class Acceleration {
 public:
  /// Over all cells, in m/s^2.
  struct Statistics {
    double mean;
    double root_mean_square;
  };

  /// Collective.
  Acceleration(const Grid& grid, const FlowProblem& problem, const LatticeUnits& units);

  static double bytes_per_rank(const Grid& grid, const FlowProblem& problem);

  /// Local.
  void update(std::int64_t step);

  /// Throws an InputError if a formula is not finite at `step`. Collective.
  void check_values(std::int64_t step);

  /// Collective.
  Statistics statistics(int axis, std::int64_t step);

  [[nodiscard]] const ForceField& field() const { return field_; }

 private:
  void set_time(GridExpression& formula, std::int64_t step) const;

  Grid grid_;
  Precision precision_;
  LatticeUnits units_;
  std::vector<GridExpression> formulas_;
  ForceField field_;
};

}  // namespace cartwright::detail
