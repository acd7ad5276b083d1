#include "laws.hpp"

#include <cartwright/solvers/cells.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

/// At each knot. It is the temperature itself at the anchor.
std::vector<double> integral_of(const std::vector<Span>& spans, int material, int kind,
                                std::size_t anchor) {
  std::vector<double> values(spans.size() + 1, spans[anchor].temperatures.low);
  const auto rise = [&](std::size_t i) {
    return spans[i].courses[material][kind].mean * spans[i].temperatures.width();
  };
  for (std::size_t i = anchor; i < spans.size(); ++i) values[i + 1] = values[i] + rise(i);
  for (std::size_t i = anchor; i > 0; --i) values[i - 1] = values[i] - rise(i - 1);
  return values;
}

/// At the beginning of a span.
double molten_share(const std::optional<Melting>& melting, Interval span) {
  if (!melting || span.high <= melting->from) return 0;
  if (span.low >= melting->to) return 1;
  return (span.low - melting->from) / (melting->to - melting->from);
}

bool is_sound(const std::array<Course, 4>& courses) {
  return std::ranges::all_of(courses, &Course::is_sound);
}

}  // namespace

/// Among several solids, a cell's links may have the conductivity of any temperature.
struct Laws::Haste {
  void include(const Laws& laws, const Span& span) {
    for (int i = 0; i < laws.substances_.count(); ++i) {
      const std::array<Course, 4>& courses = span.courses[i];
      if (laws.substances_.typical[i].is_void || !is_sound(courses)) continue;
      const Course& storage = courses[of_storage];
      least_storage = std::min({least_storage, storage.ends[0], storage.ends[1], storage.mean});
      for (int axis = 0; axis < laws.dimension_; ++axis) {
        const Course& own = courses[axis];
        most_conduction = std::max({most_conduction, own.ends[0], own.ends[1], own.mean});
        most_ratio = std::max({most_ratio, own.ends[0] / storage.ends[0],
                               own.ends[1] / storage.ends[1], own.mean / storage.mean});
        is_local = is_local && own.mean == courses[0].mean && solid.value_or(i) == i;
      }
      solid = i;
    }
  }

  [[nodiscard]] double value() const {
    return !solid ? 1 : is_local ? most_ratio : most_conduction / least_storage;
  }

  double most_conduction = 0;
  double least_storage = HUGE_VAL;
  double most_ratio = 0;
  bool is_local = true;
  std::optional<int> solid;
};

Laws::Laws(const Substances& substances, int dimension)
    : substances_(substances),
      dimension_(dimension),
      spans_(divide_temperatures(substances, dimension)) {
  const std::size_t anchor = spans_within({substances.expected.low, HUGE_VAL}).first;
  for (int material = 0; material < substances.count(); ++material) {
    tabulate(material, anchor);
    add_guides(material);
  }
}

void Laws::add_guides(int material) {
  Interval likely = substances_.expected;
  if (const std::optional<Melting>& melting = substances_.materials[material].melting)
    likely = hull(likely, {melting->from, melting->to});
  const double margin = std::max(likely.width(), likely.magnitude()) / 4;
  const auto [first, end] = spans_within(around({likely.low - margin, likely.high + 4 * margin}));
  const auto count = static_cast<int>(spans_.size());
  const auto add = [&, first = first, end = end](const auto* pieces) {
    guides_.push_back(Guide::to(pieces, count, pieces[first + 1].from, pieces[end - 1].from));
  };
  add(&by_temperature_[(spans_.size() + 1) * 3 * material]);
  for (int axis = 0; axis < 3; ++axis)
    add(&by_potential_[(spans_.size() + 1) * (3 * material + axis)]);
  add(&by_content_[(spans_.size() + 1) * material]);
}

void Laws::tabulate(int material, std::size_t anchor) {
  const std::size_t count = spans_.size();
  const std::size_t first = by_temperature_.size();
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> potentials = integral_of(spans_, material, axis, anchor);
    for (std::size_t i = 0; i < count; ++i) {
      const auto [low, high] = spans_[i].temperatures;
      const auto [from, to] = spans_[i].courses[material][axis].ends;
      by_temperature_.push_back(
          Cubic::through(low, high, potentials[i], potentials[i + 1], from, to));
      by_potential_.push_back(
          {potentials[i],
           Cubic::through(potentials[i], potentials[i + 1], low, high, 1 / from, 1 / to),
           by_temperature_.back()});
    }
    by_temperature_.push_back({spans_.back().temperatures.high, potentials.back(), 1, 0, 0});
    by_potential_.push_back({potentials.back(), {}, {}});
  }

  const Material& given = substances_.materials[material];
  const double latent = given.melting ? given.melting->latent_heat * given.density /
                                            substances_.typical[material].capacity
                                      : 0;
  const std::vector<double> sensible = integral_of(spans_, material, of_storage, anchor);
  for (std::size_t i = 0; i <= count; ++i) {
    const Span& span = spans_[std::min(i, count - 1)];
    const double molten = molten_share(given.melting, span.temperatures);
    const auto [from, to] = span.courses[material][of_storage].ends;
    const auto [low, high] = span.courses[material][0].ends;
    stores_.push_back({sensible[i], latent * molten, molten, {from, to}, {low, high}});
  }
  for (std::size_t i = 0; i <= count; ++i) {
    const Cubic& forward = by_temperature_[first + i];
    const Cubic& next = by_temperature_[first + std::min(i + 1, count)];
    const Store& own = stores_[stores_.size() - 1 - count + i];
    const Store& end = (&own)[i < count ? 1 : 0];
    const double melts =
        end.latent > own.latent ? (end.latent - own.latent) / (next.from - forward.from) : 0;
    by_content_.push_back(Cubic::through(own.sensible + own.latent, end.sensible + end.latent,
                                         forward.value, next.value,
                                         own.conduction[0] / (own.storage[0] + melts),
                                         own.conduction[1] / (own.storage[1] + melts)));
  }
}

LawTables Laws::tables() const {
  const char* label = "cartwright::heat::laws";
  return {static_cast<int>(spans_.size()),   device_list(label, by_temperature_),
          device_list(label, by_potential_), device_list(label, by_content_),
          device_list(label, stores_),       device_list(label, guides_)};
}

Kokkos::View<Cubic*> Laws::guarded_within(Interval range) const {
  std::vector<Cubic> guarded = by_content_;
  const auto [first, end] = spans_within(range);
  for (std::size_t at = 0; at < guarded.size(); ++at) {
    const std::size_t i = at % (spans_.size() + 1);
    if (i < first || i >= end || !is_sound(spans_[i].courses[at / (spans_.size() + 1)]))
      guarded[at].value = NAN;
  }
  return device_list("cartwright::heat::laws", guarded);
}

double Laws::potential(int material, double temperature) const {
  return Curve<Cubic>{&by_temperature_[(spans_.size() + 1) * 3 * material],
                      &guides_[std::size_t{LawTables::guides_of_one} * material]}(temperature);
}

bool Laws::is_proportional(int material, int axis) const {
  return std::ranges::all_of(spans_, [&](const Span& span) {
    const std::array<Course, 4>& courses = span.courses[material];
    return std::abs(courses[axis].mean / courses[0].mean - 1) < 1e-9;
  });
}

std::optional<InputError> Laws::fault_in(int material, Interval temperatures, int kinds) const {
  const Material& given = substances_.materials[material];
  const auto [from, to] = spans_within(around(temperatures));
  std::optional<std::pair<double, int>> first;
  for (std::size_t i = from; i < to && !first; ++i) {
    const Interval own = spans_[i].temperatures;
    for (int kind = 0; kind < kinds && own.high > temperatures.low && own.low <= temperatures.high;
         ++kind) {
      const auto is_sound_in = [&](const Span& span) {
        return span.courses[material][kind].is_sound;
      };
      if (is_sound_in(spans_[i])) continue;
      // The run has met the end that is nearest to where it began.
      const auto here = spans_.begin() + static_cast<std::ptrdiff_t>(i);
      const auto above = std::prev(std::find_if(here, spans_.end(), is_sound_in));
      const auto below =
          std::find_if(std::reverse_iterator(here), spans_.rend(), is_sound_in).base();
      first = {
          std::clamp(substances_.initial.low, below->temperatures.low, above->temperatures.high),
          kind};
    }
  }
  if (!first) return std::nullopt;
  const auto [at, kind] = *first;
  const Property& property =
      kind == of_storage ? given.heat_capacity : given.conductivity.along(kind);
  const std::string setting =
      property.setting().empty() ? material_setting(material) : property.setting();
  if (std::abs(at) >= farthest_temperature) {
    return InputError(fmt::format("the temperature passes {:g}, beyond which '{}' is not followed; "
                                  "check the sources and their units, which are SI",
                                  at, property.text()),
                      setting);
  }
  return InputError(
      fmt::format("'{}' is no positive number at T = {:.5g}, which this run reaches; keep it "
                  "positive there, with max() or a table, or check the sources and the unit of T",
                  property.text(), at),
      setting);
}

std::pair<std::size_t, std::size_t> Laws::spans_within(Interval range) const {
  const auto first = std::ranges::partition_point(
      spans_, [&](const Span& span) { return span.temperatures.low < range.low; });
  const auto end = std::ranges::partition_point(
      spans_, [&](const Span& span) { return span.temperatures.high <= range.high; });
  return {first - spans_.begin(), end - spans_.begin()};
}

double Laws::haste_within(Interval range) const {
  Haste haste;
  const auto [first, end] = spans_within(range);
  for (std::size_t i = first; i < end; ++i) haste.include(*this, spans_[i]);
  return haste.value();
}

Interval Laws::around(Interval temperatures) const {
  const auto [first, end] = spans_within(temperatures);
  return {spans_[first > 0 ? first - 1 : 0].temperatures.low,
          spans_[std::min(end, spans_.size() - 1)].temperatures.high};
}

Interval Laws::widened(Interval range, Interval goal, double factor) const {
  auto [first, end] = spans_within(range);
  Haste haste;
  for (std::size_t i = first; i < end; ++i) haste.include(*this, spans_[i]);
  const double most = factor * haste.value();
  const auto takes = [&](const Span& span) {
    Haste wider = haste;
    wider.include(*this, span);
    if (wider.value() <= most) haste = wider;
    return wider.value() <= most;
  };
  while (end < spans_.size() && spans_[end].temperatures.low <= goal.high && takes(spans_[end]))
    ++end;
  while (first > 0 && spans_[first - 1].temperatures.high >= goal.low && takes(spans_[first - 1]))
    --first;
  return {spans_[first].temperatures.low, spans_[end - 1].temperatures.high};
}

Interval Laws::planned_range() const {
  Interval goal = substances_.expected;
  for (const Material& material : substances_.materials) {
    if (material.melting && substances_.is_heated)
      goal.high = std::max(goal.high, material.melting->to);
  }
  const Interval likely = widened(around(substances_.initial), goal, 10);
  return widened(likely, {-HUGE_VAL, HUGE_VAL}, substances_.is_heated ? 1.25 : 1);
}

}  // namespace cartwright::detail
