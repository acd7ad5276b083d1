#include "methods/band_recipes.hpp"

#include "directions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cartwright::detail {
namespace {

constexpr int most_axis_orders = 24;
constexpr int most_recipes = 20'000;

Frame make_frame(const BandProblem& problem, const std::vector<Direction>& basis,
                 const std::vector<Direction>& directions) {
  const CartesianNaming& naming = problem.graph.naming();
  Frame frame;
  for (const std::vector<double>& form : dual_basis(basis)) {
    std::vector<double> exact(problem.positions.size());
    bool closed = false;
    for (int axis = 0; axis < naming.dimension(); ++axis) {
      if (std::abs(form[axis]) < 1e-9) continue;
      closed = naming.periods()[axis];
      const int stride = naming.stride(axis);
      const int extent = naming.dims()[axis];
      for (std::size_t i = 0; i < exact.size(); ++i) {
        const int coord = problem.positions[i] / stride % extent;
        exact[i] += form[axis] * coord;
      }
    }
    const double low = std::ranges::min(exact);
    const double high = std::ranges::max(exact);
    if (high == low && !frame.coords.empty()) continue;
    std::ranges::transform(
        exact, frame.coords.emplace_back(exact.size()).begin(),
        [low](double at) { return static_cast<int>(std::lround((at - low) * Frame::unit)); });
    frame.spans.push_back(high - low + 1);
    frame.closed.push_back(closed && std::ssize(problem.positions) == naming.size());
    double& crossing = frame.crossing.emplace_back();
    for (const auto& [step, weight] : directions) {
      crossing += static_cast<double>(weight) *
                  std::abs(std::inner_product(form.begin(), form.end(), step.begin(), 0.0));
    }
  }
  return frame;
}

/// Lists the recipes around the ideal widths, which are in proportion to the crossing weights.
class RecipeList {
 public:
  RecipeList(const Frame& frame, double part_size, std::vector<Recipe>& recipes)
      : frame_(frame), recipes_(recipes), recipe_{first_integers(frame.coords.size()), {}} {
    int orders = 0;
    do {
      room_ = most_recipes / most_axis_orders;
      choose(part_size, 0);
    } while (++orders < most_axis_orders && std::ranges::next_permutation(recipe_.axes).found);
  }

 private:
  [[nodiscard]] double cut_weight(int axis, double bands) const {
    const double cuts = bands <= 1 ? 0 : frame_.closed[axis] ? bands : bands - 1;
    return frame_.crossing[axis] * cuts / frame_.spans[axis];
  }

  /// The width of a part of `volume` along the first of `axes` that cuts least, where axes that
  /// are too short for their share stay whole.
  [[nodiscard]] double ideal_width(std::span<const int> axes, double volume) const {
    const auto width = [&](int axis, double level) {
      return std::clamp(frame_.crossing[axis] * level, 1.0, frame_.spans[axis]);
    };
    double low = 1e-20;
    double high = 1e20;
    while (high > 1.01 * low) {
      const double level = std::sqrt(low * high);
      double product = 1;
      for (const int axis : axes) product *= width(axis, level);
      (product < volume ? low : high) = level;
    }
    return width(axes.front(), high);
  }

  void choose(double volume, double estimate) {
    const auto axes = std::span<const int>(recipe_.axes).subspan(recipe_.counts.size());
    const int axis = axes.front();
    const double span = frame_.spans[axis];
    if (axes.size() == 1) {
      recipes_.push_back(recipe_);
      recipes_.back().estimate =
          estimate + cut_weight(axis, span / std::min(volume, span)) + step_weight(axis, volume);
      --room_;
      return;
    }
    const double ideal = ideal_width(axes, volume);
    std::vector<int> counts;
    const auto add = [&](double count) {
      const auto whole = static_cast<int>(std::clamp(std::round(count), 1.0, std::ceil(span)));
      if (std::ranges::find(counts, whole) == counts.end()) counts.push_back(whole);
    };
    for (const double more : {0.0, -1.0, 1.0}) add(span / ideal + more);
    for (const double wider : {0.0, 1.0, -1.0, 2.0, -2.0})
      add(span / std::max(1.0, std::round(ideal) + wider));
    for (const double factor : {1.5, 0.67}) add(span / ideal * factor);
    if (span / ideal < 4) add(1);
    for (const int count : counts) {
      if (room_ <= 0) return;
      recipe_.counts.push_back(count);
      choose(volume * count / span,
             estimate + cut_weight(axis, count) + step_weight(axis, span / count));
      recipe_.counts.pop_back();
    }
  }

  /// A width that is not whole leaves steps in the cuts, and each step cuts a little more.
  [[nodiscard]] double step_weight(int axis, double width) const {
    const double fraction = std::min(1.0, 8 * std::abs(width - std::round(width)));
    return frame_.crossing[axis] * fraction * 0.2 / (width * width);
  }

  const Frame& frame_;
  std::vector<Recipe>& recipes_;
  Recipe recipe_;
  int room_ = 0;
};

}  // namespace

std::vector<Frame> make_frames(const BandProblem& problem) {
  const int dimension = problem.graph.naming().dimension();
  const std::vector<Direction> directions =
      directions_of(problem.graph, typical_weights(problem.graph));
  std::vector<Direction> axes(dimension, {Offset(dimension), 0});
  for (int axis = 0; axis < dimension; ++axis) axes[axis].step[axis] = 1;
  std::vector<Frame> frames{make_frame(problem, axes, directions)};

  std::vector<Direction> candidates = directions;
  candidates.insert(candidates.end(), axes.begin(), axes.end());
  const std::vector<Direction> own = take_independent(candidates);
  const bool is_slanted = std::ranges::any_of(own, [&](const Direction& direction) {
    return std::ranges::count(direction.step, 0) < dimension - 1;
  });
  if (is_slanted) frames.push_back(make_frame(problem, own, directions));
  return frames;
}

std::vector<Recipe> best_recipes(const Frame& frame, double part_size, std::size_t most) {
  std::vector<Recipe> recipes;
  const RecipeList list(frame, part_size, recipes);
  std::ranges::stable_sort(recipes, {}, &Recipe::estimate);
  recipes.resize(std::min(recipes.size(), most));
  return recipes;
}

}  // namespace cartwright::detail
