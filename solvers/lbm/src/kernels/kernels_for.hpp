#pragma once

// One source file a velocity set compiles this.

#include <cartwright/grid/reduce.hpp>

#include "cell_kernels.hpp"
#include "cumulant.hpp"
#include "kernels.hpp"
#include "sketch.hpp"

#include <numbers>

namespace cartwright::detail {

template <class L, class Real>
class KernelsFor final : public LatticeKernels {
 public:
  KernelsFor(const LatticeFields& fields, const KernelSettings& settings)
      : fields_(fields), settings_(settings) {}

  void collide(const Box& box, Parity now) const override {
    if (fields_.thermal != nullptr) {
      constexpr double magic = 0.25;  // the most stable
      for_each_cell_in_rows<Real>(
          "cartwright::lbm::collide_heat", box,
          CollideHeat<L, Real>{heat(now), read_flow(now), other_rate(settings_.thermal_tau, magic),
                               static_cast<Real>(1 / settings_.thermal_tau)});
    }
    collide_flow(box, now, nullptr);
  }

  void collide(const Box& box, Parity now, const InTile& tile) const override {
    collide_flow(box, now, &tile);
  }

  void bounce_at_row_ends(const Box& box, Parity now) const override {
    for_each_cell("cartwright::lbm::row_walls", first_cells(box), row_walls(box, now));
  }

  void apply_buoyancy(Parity now, Point per_kelvin, double neutral) const override {
    const auto real = [](double value) { return static_cast<Real>(value); };
    for_each_cell_in_rows<Real>(
        "cartwright::lbm::buoyancy", grid().owned(),
        ApplyBuoyancy<H, Real>{heat(now),
                               fields_.acceleration->view<Real>(),
                               fields_.force->view<Real>(),
                               {real(per_kelvin.x), real(per_kelvin.y), real(per_kelvin.z)},
                               real(neutral)});
  }

  [[nodiscard]] Survey survey(Parity now) const override {
    const auto sums =
        reduce_cells(op::sum, grid().comm(), grid().owned(), SurveyCell<L, Real>{fluid_state(now)});
    Survey result{
        .density = sums[1], .speed_squared = sums[2], .velocity = {}, .diverged = sums[0]};
    for (int axis = 0; axis < axes_of<L>; ++axis) result.velocity[axis] = sums[3 + axis];
    return result;
  }

  [[nodiscard]] Interval temperatures(Parity now) const override {
    const FluidTemperature<H, Real> fluid = fluid_temperature(now);
    const auto highest = [&](double sign) {
      return reduce_cells(op::max, grid().comm(), grid().owned(),
                          TemperatureTimes<H, Real>{fluid, sign});
    };
    return {-highest(-1), highest(1)};
  }

  [[nodiscard]] Sketch sketch_velocity(Parity now) const override {
    return sketch_of<axes_of<L>>(grid(), fluid_state(now));
  }

  [[nodiscard]] Sketch sketch_temperature(Parity now) const override {
    return sketch_of<1>(grid(), fluid_temperature(now));
  }

 private:
  using H = typename L::ForHeat;

  [[nodiscard]] const Grid& grid() const { return fields_.flow->grid(); }
  [[nodiscard]] HeatInPlace<H, Real> heat(Parity now) const {
    return {{fields_.thermal->heat, now}, {fields_.thermal->carried, now}};
  }
  [[nodiscard]] ReadFlow<L, Real> read_flow(Parity now) const {
    return {{*fields_.flow, now}, fields_.force->view<Real>()};
  }
  [[nodiscard]] FluidState<L, Real> fluid_state(Parity now) const {
    join_rings<L>(*fields_.flow, now);
    return {read_flow(now), fields_.solid};
  }
  [[nodiscard]] FluidTemperature<H, Real> fluid_temperature(Parity now) const {
    join_rings<H>(fields_.thermal->heat, now);
    join_rings<H>(fields_.thermal->carried, now);
    return {heat(now), fields_.solid};
  }

  [[nodiscard]] RowWalls<L, Real> row_walls(const Box& box, Parity now) const {
    return {*fields_.flow, settings_.rests_across_x, box, now};
  }

  static Box first_cells(const Box& rows) {
    return rows.empty() ? rows : rows.with_range(0, rows.begin.x, rows.begin.x + 1);
  }

  template <class Set>
  void join_rings(const Populations& populations, Parity now) const {
    for_each_cell("cartwright::lbm::join_rings", first_cells(grid().owned()),
                  JoinRings<Set, Real>{{populations, now}});
  }

  static Real other_rate(double tau, double magic) {
    return static_cast<Real>(1 / (0.5 + magic / (tau - 0.5)));
  }

  [[nodiscard]] Relaxation<Real> rates() const {
    const LatticeModel& model = settings_.model;
    const auto rate = static_cast<Real>(1 / settings_.tau);
    const bool two_rates = model.collision == Collision::trt;
    return {rate, two_rates ? other_rate(settings_.tau, model.magic) : rate,
            static_cast<Real>(settings_.tau), static_cast<Real>(two_rates ? model.magic : 0),
            static_cast<Real>(18 * std::numbers::sqrt2 * model.smagorinsky * model.smagorinsky)};
  }

  void collide_flow(const Box& box, Parity now, const InTile* tile) const {
    if (settings_.model.collision == Collision::regularized) {
      collide_with<Regularized>(box, now, tile);
    } else if (settings_.model.collision != Collision::cumulant) {
      collide_with<TwoRates>(box, now, tile);
    } else if constexpr (std::is_same_v<L, Q27>) {
      collide_with<Cumulant>(box, now, tile);
    }
  }

  template <class Model>
  void collide_with(const Box& box, Parity now, const InTile* tile) const {
    if (settings_.model.smagorinsky > 0) {
      launch<Model, Physics::turbulent>(box, now, tile);
    } else if (settings_.forced) {
      launch<Model, Physics::forced>(box, now, tile);
    } else {
      launch<Model, Physics::plain>(box, now, tile);
    }
  }

  template <class Model, Physics With>
  void launch(const Box& box, Parity now, const InTile* tile) const {
    CollideFlow<L, Real, Model, With> collision{
        {*fields_.flow, now}, fields_.force->view<Real>(), rates(), row_walls(box, now)};
    if (tile != nullptr) collision.aim(fields_.flow->addresses(), *tile);
    visit_rows<cache_line_bytes / sizeof(Real)>("cartwright::lbm::collide", box, collision,
                                                /*in_a_kernel=*/tile != nullptr);
  }

  LatticeFields fields_;
  KernelSettings settings_;
};

template <class L>
std::unique_ptr<LatticeKernels> kernels_for(const LatticeFields& fields,
                                            const KernelSettings& settings) {
  if (settings.model.precision == Precision::float32)
    return std::make_unique<KernelsFor<L, float>>(fields, settings);
  return std::make_unique<KernelsFor<L, double>>(fields, settings);
}

}  // namespace cartwright::detail
