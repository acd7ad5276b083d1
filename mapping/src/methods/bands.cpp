#include "methods/bands.hpp"

#include "methods/band_recipes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace cartwright::detail {
namespace {

/// Reorders `points` stably by `key`, whose values are small and not negative.
void sort_by(std::vector<int>& points, const std::vector<int>& key) {
  std::vector<int> next(std::ranges::max(key) + 2);
  for (const int value : key) ++next[value + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> sorted(points.size());
  for (const int point : points) sorted[next[key[point]]++] = point;
  points = std::move(sorted);
}

class BandCutter {
 public:
  BandCutter(const BandProblem& problem, const Frame& frame)
      : problem_(problem), frame_(frame), ends_(problem.sizes.size() + 1) {
    std::partial_sum(problem.sizes.begin(), problem.sizes.end(), ends_.begin() + 1);
  }

  /// A band is known by its first part.
  Parts cut(const Recipe& recipe) {
    Parts band(problem_.positions.size());
    std::vector<int> bounds{0, static_cast<int>(problem_.sizes.size())};
    std::vector<int> axes = recipe.axes;
    for (std::size_t level = 0;; ++level) {
      std::vector<int> points = sorted_along(axes);
      sort_by(points, band);
      if (level == recipe.counts.size()) return parts_from_order(points, problem_.sizes);
      const double width = frame_.spans[axes.front()] / recipe.counts[level];
      std::vector<int> finer;
      for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
        divide(points, frame_.coords[axes.front()], width, bounds[i], bounds[i + 1], finer);
      }
      finer.push_back(bounds.back());
      bounds = std::move(finer);
      for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
        for (int at = ends_[bounds[i]]; at < ends_[bounds[i + 1]]; ++at)
          band[points[at]] = bounds[i];
      }
      std::ranges::rotate(axes, axes.begin() + 1);
    }
  }

  /// By component, then by the first of `axes`, with ties by the following ones.
  const std::vector<int>& sorted_along(const std::vector<int>& axes) {
    const auto [order, is_new] = orders_.try_emplace(axes);
    if (is_new) {
      order->second = first_integers(problem_.positions.size());
      for (std::size_t i = axes.size(); i-- > 0;) sort_by(order->second, frame_.coords[axes[i]]);
      if (!problem_.components.empty()) sort_by(order->second, problem_.components);
    }
    return order->second;
  }

 private:
  /// Cuts each component within the parts `first` to `last` into equally wide bands, each at the
  /// nearest end of a part, and appends the bands' first parts to `bounds`.
  void divide(const std::vector<int>& points, const std::vector<int>& coords, double width,
              int first, int last, std::vector<int>& bounds) const {
    bounds.push_back(first);
    const auto cut_near = [&](double index) {
      auto part = static_cast<int>(std::ranges::lower_bound(ends_, index) - ends_.begin());
      if (part > 0 && index - ends_[part - 1] < ends_[part] - index) --part;
      if (part > bounds.back() && part < last) bounds.push_back(part);
    };
    const auto component = [&](int point) {
      return problem_.components.empty() ? 0 : problem_.components[point];
    };
    const auto coord = [&](int point) { return static_cast<double>(coords[point]); };
    const auto stop = points.begin() + ends_[last];
    for (auto begin = points.begin() + ends_[first]; begin != stop;) {
      const auto end = std::ranges::upper_bound(begin, stop, component(*begin), {}, component);
      const double span = coord(*(end - 1)) - coord(*begin) + Frame::unit;
      const long count = std::lround(span / Frame::unit / width);
      for (long i = 1; i < count; ++i) {
        // A plane that runs through a layer takes its share of that layer.
        const double plane =
            coord(*begin) + span * static_cast<double>(i) / static_cast<double>(count);
        const auto above = std::ranges::upper_bound(begin, end, plane, {}, coord);
        const auto layer = std::ranges::lower_bound(begin, end, coord(*(above - 1)), {}, coord);
        const double share = std::min(1.0, (plane - coord(*layer)) / Frame::unit);
        cut_near(static_cast<double>(layer - points.begin()) +
                 share * static_cast<double>(above - layer));
      }
      cut_near(static_cast<double>(end - points.begin()));
      begin = end;
    }
  }

  const BandProblem& problem_;
  const Frame& frame_;
  std::vector<int> ends_;  // how many points the parts before each one hold
  std::map<std::vector<int>, std::vector<int>> orders_;
};

/// Each component goes whole into the fullest part that has room for it, the largest first. The
/// others fill the gaps.
Parts keep_components_whole(const BandProblem& problem, const std::vector<int>& order) {
  std::vector<int> weights(std::ranges::max(problem.components) + 1);
  for (const int component : problem.components) ++weights[component];
  std::vector<int> by_weight = first_integers(weights.size());
  std::ranges::stable_sort(by_weight, std::greater{},
                           [&](int component) { return weights[component]; });

  std::vector<int> room(problem.sizes.begin(), problem.sizes.end());
  std::multimap<int, int> parts_by_room;
  for (int part = 0; part < std::ssize(room); ++part) parts_by_room.emplace(room[part], part);
  std::vector<int> home(weights.size(), -1);
  for (const int component : by_weight) {
    const auto fitting = parts_by_room.lower_bound(weights[component]);
    if (fitting == parts_by_room.end()) continue;
    const int part = home[component] = fitting->second;
    parts_by_room.erase(fitting);
    parts_by_room.emplace(room[part] -= weights[component], part);
  }

  const Parts gaps = parts_in_turn(room);
  auto gap = gaps.begin();
  Parts parts(order.size());
  for (const int point : order) {
    const int part = home[problem.components[point]];
    parts[point] = part >= 0 ? part : *gap++;
  }
  return parts;
}

}  // namespace

void offer_bands(const BandProblem& problem, int most, const std::function<void(Parts)>& offer) {
  const std::vector<Frame> frames = make_frames(problem);
  const double part_size =
      static_cast<double>(problem.positions.size()) / static_cast<double>(problem.sizes.size());
  for (const Frame& frame : frames) {
    const std::vector<Recipe> recipes =
        best_recipes(frame, part_size, std::max<std::size_t>(1, most / frames.size()));
    BandCutter cutter(problem, frame);
    for (const Recipe& recipe : recipes) offer(cutter.cut(recipe));
    if (!problem.components.empty()) {
      offer(keep_components_whole(problem, cutter.sorted_along(recipes.front().axes)));
    }
  }
}

}  // namespace cartwright::detail
