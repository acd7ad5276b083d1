#include "layers.hpp"

#include <fmt/format.h>

#include <optional>
#include <span>

namespace cartwright::detail {
namespace {

constexpr double end_of_time = 1e15;

/// A part of a layer that lies on one side of the node, and the resistance from the node to its
/// lower side, which is negative below the node.
struct Reach {
  Layer layer;
  double resistance;
};

std::vector<Reach> reaches_along(int axis, const MixedCell& cell) {
  const std::vector<Layer>& layers = cell.layers[axis];
  double resistance =
      cell.shift[axis] - resistance_between(layers, layers.front().from, cell.anchor[axis]);
  std::vector<Reach> reaches;
  for (const Layer& layer : layers) {
    const double node = layer.from - resistance / layer.resistivity;
    if (node > layer.from && node < layer.to) {
      reaches.push_back({{layer.from, node, layer.resistivity, layer.shares}, resistance});
      reaches.push_back({{node, layer.to, layer.resistivity, layer.shares}, 0});
    } else {
      reaches.push_back({layer, resistance});
    }
    resistance += (layer.to - layer.from) * layer.resistivity;
  }
  return reaches;
}

/// The heat that a source generates along an axis of a box, W/m^2, and how far from the box's lower
/// side its middle lies.
struct SourceMoment {
  double heat;
  double offset;
};

SourceMoment moment_of(const Expression& source, const Scope& scope, int axis) {
  const double width = scope.max[axis] - scope.min[axis];
  // A source that fills a part switches on that part's sides.
  const Bounds core = CellScene::core_of({scope.min, scope.max});
  if (const Interval range = source.range({core.min, core.max, scope.time}); range.width() == 0)
    return {range.low * width, width / 2};
  const double mean = source.mean(scope);
  if (mean == 0) return {0, width / 2};
  const Expression arm = Expression::parse(fmt::format("{} - ({})", "xyz"[axis], scope.min[axis]));
  return {mean * width, std::clamp(source.times(arm).mean(scope) / mean, 0.0, width)};
}

}  // namespace

std::optional<Interval> first_span_on(const Expression& source, const Bounds& box,
                                      std::optional<double> arrival) {
  const auto is_off_until = [&](double time) {
    const Interval range = source.range({box.min, box.max, {0, time}});
    return arrival ? range.magnitude() <= *arrival : range == Interval{};
  };
  if (is_off_until(end_of_time)) return std::nullopt;
  if (!source.depends_on_time()) return Interval{};
  Interval start{1e-15, end_of_time};
  for (int i = 0; i < 60 && is_off_until(start.low); ++i) {
    const double between = std::sqrt(start.low * start.high);
    (is_off_until(between) ? start.low : start.high) = between;
  }
  for (int power = -9; power < 30; ++power) {
    const double end = start.low * (1 + std::pow(10, power));
    const Interval span{arrival ? end : start.low, end};
    // The far tail of a peak has lost its digits.
    if (!(std::abs(source.mean({box.min, box.max, span})) < 1e-100)) return span;
  }
  return std::nullopt;
}

std::optional<double> arrival_of(const Expression& source, const Geometry& geometry) {
  const Scope all = Scope::of(geometry, {0, end_of_time});
  if (!source.moves(all)) return std::nullopt;
  const double peak = source.range(all).magnitude();
  return std::isfinite(peak) ? 1e-6 * peak : 0;
}

SourceDrops drops_of(const Heating& heating, const MixedCell& cell, std::optional<double> arrival) {
  const Expression& source = heating.formula;
  if (std::ranges::all_of(cell.layers, &std::vector<Layer>::empty)) return {};
  const Bounds& box = cell.scene.box();
  const std::optional<Interval> span = first_span_on(source, cell.scene.core(), arrival);
  if (!span) return {};
  SourceDrops drops{};
  double most_leaving = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (cell.layers[axis].empty()) continue;
    const std::vector<Reach> reaches = reaches_along(axis, cell);
    double net = 0;
    double gross = 0;
    std::array<double, 2> moments{};  // below the node and above it
    for (const auto& [layer, resistance] : reaches) {
      Scope scope{box.min, box.max, *span};
      scope.min[axis] = layer.from;
      scope.max[axis] = layer.to;
      if (heating.material && !layer.shares.contains(*heating.material)) continue;
      auto [heat, offset] = moment_of(source, scope, axis);
      if (heating.material) heat *= layer.shares.at(*heating.material);
      const double arm = resistance + offset * layer.resistivity;
      moments[arm > 0 ? 1 : 0] += heat * std::abs(arm);
      net += heat;
      gross += std::abs(heat);
    }
    // Shares of the cell's sum cannot tell where sources and sinks lie.
    if (!(std::abs(net) > 0.99 * gross)) return {};
    const double below = -reaches.front().resistance;
    const double above =
        resistance_between(cell.layers[axis], box.min[axis], box.max[axis]) - below;
    most_leaving += moments[0] / net / below + moments[1] / net / above;
    for (const bool is_upper : {false, true}) {
      drops[static_cast<int>(face_of(axis, is_upper))] =
          (box.max[axis] - box.min[axis]) * moments[is_upper ? 1 : 0] / net;
    }
  }
  for (double& drop : drops) drop /= std::max(most_leaving, 1.0);
  return drops;
}

void SourceLine::extend(const MixedCell& cell, Point from, Point to) {
  if (from == to) return;
  const double direction = to[axis_] > from[axis_] ? 1 : -1;
  const std::size_t known = way_.size();
  arrangement_->extend(way_, cell.scene, from, to, axis_);
  for (const auto& [length, material, resistance] : std::span(way_).subspan(known)) {
    to[axis_] = from[axis_] + direction * length;
    if (!cell.layers[axis_].empty() && material != contact_between)
      sections_.push_back({from, to, material, resistance_});
    resistance_ += resistance;
    from = to;
  }
}

double SourceLine::rise(const std::vector<Heating>& heatings, std::optional<double> time) const {
  // Green's function, for heat that enters so far into a section.
  const auto response = [&](const Section& section, double depth) {
    const double at =
        section.resistance + depth / arrangement_->conductivity(section.material, axis_);
    return std::min(at, marked_) * (1 - std::max(at, marked_) / resistance_);
  };
  const auto length_of = [&](const Section& section) { return length(section.to - section.from); };
  // The layers follow the source with a delay, as they store heat.
  double memory = 0;
  for (const Section& section : sections_) {
    memory += 2 * arrangement_->capacity(section.material) * length_of(section) *
              response(section, length_of(section) / 2);
  }
  if (memory == 0) return 0;
  const Interval span = time ? Interval{std::max(*time - memory, 0.0), *time} : Interval{};
  double sum = 0;
  for (const Section& section : sections_) {
    const Bounds box = bounds_of(section.from, section.to);
    const bool is_up = section.to[axis_] > section.from[axis_];
    for (const auto& [formula, material] : heatings) {
      if (material.value_or(section.material) != section.material) continue;
      const auto [heat, offset] = moment_of(formula, {box.min, box.max, span}, axis_);
      sum += heat * response(section, is_up ? offset : length_of(section) - offset);
    }
  }
  return time ? sum * std::min(*time / memory, 1.0) : sum;
}

}  // namespace cartwright::detail
