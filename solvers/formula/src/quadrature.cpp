#include "quadrature.hpp"

#include <cartwright/solvers/gauss.hpp>

#include "survey.hpp"
#include "switches.hpp"

#include <bit>
#include <optional>
#include <queue>

namespace cartwright::detail {
namespace {

/// How hard a quadrature tries.
struct Effort {
  double most_roughness;
  double negligible;  // share of the whole, below which a part is taken as it is
  std::size_t most_parts;
};

// With several variables the parts multiply, so less is asked. Lines serve such a quadrature.
constexpr Effort in_one_variable{0.5, 1e-14, 2'000'000};
constexpr Effort in_several{2, 1e-7, 4000};
// A surface that moves across two axes is integrated anew for each step, and the errors cancel.
constexpr Effort while_sweeping{2, 3e-5, 4000};
constexpr Effort on_a_line{2, 1e-7, 1500};

using Counts = std::array<int, variable_count>;

struct Part {
  Cover cover;
  double share;  // of the whole
  double doubt;  // of its integral
  FormulaSurvey survey = {};
  std::optional<double> estimate = {};  // from lines across its switch

  bool operator<(const Part& other) const { return doubt < other.doubt; }
};

int largest_of(const Place& values) {
  return static_cast<int>(std::ranges::max_element(values) - values.begin());
}

std::array<Cover, 2> halves(const Cover& cover, int variable) {
  std::array<Cover, 2> result{cover, cover};
  result[0][variable].high = result[1][variable].low = middle(cover[variable]);
  return result;
}

/// The mean of `value(cover)` with the variables that have a count fixed at Gauss's points.
template <class Value>
double gauss_mean(Cover cover, const Counts& counts, const Value& value, int first = 0) {
  while (first < variable_count && counts[first] == 0) ++first;
  if (first == variable_count) return value(cover);
  const Interval whole = cover[first];
  double sum = 0;
  for (const GaussPoint& point : gauss_rule(counts[first])) {
    cover[first].low = cover[first].high = whole.low + point.at * whole.width();
    sum += point.weight * gauss_mean(cover, counts, value, first + 1);
  }
  return sum;
}

/// The mean of a node over the last cover, if it is linear in the variables and, with `has_tables`,
/// in tables of a linear argument. The number of their rows then does not matter.
std::optional<double> linear_mean(Enclosure& formula, const Cover& cover, int node,
                                  bool has_tables) {
  using E = ExpressionOp;
  const E operation = formula.operation(node);
  const auto [a, b, c] = formula.subtree(node).operands;
  if (formula.varying(node) == 0 || operation == E::variable)
    return formula.evaluate(middle(cover), node);
  if (operation == E::lookup) {
    if (!has_tables || !std::has_single_bit(formula.varying(a)) ||
        !linear_mean(formula, cover, a, /*has_tables=*/false))
      return std::nullopt;
    const auto [x, y, z, t] = cover;
    const double first = formula.evaluate({x.low, y.low, z.low, t.low}, a);
    const double last = formula.evaluate({x.high, y.high, z.high, t.high}, a);
    return formula.table(node).mean({std::min(first, last), std::max(first, last)});
  }
  if (const unsigned live = formula.live_operands(node);
      operation == E::select && std::has_single_bit(live))
    return linear_mean(formula, cover, live == 0b010 ? b : c, has_tables);
  const bool divides = operation == E::divide || (operation == E::mod && !formula.may_switch(node));
  const bool is_linear =
      operation == E::add || operation == E::subtract || operation == E::negate ||
      (operation == E::multiply && (formula.varying(a) & formula.varying(b)) == 0) ||
      (divides && formula.varying(b) == 0);
  const auto first = is_linear ? linear_mean(formula, cover, a, has_tables) : std::nullopt;
  const auto second = first && b != a ? linear_mean(formula, cover, b, has_tables) : first;
  if (!first || !second) return std::nullopt;
  const double operands[] = {*first, *second, 0};
  return apply(operation, operands);
}

class Quadrature {
 public:
  Quadrature(Enclosure& formula, const Cover& whole, const Effort& effort, double background)
      : formula_(formula), whole_(whole), effort_(effort), background_(background) {}

  double mean() {
    visit(whole_, 1);
    // The most doubtful part comes first, so that a limited effort goes where it counts.
    while (!open_.empty() && std::isfinite(sum_)) {
      const Part part = open_.top();
      open_.pop();
      const int variable = variable_to_halve(part);
      const bool is_spent = parts_ > effort_.most_parts;
      if (is_spent && &effort_ == &in_one_variable) return HUGE_VAL;
      if (is_negligible(part.doubt) || is_spent) {
        add(part.estimate ? *part.estimate : integrate(part).value);
      } else if (is_finest(part.cover, variable)) {
        settle_singular(part);
      } else {
        for (const Cover& half : halves(part.cover, variable)) visit(half, part.share / 2);
      }
    }
    // Beside a pole whose integral is finite, the last part adds next to nothing.
    return singular_ > 0.01 * magnitude_ ? std::copysign(HUGE_VAL, sum_) : sum_;
  }

 private:
  struct Integral {
    double value;
    double doubt;
  };

  void visit(const Cover& cover, double share) {
    ++parts_;
    const ValueRange range = formula_.enclose(cover);
    if (range.is_constant()) return add(share * range.low);
    Part part{cover, share, range.may_be_nan ? HUGE_VAL : share * range.width()};
    if (std::isnan(part.doubt)) part.doubt = HUGE_VAL;
    if (formula_.has_tables()) {
      if (cut_at_switches(part, Kinks::none)) return;
      if (const auto mean = linear_mean(formula_, cover, formula_.root(), /*has_tables=*/true))
        return add(share * *mean);
    }
    if (cut_at_switches(part, Kinks::all)) return;
    part.survey = survey_of(formula_, cover);
    if (part.survey.is_flat && std::ranges::max(part.survey.roughness) <= effort_.most_roughness) {
      const Integral integral = integrate(part);
      if (integral.doubt == 0) return add(integral.value);
      part.estimate = integral.value;
      part.doubt = integral.doubt;
    }
    open_.push(part);
  }

  bool cut_at_switches(const Part& part, Kinks kinks) {
    for (unsigned left = aligned_switches(formula_, kinks); left != 0; left &= left - 1) {
      const int variable = std::countr_zero(left);
      Switches switches =
          switches_across(formula_, part.cover, variable, in_one_variable.most_parts / 2, kinks);
      if (switches.size() == in_one_variable.most_parts / 2) {
        add(HUGE_VAL);
        return true;
      }
      if (switches.empty()) {
        formula_.enclose(part.cover);
        continue;
      }
      was_cut_ = true;
      const Interval all = part.cover[variable];
      switches.push_back({all.high, all.high});
      Cover piece = part.cover;
      piece[variable].low = all.low;
      double done = all.low;
      for (const Interval& cut : switches) {
        piece[variable].high = cut.low;
        if (piece[variable].width() > 0) {
          visit(piece, part.share * (cut.low - done) / all.width());
          done = cut.low;
        }
        piece[variable].low = cut.high;
      }
      return true;
    }
    return false;
  }

  [[nodiscard]] int variable_to_halve(const Part& part) const {
    const FormulaSurvey& survey = part.survey;
    return largest_of(std::ranges::max(survey.roughness) > effort_.most_roughness ? survey.roughness
                                                                                  : survey.slant);
  }

  [[nodiscard]] bool is_negligible(double doubt) const {
    return doubt <= effort_.negligible * std::max(magnitude_, background_);
  }

  [[nodiscard]] bool is_finest(const Cover& cover, int variable) const {
    const Interval side = cover[variable];
    return side.width() <= 1e-14 * std::max(whole_[variable].width(), side.magnitude());
  }

  Integral integrate(const Part& part) {
    const int points_across = is_negligible(part.doubt) ? 2 : most_gauss_points;
    const FormulaSurvey& survey = part.survey;
    const bool is_slanted = std::ranges::max(survey.slant) > 0;
    const bool is_rough = std::ranges::max(survey.roughness) > 4 * effort_.most_roughness;
    const bool takes_lines = (&effort_ == &in_several || &effort_ == &while_sweeping) &&
                             (is_slanted || (is_rough && !is_negligible(part.doubt)));
    const unsigned variables = formula_.subtree(formula_.root()).variables;
    Counts counts{};
    for (int i = 0; i < variable_count; ++i) {
      if ((variables >> i & 1U) == 0 || part.cover[i].width() == 0) continue;
      const int for_smooth = survey.roughness[i] <= 0.3 && part.share == 1 ? 2 : 3;
      counts[i] =
          &effort_ == &in_one_variable
              ? most_gauss_points
              : std::max(for_smooth, static_cast<int>(std::ceil(points_across * survey.slant[i])));
    }
    if (!takes_lines) return {part.share * sampled_mean(part.cover, counts), 0};
    counts[largest_of(is_slanted ? survey.slant : survey.roughness)] = 0;
    int lead_of_hits = 0;
    Interval seen = no_values;
    const double mean = gauss_mean(part.cover, counts, [&](const Cover& line) {
      Quadrature along(formula_, line, on_a_line, 0);
      const double own = along.mean();
      lead_of_hits += along.was_cut_ ? 1 : -1;
      seen = hull(seen, {own, own});
      return own;
    });
    // The lines are off by a small share of what they see, or of a corner that most of them miss.
    const double at_stake = part.share * std::max(seen.width(), seen.magnitude());
    return {
        part.share * mean,
        3e-5 * (lead_of_hits > 0 && at_stake > 0 ? std::min(at_stake, part.doubt) : part.doubt)};
  }

  /// No further halving can tell more. A lone point where the formula fails does not count.
  void settle_singular(const Part& part) {
    const double mean = sampled_mean(part.cover, {2, 2, 2, 2});
    if (!std::isfinite(mean)) return;
    add(part.share * mean);
    singular_ += part.share * std::abs(mean);
  }

  double sampled_mean(const Cover& cover, const Counts& counts) {
    return gauss_mean(cover, counts,
                      [&](const Cover& point) { return formula_.evaluate(middle(point)); });
  }

  void add(double integral) {
    sum_ += integral;
    magnitude_ += std::abs(integral);
  }

  Enclosure& formula_;
  const Cover& whole_;
  const Effort& effort_;
  double background_;
  std::priority_queue<Part> open_;
  std::size_t parts_ = 0;
  bool was_cut_ = false;
  double sum_ = 0;
  double magnitude_ = 0;
  double singular_ = 0;
};

unsigned variables_with_width(const Enclosure& formula, const Cover& cover) {
  unsigned variables = 0;
  for (int i = 0; i < variable_count; ++i) variables |= cover[i].width() > 0 ? 1U << i : 0;
  return variables & formula.subtree(formula.root()).variables;
}

}  // namespace

double mean_over(Enclosure& formula, const Cover& cover, double background) {
  const unsigned wide = variables_with_width(formula, cover);
  const int variables = std::popcount(wide);
  if (variables == 0) return formula.evaluate(middle(cover));
  // A formula that fails at two arbitrary places has no lone pole that halving could close in on.
  const auto value_at = [&](double share) {
    Place place;
    for (int i = 0; i < variable_count; ++i)
      place[i] = cover[i].low + std::pow(share, i + 1) * cover[i].width();
    return formula.evaluate(place);
  };
  if (const double value = value_at(0.6180339887);
      !std::isfinite(value) && !std::isfinite(value_at(0.8862269255)))
    return value;
  const bool sweeps = variables > 2 && (wide >> time_variable) != 0;
  const Effort& effort = variables == 1 ? in_one_variable : sweeps ? while_sweeping : in_several;
  return Quadrature(formula, cover, effort, background).mean();
}

double least_mean_magnitude(Enclosure& formula, const Cover& cover) {
  struct Candidate {
    Cover cover;
    double share;
    Interval integral;
    int last_halved;

    bool operator<(const Candidate& other) const {
      return integral.width() < other.integral.width();
    }
  };
  std::priority_queue<Candidate> candidates;
  double sum = 0;
  const auto add = [&](const Cover& part, double share, int halved) {
    const ValueRange& range = formula.enclose(part);
    const double least = std::isfinite(range.distance_from_zero()) ? range.distance_from_zero() : 0;
    candidates.push({part, share, {share * least, share * range.magnitude()}, halved});
    sum += share * least;
  };
  add(cover, 1, 0);
  const unsigned variables = variables_with_width(formula, cover);
  for (int round = 0; round < 40 * std::popcount(variables); ++round) {
    const Candidate best = candidates.top();
    if (best.integral.width() <= sum) break;
    candidates.pop();
    sum -= best.integral.low;
    int variable = best.last_halved;
    do {
      variable = (variable + 1) % variable_count;
    } while ((variables >> variable & 1U) == 0);
    for (const Cover& half : halves(best.cover, variable)) add(half, best.share / 2, variable);
  }
  return sum;
}

}  // namespace cartwright::detail
