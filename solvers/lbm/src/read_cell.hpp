#pragma once

#include "state.hpp"

namespace cartwright::detail {

/// A cell's velocity, pressure and temperature in SI units, on any velocity set. It is for output;
/// what runs often has kernels of its own.
template <class Real>
class ReadCell {
 public:
  explicit ReadCell(const FlowState& state, double drift = 0)
      : flow_at_(state.flow.addresses()),
        heat_at_(state.thermal ? state.thermal->heat.addresses() : Addresses{}),
        flow_(state.flow.data<Real>()),
        heat_(state.thermal ? state.thermal->heat.data<Real>() : nullptr),
        carried_(state.thermal ? state.thermal->carried.data<Real>() : nullptr),
        force_(state.fields().force->view<Real>()),
        solid_(state.solid.view()),
        now_(state.parity()),
        dimension_(state.grid.dimension()),
        drift_(drift),
        speed_unit_(state.units.velocity),
        pressure_unit_(state.units.pressure),
        pressure_level_(state.pressure_level),
        temperature_level_(state.temperature_level) {}

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 5> operator()(Cell cell) const {
    if (solid_(cell) != 0) return {0, 0, 0, pressure_level_, temperature_level_};
    double density = 0;
    Point u;
    for (int i = 0; i < flow_at_.directions; ++i) {
      const double value = flow_[flow_at_.place(cell, i, now_)];
      density += value;
      for (int axis = 0; axis < 3; ++axis) u[axis] += flow_at_.velocities[i][axis] * value;
    }
    for (int axis = 0; axis < dimension_; ++axis)
      u[axis] = (u[axis] + force_(cell, axis) / 2.0) * speed_unit_;
    double heat = 0;
    double volume = 1;
    for (int i = 0; i < heat_at_.directions; ++i) {
      heat += heat_[heat_at_.place(cell, i, now_)];
      volume += carried_[heat_at_.place(cell, i, now_)];
    }
    return {u.x, u.y, u.z, pressure_level_ + (density - drift_) * pressure_unit_,
            temperature_level_ + heat / volume};
  }

 private:
  Addresses flow_at_;
  Addresses heat_at_;
  const Real* flow_;
  const Real* heat_;
  const Real* carried_;
  ForceView<Real> force_;
  FieldView<std::uint8_t> solid_;
  Parity now_;
  int dimension_;
  double drift_;
  double speed_unit_;
  double pressure_unit_;
  double pressure_level_;
  double temperature_level_;
};

}  // namespace cartwright::detail
