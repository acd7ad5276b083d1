#include "flow_boundaries.hpp"

#include <cartwright/solvers/cells.hpp>

namespace cartwright::detail {
namespace {

template <class Real>
struct BounceOffWalls {
  const Link* links;
  Real* f;
  Parity now;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    f[links[i].arriving(now)] = f[links[i].leaving(now)];
  }
};

template <class Real>
struct BounceDriven {
  const DrivenLink* links;
  const double* values;
  Real* f;
  Parity now;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const DrivenLink& each = links[i];
    f[each.link.arriving(now)] = static_cast<Real>(f[each.link.leaving(now)] + values[each.value]);
  }
};

/// The lattice has a mode that alternates from cell to cell and from step to step, and that the
/// bulk never damps. The central interpolation can feed it, at a rate that grows with the flow
/// along the link. So it leans that much toward Bouzidi's, and in creeping flow not at all.
template <class Real>
KOKKOS_INLINE_FUNCTION Real damping(Real correction) {
  const Real share = 50 * std::fabs(correction);
  return share < Real(0.5) ? share : Real(0.5);
}

/// What comes back from an obstacle. `ahead` is what arrives from behind the cell.
template <class Real>
KOKKOS_INLINE_FUNCTION Real bounced(const ObstacleLink& link, Real value, Real back, Real ahead) {
  using Rule = ObstacleLink::Rule;
  if (link.rule == Rule::farther) ahead = value;
  if (link.rule == Rule::nearer) back = value;
  const Real coefficient = link.coefficient;
  const Real correction = coefficient * (ahead - back);
  if (link.rule == Rule::central)
    value += damping(correction) * ((ahead + back - correction) / 2 - value);
  return value + correction;
}

}  // namespace

/// The same from a wall that may move: it is at rest for those who move with it.
struct WallRule {
  const WallMotion* motions;  // by link, or null
  double fading;
  const double* makeups;  // by obstacle, or null

  template <class Real>
  KOKKOS_INLINE_FUNCTION Real operator()(const ObstacleLink& link, std::int64_t i, Real value,
                                         Real back, Real ahead) const {
    if (link.is_plain()) return value;
    const Real own =
        motions != nullptr ? static_cast<Real>(motions[i].lasting + fading * motions[i].fading) : 0;
    const Real result = bounced(link, value - own, back + own, ahead - own) - own;
    if (makeups == nullptr) return result;
    return result - static_cast<Real>(makeups[link.obstacle]) * std::fabs(result - value);
  }
};

namespace {

template <class Real>
struct BounceOffObstacles {
  const ObstacleLink* links;
  std::int64_t count;
  WallRule rule;
  Real* f;
  Parity now;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    using Rule = ObstacleLink::Rule;
    constexpr int links_ahead = 32;
    if (!on_gpu && i + links_ahead < count) {
      const ObstacleLink& later = links[i + links_ahead];
      for (const Link& link : {later.link, later.behind}) {
        prefetch(f + link.inner);
        prefetch(f + link.outer);
      }
    }
    const ObstacleLink& each = links[i];
    if (each.rule == Rule::swapped) return;
    Real& leaving = f[each.link.leaving(now)];
    Real& arriving = f[each.link.arriving(now)];
    const Real value = each.is_plain() ? leaving
                                       : rule(each, i, leaving, f[each.behind.leaving(now)],
                                              f[each.behind.arriving(now)]);
    if (each.rule == Rule::swap) leaving = arriving;
    arriving = value;
  }
};

template <class Real>
struct SwapAtThinBodies {
  const ObstacleLink* links;
  Real* f;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    if (links[i].rule != ObstacleLink::Rule::swap) return;
    const Real inner = f[links[i].link.inner];
    f[links[i].link.inner] = f[links[i].link.outer];
    f[links[i].link.outer] = inner;
  }
};

struct SentMoments {
  double density = 0;
  Point velocity = {};
};

/// Of the populations that have just left `cell`.
template <class Real>
KOKKOS_INLINE_FUNCTION SentMoments sent_by(Cell cell, const Addresses& at, const Real* f,
                                           Parity now) {
  SentMoments sums;
  for (int direction = 0; direction < at.directions; ++direction) {
    const double sent = f[at.link(cell, direction).leaving(now)];
    sums.density += sent;
    for (int axis = 0; axis < 3; ++axis)
      sums.velocity[axis] += at.velocities[direction][axis] * sent;
  }
  return sums;
}

/// Sommerfeld's condition for the density on the face: it changes as if what is in the cell were a
/// wave on its way out. Two slow pulls bring it back to the given one under any steady slope.
/// That would also resist a vortex, as a fine screen does. So it fades where the flow has lately
/// crossed the face at a slant, which plane sound does not make it do.
KOKKOS_INLINE_FUNCTION OutletMemory after_step(OutletMemory was, double density, double slant,
                                               double rate) {
  if (rate == 0) return {0, -2 * density, 0};
  constexpr double telling_slant = 0.05 * 0.05;
  slant = std::fmax(slant, (1 - rate) * was.slant);
  const double speed = LatticeUnits::sound_speed / (1 + slant / telling_slant);
  const double excess =
      (was.excess + speed * (2 * density + was.mean_slope)) / (1 + 2 * speed + rate);
  return {excess, was.mean_slope + rate * (2 * (excess - density) - was.mean_slope), slant};
}

/// At an opening the ghost has the cell's velocity and stress, and the density that puts the given
/// one on the face between them. That is exact for a fully developed flow.
template <class Real>
struct EmitImages {
  ImageCell* images;
  const ImageLink* links;
  FaceStep step;
  Addresses addresses;
  Real* f;
  Parity now;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    ImageCell& image = images[i];
    double rise = 0;
    if (image.density != ImageCell::no_value) {
      const auto [density, u] = sent_by(image.cell, addresses, f, now);
      const double square = u.x * u.x + u.y * u.y + u.z * u.z;
      const double fastest = std::fmax(u.x * u.x, std::fmax(u.y * u.y, u.z * u.z));
      const double slant = square > 0 ? 1 - fastest / square : 0;
      if (!step.is_repeated)
        image.memory = after_step(image.memory, density, slant, step.outlet_rate);
      rise = 2 * (step.values[image.density] + image.memory.excess - density);
    }
    for (const ImageLink* link = links + image.first_link; link != links + image.end_link; ++link)
      f[link->emitted.leaving(now)] =
          static_cast<Real>(f[link->source.leaving(now)] + link->weight * rise);
  }
};

/// Takes that momentum off what the cell has sent.
template <class Real>
struct DrainMomentum {
  const DrainCell* drains;
  FaceStep step;
  Addresses at;
  Real* f;
  Parity now;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const DrainCell& own = drains[i];
    const Point u = sent_by(own.cell, at, f, now).velocity;
    const Point given{step.values[own.velocity], step.values[own.velocity + 1],
                      step.values[own.velocity + 2]};
    const auto along = [](Cell way, Point v) { return way.x * v.x + way.y * v.y + way.z * v.z; };
    const double out = along(own.outward, u);
    const double share = own.faces_surroundings ? -out : std::fmin(5 * out, 1.0);
    if (step.is_repeated || !(share > 0)) return;
    Point loss;
    for (int axis = 0; axis < 3; ++axis) {
      loss[axis] = share * (u[axis] - given[axis]);
      if (!own.faces_surroundings || own.outward[axis] == 0) continue;
      const double free = std::fmin(along(own.outward, given), 0.0);
      loss[axis] = -own.outward[axis] * std::fmax(out * out - free * free, 0.0) / 2;  // Bernoulli
    }
    for (int direction = 1; direction < at.directions; ++direction) {
      f[at.link(own.cell, direction).leaving(now)] -=
          static_cast<Real>(3 * at.weights[direction] * along(at.velocities[direction], loss));
    }
  }
};

}  // namespace

FlowBoundaries::FlowBoundaries(const Populations& flow, const FlowLinks& links)
    : flow_(flow),
      rows_(links.rows),
      sent_off_("cartwright::lbm::sent_off",
                on_gpu || flow.is_sparse() ? 0 : links.obstacles.size()),
      walls_(device_list("cartwright::lbm::wall_links", links.walls)),
      driven_(device_list("cartwright::lbm::driven_links", links.driven)),
      obstacles_(device_list("cartwright::lbm::obstacle_links", links.obstacles)),
      plain_(device_list("cartwright::lbm::plain_links", links.plain)),
      wall_motions_(device_list("cartwright::lbm::wall_motions", links.wall_motions)),
      walls_move_(std::ranges::any_of(links.wall_motions,
                                      [](WallMotion each) { return each.lasting != 0; })),
      image_links_(device_list("cartwright::lbm::image_links", links.image_links)),
      shell_images_(device_list("cartwright::lbm::images", links.shell_images)),
      core_images_(device_list("cartwright::lbm::images", links.core_images)),
      shell_drains_(device_list("cartwright::lbm::drains", links.shell_drains)),
      core_drains_(device_list("cartwright::lbm::drains", links.core_drains)) {}

WallRule FlowBoundaries::wall_rule(const FaceStep& step) const {
  const bool moves = walls_move_ || (step.fading > 0 && wall_motions_.size() > 0);
  return {moves ? wall_motions_.data() : nullptr, step.fading,
          makeups_.size() > 0 ? makeups_.data() : nullptr};
}

void FlowBoundaries::emit_images(Part part, Parity reached, const FaceStep& step) const {
  const auto& images = part == Part::shell ? shell_images_ : core_images_;
  const auto& drains = part == Part::shell ? shell_drains_ : core_drains_;
  in_precision(flow_.precision(), [&]<class Real>(Real) {
    for_each_item(
        "cartwright::lbm::drains", drains,
        DrainMomentum<Real>{drains.data(), step, flow_.addresses(), flow_.data<Real>(), reached});
    for_each_item("cartwright::lbm::images", images,
                  EmitImages<Real>{images.data(), image_links_.data(), step, flow_.addresses(),
                                   flow_.data<Real>(), reached});
  });
}

void FlowBoundaries::bounce_back(Parity reached, const FaceStep& step) const {
  in_precision(flow_.precision(), [&]<class Real>(Real) {
    Real* f = flow_.data<Real>();
    for_each_item("cartwright::lbm::walls", walls_,
                  BounceOffWalls<Real>{walls_.data(), f, reached});
    for_each_item("cartwright::lbm::driven_faces", driven_,
                  BounceDriven<Real>{driven_.data(), step.values, f, reached});
    for_each_item(
        "cartwright::lbm::obstacles", obstacles_,
        BounceOffObstacles<Real>{obstacles_.data(), static_cast<std::int64_t>(obstacles_.size()),
                                 wall_rule(step), f, reached});
  });
}

void FlowBoundaries::before_collision(const Box& box, Parity reached, const FaceStep& step) const {
  in_precision(flow_.precision(), [&]<class Real>(Real) {
    Real* f = flow_.data<Real>();
    rows_.walls.for_each_in(box, BounceOffWalls<Real>{walls_.data(), f, reached});
    rows_.driven.for_each_in(box, BounceDriven<Real>{driven_.data(), step.values, f, reached});
    const WallRule rule = wall_rule(step);
    rows_.obstacles.for_each_in(box, [&](std::int64_t i) {
      const ObstacleLink& each = obstacles_.data()[i];
      const auto [along, back] = sent_off_.data()[i];
      f[each.link.arriving(reached)] =
          rule(each, i, static_cast<Real>(along), static_cast<Real>(back),
               f[each.behind.arriving(reached)]);
    });
  });
}

void FlowBoundaries::after_collision(const Box& box, Parity reached, const FaceStep& step) const {
  in_precision(flow_.precision(), [&]<class Real>(Real) {
    Real* f = flow_.data<Real>();
    for (const auto& [rows, drains] : {std::pair(&rows_.shell_drains, shell_drains_.data()),
                                       std::pair(&rows_.core_drains, core_drains_.data())}) {
      if (drains != nullptr)
        rows->for_each_in(box, DrainMomentum<Real>{drains, step, flow_.addresses(), f, reached});
    }
    for (const auto& [rows, images] : {std::pair(&rows_.shell_images, shell_images_.data()),
                                       std::pair(&rows_.core_images, core_images_.data())}) {
      rows->for_each_in(
          box, EmitImages<Real>{images, image_links_.data(), step, flow_.addresses(), f, reached});
    }
    rows_.obstacles.for_each_in(box, [&](std::int64_t i) {
      const ObstacleLink& each = obstacles_.data()[i];
      sent_off_.data()[i] = {f[each.link.leaving(reached)], f[each.behind.leaving(reached)]};
    });
  });
}

void FlowBoundaries::swap_at_thin_bodies() const {
  in_precision(flow_.precision(), [&]<class Real>(Real) {
    for_each_item("cartwright::lbm::thin_bodies", obstacles_,
                  SwapAtThinBodies<Real>{obstacles_.data(), flow_.data<Real>()});
  });
}

void FlowBoundaries::copy_outlets(const FieldView<double>& stored, bool restores) const {
  for (const Kokkos::View<ImageCell*>& images : {shell_images_, core_images_}) {
    for_each_item(
        "cartwright::lbm::outlets", images, KOKKOS_LAMBDA(std::int64_t i) {
          ImageCell& image = images(i);
          if (image.density == ImageCell::no_value) return;
          if (restores) {
            image.memory = {stored(image.cell, 0), stored(image.cell, 1), stored(image.cell, 2)};
          } else {  // the images of a cell at an edge remember the same
            stored(image.cell, 0) = image.memory.excess;
            stored(image.cell, 1) = image.memory.mean_slope;
            stored(image.cell, 2) = image.memory.slant;
          }
        });
  }
}

}  // namespace cartwright::detail
