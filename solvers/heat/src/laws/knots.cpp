#include "knots.hpp"

#include <cartwright/solvers/gauss.hpp>

#include "cubic.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace cartwright::detail {
namespace {

constexpr double closeness = 1e-5;
constexpr std::size_t most_spans = 100'000;
constexpr std::size_t most_kinks = 20'000;

/// A property that depends on the temperature.
struct Varying {
  int material;
  int kind;
  const Property* property;
  double typical;
};

std::vector<Varying> varying_in(const Substances& substances, int dimension) {
  std::vector<Varying> all;
  for (int i = 0; i < substances.count(); ++i) {
    const Material& material = substances.materials[i];
    const Substance& typical = substances.typical[i];
    if (typical.is_void) continue;
    for (int axis = 0; axis < dimension; ++axis)
      all.push_back({i, axis, &material.conductivity.along(axis), typical.conductivity[axis]});
    all.push_back({i, of_storage, &material.heat_capacity, typical.capacity / material.density});
  }
  std::erase_if(all, [](const Varying& each) { return each.property->is_constant(); });
  return all;
}

class Divider {
 public:
  Divider(const Substances& substances, int dimension)
      : materials_(substances.count()),
        varying_(varying_in(substances, dimension)),
        scale_(std::max({substances.expected.width(), std::abs(substances.expected.low), 1.0})) {}

  [[nodiscard]] double scale() const { return scale_; }
  std::vector<Span> take() { return std::move(spans_); }

  void divide_at_kinks(Interval whole) {
    if (whole.distance_from_zero() >= farthest_temperature || spans_.size() > most_spans) {
      spans_.push_back(plain(whole));
      for (const Varying& each : varying_)
        spans_.back().courses[each.material][each.kind].is_sound = false;
      return;
    }
    std::set<double> knots{whole.low, whole.high};
    for (const Varying& each : varying_) {
      const std::vector<double> kinks = each.property->switches(whole, most_kinks);
      if (kinks.size() == most_kinks) continue;
      for (const double kink : kinks) {
        const auto next = knots.lower_bound(kink - least_width(whole));
        if (next != knots.end() && *next > kink + least_width(whole)) knots.insert(kink);
      }
    }
    for (auto knot = knots.begin(); std::next(knot) != knots.end(); ++knot)
      divide({*knot, *std::next(knot)}, 0);
  }

  [[nodiscard]] Span plain(Interval temperatures) const {
    return {temperatures, std::vector<std::array<Course, 4>>(materials_)};
  }

 private:
  [[nodiscard]] double least_width(Interval span) const {
    return 1e-9 * std::max(span.distance_from_zero(), scale_);
  }

  void divide(Interval temperatures, int depth) {
    Span span = plain(temperatures);
    bool is_close = true;
    for (const Varying& each : varying_)
      is_close &= follow(each, temperatures, depth, span.courses[each.material][each.kind]);
    is_close = is_close && std::ranges::all_of(span.courses, is_close_in_content);
    if (!is_close && temperatures.width() > 100 * least_width(temperatures) &&
        spans_.size() <= most_spans) {
      const double middle = std::midpoint(temperatures.low, temperatures.high);
      divide({temperatures.low, middle}, depth + 1);
      return divide({middle, temperatures.high}, depth + 1);
    }
    for (const Varying& each : varying_) {
      Course& course = span.courses[each.material][each.kind];
      if (!is_close) course.ends = {course.mean, course.mean};
      if (!is_close && spans_.size() > most_spans) course.is_sound = false;
    }
    spans_.push_back(std::move(span));
  }

  /// Tells whether the course is close enough.
  bool follow(const Varying& each, Interval span, int depth, Course& course) const {
    Interval seen = no_values;
    int unsound = 0;
    const auto at = [&](double share) {
      const double value = (*each.property)(std::lerp(span.low, span.high, share)) / each.typical;
      if (!(value > 1e-12 && value < 1e12)) ++unsound;
      seen = hull(seen, {value, value});
      return value;
    };
    const double skin = std::min(2 * least_width(span) / span.width(), 0.01);
    course = {{at(skin), at(1 - skin)}, 0};
    std::array<double, most_gauss_points> values{};
    const std::span<const GaussPoint> rule = gauss_rule(most_gauss_points);
    for (std::size_t i = 0; i < rule.size(); ++i)
      course.mean += rule[i].weight * (values[i] = at(rule[i].at));
    const Interval range = each.property->range(
        {std::lerp(span.low, span.high, skin), std::lerp(span.low, span.high, 1 - skin)});
    if (unsound > 0) {
      course = {.is_sound = false};
      return unsound == most_gauss_points + 2 && (depth >= 3 || range.high <= 0);
    }
    if (seen.width() == 0) course.mean = seen.low;
    if (seen.high > 1.3 * seen.low) return false;
    // The bounds show a peak that the samples miss.
    const bool is_wide = span.width() > 1e-3 * std::max(span.distance_from_zero(), 1e-2 * scale_);
    if (is_wide &&
        (range.high > 1.1 * seen.high * each.typical || range.low < 0.9 * seen.low * each.typical))
      return false;
    const Cubic integral = integral_of(course);
    for (std::size_t i = 0; i < rule.size(); ++i) {
      if (std::abs(integral.slope_at(rule[i].at) - values[i]) > 4 * closeness * values[i])
        return false;
    }
    return true;
  }

  static Cubic integral_of(const Course& course) {
    return Cubic::through(0, 1, 0, course.mean, course.ends[0], course.ends[1]);
  }

  /// Whether a cubic gives the integral of the conductivity from that of the storage.
  static bool is_close_in_content(const std::array<Course, 4>& courses) {
    const Course& conduction = courses[0];
    const Course& storage = courses[of_storage];
    const Cubic both =
        Cubic::through(0, storage.mean, 0, conduction.mean, conduction.ends[0] / storage.ends[0],
                       conduction.ends[1] / storage.ends[1]);
    return std::abs(both(integral_of(storage)(0.5)) - integral_of(conduction)(0.5)) <=
           closeness * conduction.mean;
  }

  int materials_;
  std::vector<Varying> varying_;
  double scale_;  // of the problem's temperatures
  std::vector<Span> spans_;
};

}  // namespace

std::vector<Span> divide_temperatures(const Substances& substances, int dimension) {
  Divider divider(substances, dimension);
  const Interval expected = substances.expected;
  std::set<double> knots{expected.low,           expected.high,
                         substances.initial.low, substances.initial.high,
                         -farthest_temperature,  farthest_temperature};
  for (int power = 0; power < 50; power += 3) {
    const double way = std::ldexp(divider.scale(), power);
    knots.insert({expected.low - way, expected.high + way});
  }
  std::set<double> melting_points;
  for (const Material& material : substances.materials) {
    if (!material.melting) continue;
    knots.insert({material.melting->from, material.melting->to});
    if (material.melting->from == material.melting->to) melting_points.insert(material.melting->to);
  }
  std::vector<Interval> wholes;
  for (auto knot = knots.begin(); std::next(knot) != knots.end(); ++knot)
    wholes.push_back({*knot, *std::next(knot)});
  // The nearest first, in case that the spans run out.
  std::ranges::stable_sort(wholes, {}, [&](Interval whole) {
    return std::max({whole.low - expected.high, expected.low - whole.high, 0.0});
  });
  for (const Interval& whole : wholes) divider.divide_at_kinks(whole);

  std::vector<Span> spans = divider.take();
  for (const double point : melting_points) spans.push_back(divider.plain({point, point}));
  std::ranges::sort(spans, {}, [](const Span& span) {
    return std::pair(span.temperatures.low, span.temperatures.high);
  });
  for (std::size_t i = 1; i < spans.size(); ++i) {
    if (spans[i].temperatures.width() == 0) spans[i].courses = spans[i - 1].courses;
  }
  return spans;
}

}  // namespace cartwright::detail
