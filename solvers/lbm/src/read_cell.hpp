#pragma once

#include "state.hpp"

namespace cartwright::detail {

/// A cell's velocity and pressure in SI units, on any velocity set. It is for probes and reports;
/// what runs often has kernels of its own.
template <class Real>
class ReadCell {
 public:
  explicit ReadCell(const FlowState& state, double drift = 0)
      : flow_at_(state.flow.addresses()),
        flow_(state.flow.data<Real>()),
        force_(state.fields().force->view<Real>()),
        solid_(state.solid.view()),
        now_(state.parity()),
        dimension_(state.grid.dimension()),
        drift_(drift),
        speed_unit_(state.units.velocity),
        pressure_unit_(state.units.pressure),
        pressure_level_(state.pressure_level) {}

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 4> operator()(Cell cell) const {
    if (solid_(cell) != 0) return {0, 0, 0, pressure_level_};
    double density = 0;
    Point u;
    for (int i = 0; i < flow_at_.directions; ++i) {
      const double value = flow_[flow_at_.place(cell, i, now_)];
      density += value;
      for (int axis = 0; axis < 3; ++axis) u[axis] += flow_at_.velocities[i][axis] * value;
    }
    for (int axis = 0; axis < dimension_; ++axis)
      u[axis] = (u[axis] + force_(cell, axis) / 2.0) * speed_unit_;
    return {u.x, u.y, u.z, pressure_level_ + (density - drift_) * pressure_unit_};
  }

 private:
  Addresses flow_at_;
  const Real* flow_;
  ForceView<Real> force_;
  FieldView<std::uint8_t> solid_;
  Parity now_;
  int dimension_;
  double drift_;
  double speed_unit_;
  double pressure_unit_;
  double pressure_level_;
};

}  // namespace cartwright::detail
