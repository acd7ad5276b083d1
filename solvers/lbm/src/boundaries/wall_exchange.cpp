// What the fluid and the obstacles' walls gave each other in the last step.

#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/solvers/space.hpp>

#include "flow_boundaries.hpp"

namespace cartwright::detail {
namespace {

struct Bounce {
  double leaving;
  double arriving;
  Cell cell;
  std::uint16_t obstacle;
  std::uint8_t direction;
};

template <class Real>
struct ReadBounces {
  const ObstacleLink* links;
  Addresses at;
  const Real* f;
  Parity now;
  Bounce* out;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const ObstacleLink& each = links[i];
    const double arriving = f[each.link.arriving(now)];
    out[i] = {each.is_thin() ? arriving : f[each.link.leaving(now)], arriving,
              at.start_of(each.link, each.direction), each.obstacle, each.direction};
  }
};

std::vector<Bounce> bounces_on(const Kokkos::View<ObstacleLink*>& links, const Populations& flow,
                               Parity now) {
  const Kokkos::View<Bounce*> all(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::lbm::bounces"), links.size());
  in_precision(flow.precision(), [&]<class Real>(Real) {
    for_each_item(
        "cartwright::lbm::bounces", links,
        ReadBounces<Real>{links.data(), flow.addresses(), flow.data<Real>(), now, all.data()});
  });
  return host_list(all);
}

}  // namespace

std::vector<Load> FlowBoundaries::momentum_exchange(Parity now,
                                                    const std::vector<RigidMotion>& motions,
                                                    double drift) const {
  const Grid& grid = flow_.grid();
  std::vector<std::array<ExactSum, 6>> sums(motions.size());
  for (const Bounce& each : bounces_on(obstacles_, flow_, now)) {
    const RigidMotion& motion = motions[each.obstacle];
    const Point along = place_of(flow_.addresses().velocities[each.direction]);
    const Point arm = motion.arm_to(place_of(each.cell) + 0.5 * along, grid);
    const double sum =
        each.leaving + each.arriving - 2 * flow_.addresses().weights[each.direction] * drift;
    // Counted from the wall's own velocity (Wen et al. 2014).
    const Point force = sum * along - (each.leaving - each.arriving) * motion.velocity_at(arm);
    const Point torque = cross(arm, force);
    for (int i = 0; i < 6; ++i) {
      const double term = i < 3 ? force[i] : torque[i - 3];
      if (term != 0) sums[each.obstacle][i].add(term);
    }
  }
  std::vector<Load> loads(motions.size());
  for (std::size_t body = 0; body < loads.size(); ++body) {
    for (int i = 0; i < 6; ++i) {
      if (grid.dimension() == 2 && i >= 2 && i < 5) continue;
      (i < 3 ? loads[body].force : loads[body].torque)[i % 3] =
          grid.comm().allreduce(sums[body][i], op::sum).value();
    }
  }
  return loads;
}

void FlowBoundaries::balance_mass(Parity now, std::size_t obstacles) {
  constexpr double most_makeup = 0.25;
  std::vector<ExactSum> gains(obstacles);
  std::vector<ExactSum> sizes(obstacles);
  for (const Bounce& each : bounces_on(obstacles_, flow_, now)) {
    gains[each.obstacle].add(each.arriving - each.leaving);
    sizes[each.obstacle].add(std::abs(each.arriving - each.leaving));
  }
  const auto total = [&](const ExactSum& own) {
    return flow_.grid().comm().allreduce(own, op::sum).value();
  };
  std::vector<double> all = makeups();
  all.resize(obstacles);
  for (std::size_t i = 0; i < obstacles; ++i) {
    const double size = total(sizes[i]);
    if (size > 0) all[i] = std::clamp(all[i] + total(gains[i]) / size, -most_makeup, most_makeup);
  }
  set_makeups(all);
}

}  // namespace cartwright::detail
