#include "report/plots.hpp"

#include <cartwright/io/detail/ticks.hpp>
#include <cartwright/solvers/expression.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <map>

namespace cartwright::driver {
namespace {

// After Okabe and Ito, with darker colors in place of their yellow and black.
constexpr auto colors = std::to_array<std::string_view>(
    {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#555b66"});
constexpr std::size_t most_plots = 40;
constexpr std::size_t most_plots_of_a_kind = 3;

constexpr double plot_width = 520;
constexpr double plot_height = 290;
constexpr double letter_width = 7;

/// From values to the coordinates of the drawing.
struct PlotAxis {
  Interval values;
  double from;
  double to;

  [[nodiscard]] double operator()(double value) const {
    return std::lerp(from, to, (value / 2 - values.low / 2) / (values.high / 2 - values.low / 2));
  }
};

Interval span_of(const std::vector<Curve::Sample>& samples, double Curve::Sample::* coordinate) {
  Interval span = no_values;
  for (const Curve::Sample& sample : samples) {
    if (!std::isnan(sample.*coordinate))
      span = hull(span, {sample.*coordinate, sample.*coordinate});
  }
  return span;
}

/// With a `share` of room at both ends. Differences in the last digits are not blown up.
Interval with_room(Interval span, double share) {
  if (span.low > span.high) return {0, 1};
  const double magnitude = std::max({std::abs(span.low), std::abs(span.high), 1e-280});
  const double room = span.width() > 1e-11 * magnitude ? share * span.high - share * span.low
                      : span.high == 0                 ? 1
                                                       : 0.01 * magnitude;
  return {std::max(span.low - room, -DBL_MAX), std::min(span.high + room, DBL_MAX)};
}

std::vector<detail::Tick> value_ticks(Interval values, bool is_logarithmic) {
  std::vector<detail::Tick> ticks = detail::round_ticks(values.low, values.high, 7);
  if (!is_logarithmic) return ticks;
  for (auto& [exponent, label] : ticks)
    label = exponent == std::round(exponent) ? fmt::format("1e{:g}", exponent)
                                             : fmt::format("{:.2g}", std::pow(10.0, exponent));
  return ticks;
}

std::size_t longest_label(const std::vector<detail::Tick>& ticks) {
  std::size_t longest = 0;
  for (const detail::Tick& tick : ticks) longest = std::max(longest, tick.label.size());
  return longest;
}

/// Each piece begins with a stroke of no length, so that a lone value shows as a dot.
std::string path_of(const Curve& curve, const PlotAxis& x, const PlotAxis& y) {
  std::string path;
  bool is_in_gap = true;
  for (const Curve::Sample& sample : curve.samples()) {
    const bool follows_gap = std::exchange(is_in_gap, std::isnan(sample.y));
    if (is_in_gap) continue;
    path += fmt::format("{}{:.1f} {:.1f}{}", follows_gap ? 'M' : 'L', x(sample.x), y(sample.y),
                        follows_gap ? "h0" : "");
  }
  return path;
}

/// The title of a measurement's plot, and the name of its curve there.
std::pair<std::string, std::string> place_in_plots(const Measurement& each) {
  const std::string axis = each.axis ? std::string(1, "xyz"[*each.axis]) : "";
  if (each.group.empty()) return {each.quantity, axis};
  // The extremes of one field belong together, and different fields do not.
  if (each.group == "fields") return {each.group + ": " + each.name, each.quantity};
  return {each.group + ": " + each.quantity, each.name + (each.axis ? '.' + axis : "")};
}

}  // namespace

std::string_view color_of(std::size_t index) { return colors.at(index % colors.size()); }

std::string legend_entry(std::string_view color, const std::string& text) {
  return fmt::format(R"(<span><i style="background:{}"></i>{}</span>)", color, xml_escaped(text));
}

bool Plot::varies() const {
  return std::ranges::any_of(curves, [](const Curve& curve) {
    return span_of(curve.samples(), &Curve::Sample::y).width() > 0;
  });
}

std::string Plot::html() const {
  Interval xs = no_values;
  Interval ys = no_values;
  for (const Curve& curve : curves) {
    xs = hull(xs, span_of(curve.samples(), &Curve::Sample::x));
    ys = hull(ys, span_of(curve.samples(), &Curve::Sample::y));
  }
  const PlotAxis y{with_room(ys, 0.05), plot_height - 42, 8};
  const std::vector<detail::Tick> y_ticks = value_ticks(y.values, is_logarithmic);
  const double left =
      12 + letter_width * static_cast<double>(std::max<std::size_t>(longest_label(y_ticks), 4));
  const PlotAxis x{with_room(xs, 0), left, plot_width - 24};
  std::vector<detail::Tick> x_ticks = detail::round_ticks(x.values.low, x.values.high, 8);
  if (longest_label(x_ticks) > 6) x_ticks = detail::round_ticks(x.values.low, x.values.high, 5);

  std::string grid;
  std::string drawing;
  for (const auto& [value, label] : y_ticks) {
    grid += fmt::format("M{} {:.1f}H{}", x.from, y(value), x.to);
    drawing +=
        fmt::format(R"(<text class="y" x="{}" y="{:.1f}">{}</text>)", x.from - 7, y(value), label);
  }
  for (const auto& [value, label] : x_ticks) {
    grid += fmt::format("M{:.1f} {}V{}", x(value), y.from, y.to);
    drawing +=
        fmt::format(R"(<text class="x" x="{:.1f}" y="{}">{}</text>)", x(value), y.from + 17, label);
  }
  drawing += fmt::format(R"(<text x="{}" y="{}">{}</text>)", (x.from + x.to) / 2, plot_height - 5,
                         xml_escaped(x_label));
  drawing += fmt::format(R"(<path class="grid" d="{}"/><path class="axes" d="M{} {}V{}H{}"/>)",
                         grid, x.from, y.to, y.from, x.to);
  std::string legend;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    drawing += fmt::format(R"(<path class="curve" stroke="{}" d="{}"/>)", color_of(i),
                           path_of(curves[i], x, y));
    if (!curves[i].name().empty()) legend += legend_entry(color_of(i), curves[i].name());
  }
  return fmt::format(
      R"(<figure><figcaption>{} <small>{}</small></figcaption><svg viewBox="0 0 {} {}">{}</svg>)"
      R"(<p class="legend">{}</p></figure>)"
      "\n",
      xml_escaped(title), unit.empty() ? "" : '(' + xml_escaped(unit) + ')', plot_width,
      plot_height, drawing, legend);
}

PlotSet::PlotSet(const Measurements& measurements, const std::string& x_label) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> of_kind;
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    const auto [title, name] = place_in_plots(measurements[i]);
    std::vector<std::size_t>& own = of_kind[{title, measurements[i].unit}];
    if (own.empty() || plots_[own.back()].curves.size() == colors.size()) {
      if (own.size() == most_plots_of_a_kind || plots_.size() == most_plots) {
        ++left_out_;
        continue;
      }
      own.push_back(plots_.size());
      plots_.push_back({title, x_label, measurements[i].unit});
    }
    slots_.push_back({i, own.back(), plots_[own.back()].curves.size()});
    plots_[own.back()].curves.emplace_back(name);
  }
}

void PlotSet::add(double x, std::span<const double> values) {
  for (const Slot& slot : slots_)
    plots_[slot.plot].curves[slot.curve].add(x, values[slot.measurement]);
}

}  // namespace cartwright::driver
