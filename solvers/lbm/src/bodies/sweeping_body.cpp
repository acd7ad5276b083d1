#include "sweeping_body.hpp"

#include <cartwright/solvers/cells.hpp>

namespace cartwright::detail {
namespace {

Triple<float> as_floats(Point point) {
  return {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)};
}

Box cells_within(const Bounds& bounds, const Box& domain) {
  Box cells;
  for (int axis = 0; axis < 3; ++axis) {
    const auto index = [&](double place) {
      return static_cast<int>(std::clamp<double>(std::ceil(place), 0, domain.end[axis]));
    };
    cells = cells.with_range(axis, index(bounds.min[axis]), index(bounds.max[axis]));
  }
  return cells;
}

}  // namespace

// Along a line across a flat wall, the steady lattice obeys viscosity * w'' = drag * u, where
// w = u - slip * drag * u / viscosity. In the body w falls from cell to cell by `decay`.
Grip::Grip(const LatticeModel& model, double tau, double speed)
    : viscosity(static_cast<float>((tau - 0.5) / 3)) {
  const double magic = model.collision == Collision::trt   ? model.magic
                       : model.collision == Collision::bgk ? (tau - 0.5) * (tau - 0.5)
                                                           : (tau - 0.5) / 2;
  const double slip = (8 * magic - 3) / 12;
  const double ratio = std::max(0.01, viscosity / 2 - slip);
  const double sum = 2 + 1 / ratio;
  const double decay = (sum - std::sqrt(sum * sum - 4)) / 2;
  least = static_cast<float>(ratio);
  whole = static_cast<float>(decay / (1 - decay));
  // At a low viscosity the grip would switch on at once, and the force jump with each cell.
  viscosity = std::max(viscosity, static_cast<float>(2 * speed));
  inset = static_cast<float>(0.07 + 0.08 * (1 - (tau - 0.5) / 3 / viscosity));
}

SweepingBody::SweepingBody(const GridShape& shape, const Grid& grid, const RigidMotion& motion,
                           Grip grip)
    : grid_(grid), motion_(motion), grip_(grip), table_(shape, grid, grip.inset) {
  const Point axis = motion.spins() ? 1 / length(motion.spin) * motion.spin : Point{};
  const Point spread{std::hypot(axis.y, axis.z), std::hypot(axis.x, axis.z),
                     std::hypot(axis.x, axis.y)};
  table_.for_each_near_node([&](Point place) {
    if (!motion.spins()) return reach_.include(place);
    const Point center = motion.pivot + cartwright::dot(axis, place - motion.pivot) * axis;
    reach_.include(center + length(place - center) * spread);
    reach_.include(center - length(place - center) * spread);
  });
  reach_ = reach_.grown(0.25);
  for (int along = 0; along < grid.dimension(); ++along) {
    const double end = grid.domain().end[along] - 0.5;
    if (grid.is_periodic(along)) {
      reach_.min[along] = std::max(reach_.min[along], -0.5);
      reach_.max[along] = std::min(reach_.max[along], end);
    } else {  // what lies on a wall goes on beyond it
      if (reach_.min[along] < -0.5) reach_.min[along] = -HUGE_VAL;
      if (reach_.max[along] > end) reach_.max[along] = HUGE_VAL;
    }
  }
}

std::vector<SweepingBody::Image> SweepingBody::at(std::int64_t step, double towing) const {
  const auto steps = static_cast<double>(step);
  BodyView view{motion_, table_.view(), grip_, {}, {}, {}};
  view.motion.shift = towing * motion_.shift;
  for (int axis = 0; axis < 3; ++axis) {
    Point direction;
    direction[axis] = table_.density();
    view.rows[axis] = as_floats(motion_.turned(direction, steps));
  }
  // Arms begin at the pivot, which may be far from a body that shifts.
  const Point anchor = motion_.spins() ? motion_.pivot : table_.first();
  view.offset = as_floats(table_.density() * (anchor - table_.first()));

  std::vector<Point> shifts{steps * motion_.shift};
  for (int axis = 0; axis < grid_.dimension(); ++axis) {
    if (!grid_.is_periodic(axis) || motion_.shift[axis] == 0) continue;
    const double period = grid_.domain().end[axis];
    for (Point& each : shifts) each[axis] -= period * std::floor(each[axis] / period);
    for (Point each : std::vector(shifts)) {
      each[axis] -= period;
      shifts.push_back(each);
    }
  }
  std::vector<Image> images;
  for (const Point shift : shifts) {
    view.image = shift + anchor - motion_.pivot;
    images.push_back({view, cells_within(reach_.moved(shift), grid_.domain())});
  }
  return images;
}

void SweepingBody::paint(const Field<std::uint8_t>& solid, std::int64_t step) const {
  const FieldView<std::uint8_t> out = solid.view();
  for (const Image& image : at(step)) {
    const BodyView body = image.view;
    for_each_cell(
        "cartwright::lbm::paint_body", intersection(image.cells, grid_.owned()),
        KOKKOS_LAMBDA(Cell cell) {
          if (body.distance_at(body.arm_to(cell)) <= 0) out(cell) = 1;
        });
  }
}

}  // namespace cartwright::detail
