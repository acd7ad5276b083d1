#include "moving_bodies.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/cells.hpp>

#include "chords.hpp"
#include "formulas.hpp"

#include <fmt/format.h>

#include <numbers>

namespace cartwright::detail {
namespace {

/// Where a line through the cells' centers meets a body.
struct SurfacePoint {
  Point place;
  std::int64_t line;
  bool is_thin;
};

/// What a body does first that it must not.
struct Mishap {
  double steps = HUGE_VAL;
  int with = 0;  // a Face, or 6 plus an obstacle

  auto operator<=>(const Mishap&) const = default;
};

/// Follows points on the surface of one body, of which each rank has a share.
class MotionCheck {
 public:
  MotionCheck(const Grid& grid, const std::vector<GridShape>& shapes,
              const std::vector<RigidMotion>& motions, int body)
      : grid_(grid), shapes_(shapes), motions_(motions), body_(body) {
    grid.comm().fail_together([&] { find_points(); });
    count_ = grid.comm().allreduce(std::ssize(points_), op::sum);
  }

  /// In cells a step.
  [[nodiscard]] double highest_speed() const {
    double highest = 0;
    for (const SurfacePoint& each : points_)
      highest = std::max(highest, length(motion_.velocity_at(each.place - motion_.pivot)));
    return grid_.comm().allreduce(highest, op::max);
  }

  /// A foil sweeps in any case, since it may have no cell for a wall to lie on.
  [[nodiscard]] bool sweeps() const {
    constexpr double off_the_surface = 0.15;  // cells; an STL file's facets stay within it
    const double unit = motion_.spins() ? 1 / length(motion_.spin) : 5 / length(motion_.shift);
    const bool leaves = std::ranges::any_of(points_, [&](const SurfacePoint& each) {
      return std::ranges::any_of(std::array{0.21, 1.1, 2.6, -0.7}, [&](double phase) {
        const Point place = wrapped(motion_.moved(each.place, phase * unit));
        return !face_beyond(place, -off_the_surface) &&
               sides_at(body_, place, off_the_surface) != (inside | outside);
      });
    });
    const std::int64_t thin = std::ranges::count_if(points_, &SurfacePoint::is_thin);
    return grid_.comm().allreduce(leaves ? 1 : 0, op::max) > 0 ||
           5 * grid_.comm().allreduce(thin, op::sum) > count_;
  }

  /// Within so many steps, which may be infinite. `sweeping` are the bodies that do.
  [[nodiscard]] Mishap first_mishap(double steps, double speed,
                                    const std::map<int, SweepingBody>& sweeping) const {
    Mishap first = first_exit(steps);
    for (int other = 0; other < std::ssize(shapes_); ++other) {
      if (other == body_) continue;
      first = std::min(
          first, first_meeting(other, sweeping.contains(other) ? motions_[other] : RigidMotion{},
                               std::min(steps, first.steps), speed));
    }
    return std::ranges::min(grid_.comm().allgather(first));
  }

 private:
  static constexpr unsigned inside = 1;
  static constexpr unsigned outside = 2;

  void find_points() {
    const Box extent = shapes_[body_].extent();
    for (int axis = 0; axis < grid_.dimension() && !extent.empty(); ++axis) {
      const Box firsts = extent.with_range(axis, 0, 1);
      for (std::int64_t line = grid_.comm().rank(); line < firsts.size();
           line += grid_.comm().size()) {
        Point place = place_of(firsts.cell(line));
        for (const Interval chord : chords_of(shapes_[body_], grid_, place, axis)) {
          for (const double end : {chord.low, chord.high}) {
            place[axis] = end;
            if (end >= -0.5 && end < grid_.domain().end[axis] - 0.5)
              points_.push_back({place, line, chord.width() < 1});
          }
        }
      }
    }
  }

  [[nodiscard]] Point wrapped(Point place) const {
    for (int axis = 0; axis < grid_.dimension(); ++axis) {
      const double period = grid_.domain().end[axis];
      if (grid_.is_periodic(axis) && !motion_.spins())
        place[axis] -= period * std::floor((place[axis] + 0.5) / period);
    }
    return place;
  }

  [[nodiscard]] std::optional<Face> face_beyond(Point place, double room) const {
    for (int axis = 0; axis < grid_.dimension(); ++axis) {
      if (place[axis] < -0.5 - room || place[axis] > grid_.domain().end[axis] - 0.5 + room)
        return face_of(axis, place[axis] > 0);
    }
    return {};
  }

  /// Which sides of an obstacle's surface lie around a place.
  [[nodiscard]] unsigned sides_at(int obstacle, Point place, double distance) const {
    const int along_z = grid_.dimension() == 3 ? 1 : 0;
    const Box ways{{-1, -1, -along_z}, {2, 2, 1 + along_z}};
    unsigned sides = 0;
    for (std::int64_t i = 0; i < ways.size() && sides != (inside | outside); ++i) {
      const Point way = place_of(ways.cell(i));
      const Point beside = place + distance / std::max(1.0, length(way)) * way;
      sides |= shapes_[obstacle].contains(in_meters(beside, grid_.geometry())) ? inside : outside;
    }
    return sides;
  }

  [[nodiscard]] double one_turn() const { return 2 * std::numbers::pi / length(motion_.spin); }

  [[nodiscard]] Mishap first_exit(double steps) const {
    constexpr int phases = 96;
    Mishap first;
    for (const SurfacePoint& each : points_) {
      for (int phase = 1; phase <= phases && motion_.spins(); ++phase) {
        const double later = std::min(steps, one_turn() * phase / phases);
        if (const std::optional<Face> face = face_beyond(motion_.moved(each.place, later), 0.1))
          first = std::min(first, {later, static_cast<int>(*face)});
      }
      for (const Face face : grid_.walls()) {
        const int axis = axis_of(face);
        const double end = is_upper(face) ? grid_.domain().end[axis] - 0.5 : -0.5;
        const double later = (end - each.place[axis]) / motion_.shift[axis];
        if (motion_.shift[axis] * (is_upper(face) ? 1 : -1) > 0 && later < steps)
          first = std::min(first, {later, static_cast<int>(face)});
      }
    }
    return first;
  }

  /// Points that touch the other at first do not count: they lie in a bearing or a guide.
  [[nodiscard]] Mishap first_meeting(int other, const RigidMotion& its, double steps,
                                     double speed) const {
    constexpr double most_legs = 2048;
    constexpr double most_tests = 4e6;
    if (motion_.spins() && !its.moves()) steps = std::min(steps, one_turn());
    const double leg = std::min(
        {4 / (speed + length(its.shift)), 0.1 / length(motion_.spin), 0.1 / length(its.spin)});
    const int legs = static_cast<int>(std::min(most_legs, std::ceil(steps / leg)));
    const auto every =
        1 + static_cast<std::int64_t>(legs * static_cast<double>(count_) / most_tests);
    const Geometry& geometry = grid_.geometry();
    Mishap first;
    for (const SurfacePoint& each : points_) {
      if (each.line % every != 0 || sides_at(other, each.place, 0.25) != outside) continue;
      Point from = each.place;
      for (int i = 0; i < legs && i * leg < first.steps; ++i) {
        const double later = std::min(steps, (i + 1) * leg);
        const Point to = wrapped(its.moved(motion_.moved(each.place, later), -later));
        const Point start = in_meters(std::exchange(from, to), geometry);
        const Point end = in_meters(to, geometry);
        if (length(end - start) > 3 * (speed + length(its.shift)) * leg * geometry.spacing.x &&
            !motion_.spins() && !its.spins())
          continue;  // through a periodic face
        if (!geometry.contains(start) || !geometry.contains(end)) continue;
        const std::optional<double> share =
            shapes_[other].contains(start) ? 0 : shapes_[other].entry(start, end);
        if (share) first = std::min(first, {std::lerp(i * leg, later, *share), 6 + other});
      }
    }
    return first;
  }

  const Grid& grid_;
  const std::vector<GridShape>& shapes_;
  const std::vector<RigidMotion>& motions_;
  int body_;
  RigidMotion motion_ = motions_[body_];
  std::vector<SurfacePoint> points_;
  std::int64_t count_ = 0;
};

std::string setting_of(const Obstacle& obstacle) { return obstacle_setting(obstacle, "motion"); }

[[noreturn]] void refuse(const Mishap& mishap, const FlowProblem& problem, int body, bool spins,
                         double time_step) {
  const double time = mishap.steps * time_step;
  const bool leaves = mishap.with < 6;
  const std::string remedy = !leaves ? "move them apart"
                             : spins ? "make the domain larger"
                                     : "make the domain longer or periodic";
  throw InputError(
      fmt::format("the obstacle '{}' {} at t = {:.3g} s; {}, or set Until::end to {:g}",
                  problem.obstacles[body].name,
                  leaves ? fmt::format("leaves the domain through {}",
                                       name_of(static_cast<Face>(mishap.with)))
                         : fmt::format("runs into '{}'", problem.obstacles[mishap.with - 6].name),
                  time, remedy, time > 0 ? rounded_down(0.9 * time, 2) : 0),
      setting_of(problem.obstacles[body]));
}

void check_can_sweep(const Obstacle& obstacle, const Until& until) {
  if (obstacle.temperature || obstacle.solid) {
    throw InputError(
        fmt::format("the obstacle '{}' sweeps through the cells, so heat passes through it as "
                    "through the fluid; take out its temperature or its properties",
                    obstacle.name),
        setting_of(obstacle));
  }
  if (!until.steady || until.has_end()) return;
  throw InputError(fmt::format("there is no steady state: the obstacle '{}' sweeps through the "
                               "cells; stop at Until::end instead",
                               obstacle.name),
                   "Until::steady");
}

}  // namespace

MovingBodies::MovingBodies(const Grid& grid, const FlowProblem& problem, const LatticeUnits& units,
                           const Until& until) {
  for (const Obstacle& each : problem.obstacles)
    motions.push_back(RigidMotion::of(each.motion, grid.geometry(), units));
  if (std::ranges::none_of(motions, &RigidMotion::moves)) return;
  std::vector<GridShape> shapes;
  shapes.reserve(motions.size());
  for (const Obstacle& each : problem.obstacles) shapes.emplace_back(each.shape, grid);

  std::map<int, std::pair<MotionCheck, double>> checks;
  for (int i = 0; i < std::ssize(motions); ++i) {
    if (!motions[i].moves()) continue;
    const MotionCheck check(grid, shapes, motions, i);
    const double speed = check.highest_speed();
    units.check_speed(speed * units.velocity, setting_of(problem.obstacles[i]));
    highest_speed = std::max(highest_speed, speed * units.velocity);
    if (!check.sweeps()) continue;
    check_can_sweep(problem.obstacles[i], until);
    grid.comm().fail_together([&] {
      sweeping.try_emplace(i, shapes[i], grid, motions[i], Grip(problem.lattice, units.tau, speed));
    });
    checks.try_emplace(i, check, speed);
  }
  // Without an end, only what spins is sure to get anywhere.
  const auto last_step =
      static_cast<double>(until.last_step(TimeSteps(units.time_step, until.end)));
  for (const auto& [body, found] : checks) {
    const bool spins = motions[body].spins();
    const Mishap mishap =
        found.first.first_mishap(until.has_end() || spins ? last_step : 0, found.second, sweeping);
    if (std::isfinite(mishap.steps)) refuse(mishap, problem, body, spins, units.time_step);
  }
}

}  // namespace cartwright::detail
