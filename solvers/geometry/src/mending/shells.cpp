#include "point_tree.hpp"
#include "steps.hpp"

#include <numeric>

namespace cartwright::detail {
namespace {

constexpr std::uint32_t samples_in_a_shell = 16;
constexpr int stray_samples = 1;  // that may lie outside, in a cavity whose wall is thin

struct Shell {
  std::vector<std::uint32_t> triangles;
  Bounds bounds;
  double volume = 0;  ///< negative if it faces inward
  double area = 0;
  bool is_cavity = false;

  [[nodiscard]] int facing() const { return volume < 0 ? -1 : 1; }
};

/// A point a little inside a shell, and what the larger shells make of it.
struct Sample {
  int depth = 0;                           ///< the solids around it, less the cavities
  std::optional<std::uint32_t> outermost;  ///< shell around it
};

/// As long as the area, and pointing to the front.
Point area_vector(const Triangle& t) { return 0.5 * cross(t[1] - t[0], t[2] - t[0]); }

std::vector<Shell> measured(const Surface& surface, const Shells& shells) {
  std::vector<Shell> all(shells.is_certain.size());
  for (std::uint32_t i = 0; i < surface.triangles.size(); ++i) {
    Shell& shell = all[shells.of_triangle[i]];
    shell.triangles.push_back(i);
    const Triangle triangle = surface[surface.triangles[i]];
    const Point origin = surface.vertices[surface.triangles[shell.triangles.front()][0]];
    shell.volume += dot(triangle[0] - origin, area_vector(triangle)) / 3;
    shell.area += length(area_vector(triangle));
    for (const Point corner : triangle) shell.bounds.include(corner);
  }
  return all;
}

/// Spreads them evenly over the area, behind the surface by a small part of the shell's thickness.
void add_samples(const Surface& surface, const Shell& shell, std::uint32_t first_number,
                 std::vector<PointTree::Entry>& samples) {
  double area = 0;
  std::uint32_t taken = 0;
  for (const std::uint32_t index : shell.triangles) {
    const auto [a, b, c] = surface[surface.triangles[index]];
    const Point front = area_vector({a, b, c});
    area += length(front);
    for (; taken < samples_in_a_shell && (taken + 0.5) * shell.area < samples_in_a_shell * area;
         ++taken) {
      // Irrational shares, so that a line along x from here meets no edge of a regular mesh.
      const double u = 0.2 + 0.2 * std::fmod((taken + 1) * 0.7548776662466927, 1);
      const double v = 0.2 + 0.2 * std::fmod((taken + 1) * 0.5698402909980532, 1);
      const double inward = 0.1 * shell.volume / shell.area / length(front);
      samples.push_back({a + u * (b - a) + v * (c - a) - inward * front, first_number + taken});
    }
  }
}

/// 1 if the way from `point` along x leaves through the triangle's front, -1 if through its back.
int passage_through(const Triangle& triangle, Point point) {
  const Point a = triangle[0] - point;
  const Point b = triangle[1] - point;
  const Point c = triangle[2] - point;
  const std::array turns{cross(a, b).x, cross(b, c).x, cross(c, a).x, dot(a, cross(b, c))};
  const auto [least, most] = std::ranges::minmax(turns);
  return least > 0 ? 1 : most < 0 ? -1 : 0;
}

/// Shells with what lies around each, settled from the largest to the smallest.
class Nest {
 public:
  Nest(const Surface& surface, std::vector<Shell>& shells, const std::vector<bool>& is_certain)
      : surface_(surface),
        shells_(shells),
        is_certain_(is_certain),
        samples_(samples_in_a_shell * shells.size()),
        windings_(samples_.size()),
        tree_(sample_points(surface, shells)) {}

  void settle(std::uint32_t number) {
    shells_[number].is_cavity = is_cavity(number);
    const Shell& shell = shells_[number];
    const auto is_smaller = [&](const PointTree::Entry& sample) {
      return std::abs(shells_[sample.number / samples_in_a_shell].volume) < std::abs(shell.volume);
    };
    std::vector<PointTree::Entry> near;
    tree_.for_each_in(shell.bounds, [&](const PointTree::Entry& sample) {
      if (is_smaller(sample)) near.push_back(sample);
    });
    if (near.empty()) return;
    const PointTree near_tree(near);
    for (const std::uint32_t index : shell.triangles) {
      const Triangle triangle = surface_[surface_.triangles[index]];
      Bounds behind = bounds_of(triangle[0], triangle[1], triangle[2]);
      behind.min.x = -HUGE_VAL;
      near_tree.for_each_in(behind, [&](const PointTree::Entry& sample) {
        windings_[sample.number] += passage_through(triangle, sample.point);
      });
    }
    for (const PointTree::Entry& each : near) {
      if (std::exchange(windings_[each.number], 0) == 0) continue;
      Sample& sample = samples_[each.number];
      sample.depth += shell.is_cavity ? -1 : 1;
      if (!sample.outermost) sample.outermost = number;
    }
  }

 private:
  static std::vector<PointTree::Entry> sample_points(const Surface& surface,
                                                     const std::vector<Shell>& shells) {
    std::vector<PointTree::Entry> points;
    for (std::uint32_t i = 0; i < shells.size(); ++i)
      add_samples(surface, shells[i], i * samples_in_a_shell, points);
    return points;
  }

  [[nodiscard]] bool is_cavity(std::uint32_t number) const {
    int against = 0;
    int in_solid = 0;
    for (const Sample& sample : std::span(samples_).subspan(
             std::size_t{number} * samples_in_a_shell, samples_in_a_shell)) {
      if (!sample.outermost) continue;
      const bool faces_alike = is_certain_[number] && is_certain_[*sample.outermost] &&
                               shells_[number].facing() == shells_[*sample.outermost].facing();
      against += faces_alike ? 0 : 1;
      in_solid += sample.depth > 0 ? 1 : 0;
    }
    return against + stray_samples >= static_cast<int>(samples_in_a_shell) &&
           in_solid > stray_samples;
  }

  const Surface& surface_;
  std::vector<Shell>& shells_;
  const std::vector<bool>& is_certain_;
  std::vector<Sample> samples_;
  std::vector<int> windings_;  // around the shell that is being settled
  PointTree tree_;
};

}  // namespace

void tell_solids_from_cavities(Surface& surface, const Shells& shells) {
  if (shells.is_certain.size() == 1) return;
  std::vector<Shell> all = measured(surface, shells);
  if (std::ranges::count(shells.is_certain, false) == 0 &&
      std::ranges::count(all, all.front().facing(), &Shell::facing) == std::ssize(all))
    return;
  std::vector<std::uint32_t> by_size(all.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::sort(by_size, {},
                    [&](std::uint32_t i) { return std::pair(-std::abs(all[i].volume), i); });
  Nest nest(surface, all, shells.is_certain);
  for (const std::uint32_t number : by_size) nest.settle(number);
  const int solids_face = all[by_size.front()].facing();
  for (const Shell& shell : all) {
    if ((shell.facing() != solids_face) == shell.is_cavity) continue;
    for (const std::uint32_t index : shell.triangles) turn_over(surface.triangles[index]);
  }
}

}  // namespace cartwright::detail
