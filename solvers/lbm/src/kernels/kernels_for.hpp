#pragma once

// One source file a velocity set compiles this.

#include <cartwright/grid/reduce.hpp>

#include "body_kernels.hpp"
#include "cell_kernels.hpp"
#include "cumulant.hpp"
#include "file_kernels.hpp"
#include "kernels.hpp"
#include "sketch.hpp"

#include <numbers>

namespace cartwright::detail {

/// `Store` is InPlace or InSlots.
template <class L, class Real, class Store>
class KernelsFor final : public LatticeKernels {
  static constexpr bool is_sparse = std::is_same_v<Store, InSlots<L, Real>>;

 public:
  KernelsFor(const LatticeFields& fields, const KernelSettings& settings)
      : fields_(fields), settings_(settings) {}

  void collide(const Box& box, Parity now) const override { collide_flow(box, now, nullptr); }

  void collide(const Box& box, Parity now, const InTile& tile) const override {
    collide_flow(box, now, &tile);
  }

  void bounce_at_row_ends(const Box& box, Parity now) const override {
    if (is_sparse) return;
    const RowWalls<L, Real> walls = row_walls(box, now);
    if (walls.are_reached()) for_each_cell("cartwright::lbm::row_walls", first_cells(box), walls);
  }

  void drag(const BodyView& body, const Box& box, Parity now, bool in_a_tile) const override {
    visit_cells("cartwright::lbm::drag", box, DragFluid<L, Real>{near(body, now)}, in_a_tile);
  }

  [[nodiscard]] std::array<Point, 2> reaction(const BodyView& body, const Box& box,
                                              Parity now) const override {
    const auto sums = reduce_cells(op::sum, grid().comm(), box, Reaction<L, Real>{near(body, now)});
    return {Point{sums[0], sums[1], sums[2]}, Point{sums[3], sums[4], sums[5]}};
  }

  void write_velocity(Parity now, const FieldView<float>& out, double unit) const override {
    for_each_cell_in_rows<Real>(
        "cartwright::lbm::velocity", grid().owned(),
        WriteVelocity<L, Real, Store>{read_flow(now), fields_.solid, out, static_cast<Real>(unit)});
  }

  [[nodiscard]] DerivedField<double> velocity(Parity now, double unit) const override {
    return {"velocity", grid(), VelocityInFiles<L, Real, Store>{fluid_state(now), unit}};
  }

  [[nodiscard]] DerivedField<double> pressure(Parity now, double level, double unit,
                                              double drift) const override {
    return {"pressure", grid(),
            PressureInFiles<L, Real, Store>{fluid_state(now), level, unit, drift}};
  }

  void add_to_sums(Parity now, const FieldView<double>& sums) const override {
    for_each_cell("cartwright::lbm::average", grid().owned(),
                  AddToSums<L, Real, Store>{fluid_state(now), sums});
  }

  [[nodiscard]] Survey survey(Parity now) const override {
    const auto sums = sum_over_fluid(SurveyCell<L, Real, Store>{fluid_state(now)});
    Survey result{
        .density = sums[1], .speed_squared = sums[2], .velocity = {}, .diverged = sums[0]};
    for (int axis = 0; axis < axes_of<L>; ++axis) result.velocity[axis] = sums[3 + axis];
    return result;
  }

  [[nodiscard]] Sketch sketch_velocity(Parity now) const override {
    return sketch_from(sum_over_fluid(
        SketchCell<axes_of<L>, FluidState<L, Real, Store>>{fluid_state(now), grid().domain().end}));
  }

 private:
  [[nodiscard]] const Grid& grid() const { return fields_.flow->grid(); }
  [[nodiscard]] ReadFlow<L, Real, Store> read_flow(Parity now) const {
    return {{*fields_.flow, now}, fields_.force->view<Real>()};
  }
  [[nodiscard]] FluidState<L, Real, Store> fluid_state(Parity now) const {
    const ReadFlow<L, Real, Store> read = read_flow(now);
    if constexpr (!is_sparse) {
      if (read.flow.has_rings())
        for_each_cell("cartwright::lbm::join_rings", first_cells(grid().owned()),
                      JoinRings<L, Real>{read.flow});
    }
    return {read, fields_.solid};
  }

  /// Of a kernel that gives zeros in obstacles.
  template <class Function>
  [[nodiscard]] auto sum_over_fluid(const Function& function) const {
    if constexpr (is_sparse) {
      return sum_over_slots(*fields_.flow, function);
    } else {
      return reduce_cells(op::sum, grid().comm(), grid().owned(), function);
    }
  }

  [[nodiscard]] NearBody<L, Real> near(const BodyView& body, Parity now) const {
    return {{*fields_.flow, now}, fields_.force->view<Real>(), fields_.solid, body};
  }

  [[nodiscard]] RowWalls<L, Real> row_walls(const Box& box, Parity now) const {
    return {*fields_.flow, settings_.rests_across_x, box, now};
  }

  static Box first_cells(const Box& rows) {
    return rows.empty() ? rows : rows.with_range(0, rows.begin.x, rows.begin.x + 1);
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
    } else {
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
    using Collide = CollideFlow<L, Real, Model, With>;
    constexpr int line = cache_line_bytes / sizeof(Real);
    const char* label = "cartwright::lbm::collide";
    const Populations& flow = *fields_.flow;
    const ForceView<Real> force = fields_.force->view<Real>();
    const Relaxation<Real> relaxation = rates();
    if constexpr (!is_sparse) {
      Collide collision{{flow, now}, force, relaxation, row_walls(box, now)};
      if (tile != nullptr) collision.aim(flow.addresses(), *tile);
      visit_rows<line>(label, box, collision, /*in_a_kernel=*/tile != nullptr);
    } else if constexpr (on_gpu) {
      visit_cells(label, box, CollideSlot<L, Real, Model, With>{{flow, now}, force, relaxation});
    } else {
      for_each_block<Real>(flow, box, now, force, [&](const Block<Real>& block) {
        visit_rows<line>(label, Box{{}, {Slots::lanes, 1, 1}},
                         Collide{InPlace<L, Real>(block), block.force, relaxation, {}},
                         /*in_a_kernel=*/true);
      });
    }
  }

  LatticeFields fields_;
  KernelSettings settings_;
};

template <class L>
std::unique_ptr<LatticeKernels> kernels_for(const LatticeFields& fields,
                                            const KernelSettings& settings) {
  return in_precision(
      settings.model.precision, [&]<class Real>(Real) -> std::unique_ptr<LatticeKernels> {
        if (fields.flow->is_sparse())
          return std::make_unique<KernelsFor<L, Real, InSlots<L, Real>>>(fields, settings);
        return std::make_unique<KernelsFor<L, Real, InPlace<L, Real>>>(fields, settings);
      });
}

}  // namespace cartwright::detail
