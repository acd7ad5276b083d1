// What the fluid and the obstacles' walls gave each other in the last step.

#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/solvers/space.hpp>

#include "flow_boundaries.hpp"

namespace cartwright::detail {
namespace {

/// What an interpolation made of a population.
struct Bounce {
  double leaving;
  double arriving;
  Cell cell;
  std::uint16_t obstacle;
  std::uint8_t direction;  // 0 for a plain link, which is counted with those of its cell
};

template <class Real>
struct ReadBounce {
  Addresses at;
  const Real* f;
  Parity now;

  KOKKOS_INLINE_FUNCTION Bounce operator()(const ObstacleLink& each) const {
    if (each.is_plain()) return {};
    return {f[each.link.leaving(now)], f[each.link.arriving(now)],
            at.start_of(each.link, each.direction), each.obstacle, each.direction};
  }
};

/// The momentum that a cell's plain links gave an obstacle.
struct Push {
  Point force;
  Cell cell;
  int obstacle;
};

template <class Real>
struct ReadPush {
  Addresses at;
  const Real* f;
  Parity now;
  double drift;

  KOKKOS_INLINE_FUNCTION Push operator()(const PlainLinks& each) const {
    Push push{{}, each.cell, each.obstacle};
    for (int i = 1; i < at.directions; ++i) {
      if ((each.directions >> unsigned(i) & 1U) == 0) continue;
      const double sum = 2 * (f[at.link(each.cell, i).arriving(now)] - at.weights[i] * drift);
      for (int axis = 0; axis < 3; ++axis) push.force[axis] += sum * at.velocities[i][axis];
    }
    return push;
  }
};

template <class Item, class Read>
struct ReadInto {
  const Item* items;
  Read read;
  std::invoke_result_t<Read, Item>* out;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { out[i] = read(items[i]); }
};

/// Calls `use` on the host with what the kernel `read` gives for each item. In a porous sample all
/// of that at once would take as much memory as the flow.
template <class Item, class Read, class Use>
void for_each_reading(const Kokkos::View<Item*>& items, const Read& read, const Use& use) {
  using Reading = std::invoke_result_t<Read, Item>;
  constexpr std::size_t at_once = on_gpu ? 1 << 22 : 1 << 14;
  for (std::size_t first = 0; first < items.size(); first += at_once) {
    const Kokkos::View<Reading*> readings(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::lbm::bounces"),
        std::min(at_once, items.size() - first));
    for_each_item("cartwright::lbm::bounces", readings,
                  ReadInto<Item, Read>{items.data() + first, read, readings.data()});
    for (const Reading& each : host_list(readings)) use(each);
  }
}

void for_each_bounce(const Kokkos::View<ObstacleLink*>& links, const Populations& flow, Parity now,
                     const std::function<void(const Bounce&)>& use) {
  in_precision(flow.precision(), [&]<class Real>(Real) {
    for_each_reading(links, ReadBounce<Real>{flow.addresses(), flow.data<Real>(), now},
                     [&](const Bounce& each) {
                       if (each.direction != 0) use(each);
                     });
  });
}

}  // namespace

std::vector<Load> FlowBoundaries::momentum_exchange(Parity now,
                                                    const std::vector<RigidMotion>& motions,
                                                    double drift) const {
  const Grid& grid = flow_.grid();
  std::vector<std::array<ExactSum, 6>> sums(motions.size());
  const auto add = [&](int obstacle, Point arm, Point force) {
    const Point torque = cross(arm, force);
    for (int i = 0; i < 6; ++i) {
      const double term = i < 3 ? force[i] : torque[i - 3];
      if (term != 0) sums[obstacle][i].add(term);
    }
  };
  in_precision(flow_.precision(), [&]<class Real>(Real) {
    for_each_reading(plain_, ReadPush<Real>{flow_.addresses(), flow_.data<Real>(), now, drift},
                     [&](const Push& each) {
                       add(each.obstacle, motions[each.obstacle].arm_to(place_of(each.cell), grid),
                           each.force);
                     });
  });
  for_each_bounce(obstacles_, flow_, now, [&](const Bounce& each) {
    const RigidMotion& motion = motions[each.obstacle];
    const Point along = place_of(flow_.addresses().velocities[each.direction]);
    const Point arm = motion.arm_to(place_of(each.cell) + 0.5 * along, grid);
    const double sum =
        each.leaving + each.arriving - 2 * flow_.addresses().weights[each.direction] * drift;
    // Counted from the wall's own velocity (Wen et al. 2014).
    add(each.obstacle, arm, sum * along - (each.leaving - each.arriving) * motion.velocity_at(arm));
  });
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
  for_each_bounce(obstacles_, flow_, now, [&](const Bounce& each) {
    gains[each.obstacle].add(each.arriving - each.leaving);
    sizes[each.obstacle].add(std::abs(each.arriving - each.leaving));
  });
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
