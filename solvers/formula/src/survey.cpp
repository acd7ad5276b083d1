#include "survey.hpp"

#include <bit>
#include <numeric>
#include <optional>

namespace cartwright::detail {
namespace {

// Below this, it is not worth finding out which variable makes a node rough.
constexpr double gentle = 0.3;

constexpr double most_bend = 0.25;  // of a flat surface, as a share of its slope
constexpr double most_tilt = 0.3;   // between parallel ones

double sum_of_magnitudes(const Place& values) {
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [](double sum, double value) { return sum + std::abs(value); });
}

/// The first and second differences of a value across a cover.
struct Trend {
  Place slope{};
  Place bend{};
  double twist = 0;  // what the diagonal shows beyond those

  /// How much each variable adds to the value's range; NaN counts as much.
  [[nodiscard]] Place shares(unsigned variables) const {
    Place result{};
    for (int i = 0; i < variable_count; ++i) {
      if ((variables >> i & 1U) != 0)
        result[i] = std::abs(slope[i]) + 2 * std::abs(bend[i]) + twist;
    }
    const double sum = sum_of_magnitudes(result);
    if (sum > 0 && std::isfinite(sum)) return result;
    for (int i = 0; i < variable_count; ++i) result[i] = variables >> i & 1U;
    return result;
  }
};

/// All nodes' values in the middle of a cover, of its sides, and at two opposite corners.
class Star {
 public:
  Star(Enclosure& formula, const Cover& cover) : nodes_(formula.root() + 1) {
    const auto add = [&](const Place& place) {
      formula.evaluate(place);
      values_.insert(values_.end(), formula.values().begin(), formula.values().end());
    };
    values_.reserve(nodes_ * (2 * variable_count + 3));
    const Place center = middle(cover);
    for (int i = 0; i < variable_count; ++i) {
      for (const double end : {cover[i].low, cover[i].high}) {
        Place side = center;
        side[i] = end;
        add(side);
      }
    }
    add({cover[0].low, cover[1].low, cover[2].low, cover[3].low});
    add({cover[0].high, cover[1].high, cover[2].high, cover[3].high});
    add(center);
  }

  /// Of `value(values of all nodes)`.
  template <class Value>
  [[nodiscard]] Trend trend(const Value& value) const {
    const auto at = [&](std::size_t point) { return value(&values_[point * nodes_]); };
    constexpr std::size_t corners = 2 * std::size_t{variable_count};
    const double center = at(corners + 2);
    Trend result;
    double diagonal = at(corners) + at(corners + 1) - 2 * center;
    for (std::size_t i = 0; i < variable_count; ++i) {
      result.slope[i] = at(2 * i + 1) - at(2 * i);
      result.bend[i] = at(2 * i + 1) + at(2 * i) - 2 * center;
      diagonal -= result.bend[i];
    }
    result.twist = std::abs(diagonal);
    return result;
  }

 private:
  std::size_t nodes_;
  std::vector<double> values_;
};

/// Of the value whose level surfaces are those of a node, or of its switch. A function of one value
/// has that value's.
Trend trend_of_levels(const Enclosure& formula, const Star& star, int node, bool of_switch) {
  const auto changes = [&](int operand) {
    return (formula.live_operands(node) >> operand & 1U) != 0 &&
           formula.varying(formula.subtree(node).operands[operand]) != 0;
  };
  const auto [a, b, c] = formula.subtree(node).operands;
  if (int{changes(0)} + int{changes(1)} + int{changes(2)} == 1)
    return trend_of_levels(formula, star, changes(0) ? a : changes(1) ? b : c, /*of_switch=*/false);
  if (!of_switch) return star.trend([=](const double* of) { return of[node]; });
  const bool divides = formula.operation(node) == ExpressionOp::mod;
  return star.trend(
      [=, a = a, b = b](const double* of) { return divides ? of[a] / of[b] : of[a] - of[b]; });
}

/// Of the operand that makes a node rough.
Trend trend_of_cause(const Enclosure& formula, const Star& star, int node) {
  const auto [a, b, unused] = formula.subtree(node).operands;
  const int cause = formula.operation(node) == ExpressionOp::divide || formula.varying(a) == 0 ? b
                    : a == b || formula.varying(b) == 0                                        ? a
                                                        : node;
  return star.trend([=](const double* of) { return of[cause]; });
}

bool are_parallel(const Place& a, const Place& b) {
  const double ratio = sum_of_magnitudes(a) / sum_of_magnitudes(b);
  Place sum;
  Place difference;
  for (int i = 0; i < variable_count; ++i) {
    sum[i] = a[i] + ratio * b[i];
    difference[i] = a[i] - ratio * b[i];
  }
  return std::min(sum_of_magnitudes(sum), sum_of_magnitudes(difference)) <=
         most_tilt * sum_of_magnitudes(a);
}

}  // namespace

unsigned aligned_switches(Enclosure& formula, Kinks kinks) {
  unsigned variables = 0;
  for (const int node : formula.live_nodes()) {
    if (std::has_single_bit(formula.varying(node)) && formula.may_switch(node, kinks))
      variables |= formula.varying(node);
  }
  return variables;
}

FormulaSurvey survey_of(Enclosure& formula, const Cover& cover) {
  std::optional<Star> sampled;
  const auto star = [&]() -> const Star& {
    return sampled ? *sampled : sampled.emplace(formula, cover);
  };
  FormulaSurvey survey;
  std::optional<Place> normal;
  for (const int node : formula.live_nodes()) {
    const unsigned variables = formula.varying(node);
    const bool has_several = !std::has_single_bit(variables);
    if (const double roughness = formula.roughness(node); roughness > 0) {
      const bool is_shared = has_several && roughness > gentle;
      const Place shares =
          (is_shared ? trend_of_cause(formula, star(), node) : Trend{}).shares(variables);
      const double most = std::ranges::max(shares);
      for (int i = 0; i < variable_count; ++i) {
        // With a finite cap, shares still tell the variables apart beside a singularity.
        const double own = std::min(roughness, 1e100) * (shares[i] / most);
        survey.roughness[i] = std::max(survey.roughness[i], own);
      }
    }
    if (!has_several || !formula.may_switch(node)) continue;
    const Trend trend = trend_of_levels(formula, star(), node, /*of_switch=*/true);
    if (trend.slope == Place{} && trend.bend == Place{} && trend.twist == 0)
      continue;  // a value is compared with itself
    const Place shares = trend.shares(variables);
    for (int i = 0; i < variable_count; ++i)
      survey.slant[i] = std::max(survey.slant[i], shares[i] / std::ranges::max(shares));
    if (!normal) normal = trend.slope;
    survey.is_flat =
        survey.is_flat && are_parallel(*normal, trend.slope) &&
        sum_of_magnitudes(trend.bend) + trend.twist < most_bend * sum_of_magnitudes(trend.slope);
  }
  return survey;
}

}  // namespace cartwright::detail
