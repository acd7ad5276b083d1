#include "heat_boundaries.hpp"

#include <cartwright/error.hpp>

#include "device_list.hpp"
#include "tally.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

using Rule = HeatLink::Rule;

/// On a link, what arrives less what leaves is the flux, and their sum is twice the weight times
/// the temperature halfway. Off halfway that is interpolated (Li, Mei and Klausner 2013).
template <class Real>
struct ApplyHeatLinks {
  const HeatLink* links;
  const double* values;
  Real* heat;
  Real* carried;
  double weight;
  Parity now;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const HeatLink& each = links[i];
    const std::ptrdiff_t place = each.link.arriving(now);
    const bool has_value = each.rule != Rule::insulated && each.rule != Rule::open;
    heat[place] = static_cast<Real>(arriving(each, heat, has_value ? values[each.value] : 0));
    carried[place] = static_cast<Real>(arriving(each, carried, 0));
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double arriving(const HeatLink& each, const Real* g,
                                                       double value) const {
    const double leaving = g[each.link.leaving(now)];
    if (each.rule == Rule::insulated) return leaving;
    if (each.rule == Rule::open) return g[each.behind.leaving(now)];
    if (each.rule == Rule::flux) return leaving + value;
    if (each.rule == Rule::convection) {
      const double transfer = values[each.value + 1];
      const double biot = transfer / (2 * weight);
      return (transfer * value + (1 - biot) * leaving) / (1 + biot);
    }
    const double behind = g[each.behind.arriving(now)] + g[each.behind.leaving(now)];
    return 2 * (1 - each.coefficient) * weight * value + each.coefficient * behind - leaving;
  }
};

/// Nothing flows through a surface, so what the flow carries over its links is no heat flow.
template <class Real>
struct GainedHeat {
  const HeatLink* links;
  const double* values;
  const Real* heat;
  const Real* carried;
  Parity now;

  KOKKOS_INLINE_FUNCTION TallyEntry operator()(std::int64_t i) const {
    const HeatLink& each = links[i];
    const auto gain = [&](const Real* g) {
      return double{g[each.link.arriving(now)]} - g[each.link.leaving(now)];
    };
    const bool has_temperature = each.rule == Rule::temperature || each.rule == Rule::convection;
    return {gain(heat) - (has_temperature ? values[each.value] * gain(carried) : 0), each.account,
            0};
  }
};

}  // namespace

void check_transfer(const Expression& coefficient, Point point, double time) {
  if (!(coefficient(point, time) < 0)) return;
  throw InputError(
      fmt::format("the coefficient '{}' must be 0 or more everywhere, and is {:g} at t = {:g}",
                  coefficient.text(), coefficient(point, time), time),
      coefficient.setting());
}

class HeatBoundaries::Finder {
 public:
  Finder(HeatBoundaries& result, const FlowProblem& problem, const LatticeUnits& units,
         double level, const ObstacleMap& obstacles, BoundaryValues& values)
      : result_(result),
        grid_(result.heat_.grid()),
        addresses_(result.heat_.addresses()),
        problem_(problem),
        level_(level),
        per_watt_(1 / (problem.fluid.density * problem.thermal->heat_capacity * units.velocity)),
        obstacles_(obstacles),
        values_(values) {}

  std::vector<HeatLink> find() {
    std::vector<HeatLink> links;
    obstacles_.for_each_border_cell([&](Cell cell) {
      for (int i = 1; i < addresses_.directions; ++i) {
        if (is_blocked(cell, i)) links.push_back(link_for(cell, i));
      }
    });
    std::ranges::sort(links, {}, [](const HeatLink& each) { return each.link.inner; });
    return links;
  }

 private:
  [[nodiscard]] std::optional<Face> face_crossed(Cell cell, int direction) const {
    const Cell step = addresses_.velocities[direction];
    const int axis = step.x != 0 ? 0 : step.y != 0 ? 1 : 2;
    if (grid_.is_periodic(axis) || grid_.domain().contains(moved(cell, step))) return {};
    return face_of(axis, step[axis] > 0);
  }

  /// A body thinner than a cell holds no heat back.
  [[nodiscard]] bool is_blocked(Cell cell, int direction) const {
    return face_crossed(cell, direction) ||
           obstacles_.is_solid(moved(cell, addresses_.velocities[direction]));
  }

  HeatLink link_for(Cell cell, int direction) {
    const Cell step = addresses_.velocities[direction];
    // A link that needs nothing from behind points at the cell's resting population.
    HeatLink link{
        addresses_.link(cell, direction), addresses_.link(cell, 0), 0, 0, 0, Rule::insulated};
    const Link behind = addresses_.link(cell, opposite(direction));
    Point point = grid_.geometry().center(cell);
    if (const std::optional<Face> face = face_crossed(cell, direction)) {
      point[axis_of(*face)] = grid_.geometry().coordinate_of(*face);
      link.account = static_cast<int>(*face);
      const auto given = problem_.thermal->boundaries.find(*face);
      if (given != problem_.thermal->boundaries.end()) set_wall(link, given->second, point);
      if (link.rule != Rule::temperature && problem_.is_open(*face)) {
        link.rule = Rule::open;
        link.behind = behind;
      }
      return link;
    }
    const LinkCut cut = *obstacles_.cut(cell, step, obstacles_.around(cell));
    link.account = first_obstacle + cut.obstacle;
    const std::optional<Expression>& temperature = problem_.obstacles[cut.obstacle].temperature;
    if (!temperature) return link;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] += cut.share * step[axis] * grid_.geometry().spacing[axis];
    set_temperature(link, Rule::temperature, *temperature, point);
    if (!is_blocked(cell, opposite(direction))) {
      link.behind = behind;
      link.coefficient = (2 * cut.share - 1) / (2 * cut.share + 1);
    }
    return link;
  }

  void set_wall(HeatLink& link, const ThermalWall& wall, Point point) {
    if (const auto* fixed = std::get_if<WallTemperature>(&wall)) {
      set_temperature(link, Rule::temperature, fixed->temperature, point);
    } else if (const auto* convection = std::get_if<WallConvection>(&wall)) {
      const Expression& coefficient = convection->coefficient;
      check_transfer(coefficient, point, 0);
      set_temperature(link, Rule::convection, convection->ambient, point);
      values_.begin();
      values_.add(per_watt_, coefficient, point);
    } else {
      link.rule = Rule::flux;
      link.value = values_.begin();
      values_.add(per_watt_, std::get<WallFlux>(wall).flux, point);
    }
  }

  void set_temperature(HeatLink& link, Rule rule, const Expression& temperature, Point point) {
    link.rule = rule;
    link.value = values_.begin(-level_);
    values_.add(1, temperature, point);
    result_.coldest_ = std::min(result_.coldest_, temperature(point));
    result_.hottest_ = std::max(result_.hottest_, temperature(point));
  }

  HeatBoundaries& result_;
  const Grid& grid_;
  const Addresses& addresses_;
  const FlowProblem& problem_;
  double level_;
  double per_watt_;
  const ObstacleMap& obstacles_;
  BoundaryValues& values_;
};

HeatBoundaries::HeatBoundaries(const HeatPopulations& thermal, const FlowProblem& problem,
                               const LatticeUnits& units, double level,
                               const ObstacleMap& obstacles, BoundaryValues& values)
    : heat_(thermal.heat),
      carried_(thermal.carried),
      values_(values),
      accounts_(first_obstacle + problem.obstacles.size()) {
  links_ = device_list("cartwright::lbm::heat_links",
                       Finder(*this, problem, units, level, obstacles, values).find());
}

void HeatBoundaries::apply(Parity reached) const {
  in_precision(heat_.precision(), [&]<class Real>(Real) {
    for_each_item(
        "cartwright::lbm::heat_links", links_,
        ApplyHeatLinks<Real>{links_.data(), values_.data(), heat_.data<Real>(),
                             carried_.data<Real>(), heat_.addresses().weights[1], reached});
  });
}

std::vector<double> HeatBoundaries::gains(Parity now) const {
  const auto entries = in_precision(heat_.precision(), [&]<class Real>(Real) {
    return tally(links_, GainedHeat<Real>{links_.data(), values_.data(), heat_.data<Real>(),
                                          carried_.data<Real>(), now});
  });
  std::vector<ExactSum> sums(accounts_);
  for (const TallyEntry& entry : std::span(entries.data(), entries.size()))
    sums[entry.account].add(entry.amount);
  std::vector<double> totals(accounts_);
  for (std::size_t i = 0; i < accounts_; ++i)
    totals[i] = heat_.grid().comm().allreduce(sums[i], op::sum).value();
  return totals;
}

}  // namespace cartwright::detail
