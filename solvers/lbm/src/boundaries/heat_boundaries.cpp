#include "heat_boundaries.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/cells.hpp>

#include "tally.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

using Rule = HeatLink::Rule;

/// Both sets of populations, and a list of links in them.
template <class Real>
struct LinksOfHeat {
  const HeatLink* links;
  HeatPair* sent;  // null if what has left is still in its place
  const double* values;
  Real* heat;
  Real* carried;
  Parity now;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION HeatPair at(std::ptrdiff_t place) const {
    return {heat[place], carried[place]};
  }
  KOKKOS_INLINE_FUNCTION void set(std::ptrdiff_t place, HeatPair pair) const {
    heat[place] = static_cast<Real>(pair.heat);
    carried[place] = static_cast<Real>(pair.carried);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION HeatPair leaving(std::int64_t i) const {
    return sent != nullptr ? sent[i] : at(links[i].link.leaving(now));
  }
};

template <class Real>
struct KeepSent : LinksOfHeat<Real> {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    this->sent[i] = this->at(this->links[i].link.leaving(this->now));
  }
};

template <class Real>
struct RestoreSent : LinksOfHeat<Real> {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    this->set(this->links[i].link.leaving(this->now), this->sent[i]);
  }
};

/// On a link, what arrives less what leaves is the flux, and their sum is twice the weight times
/// the temperature halfway. Off halfway that is interpolated (Li, Mei and Klausner 2013).
template <class Real>
struct ApplyHeatLinks : LinksOfHeat<Real> {
  double weight;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const HeatLink& each = this->links[i];
    const HeatPair left = this->leaving(i);
    const double value = each.rule != Rule::insulated ? this->values[each.value] : 0;
    const double inflow = -2 * left.carried;
    this->set(each.link.arriving(this->now),
              {arriving(each, this->heat, left.heat, value, inflow),
               arriving(each, this->carried, left.carried, 0, inflow)});
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double arriving(const HeatLink& each, const Real* g,
                                                       double left, double value,
                                                       double inflow) const {
    if (each.rule == Rule::insulated) return left;
    if (each.rule == Rule::flux) return left + value;
    if (each.rule == Rule::convection)
      return transferred(left, value, this->values[each.value + 1], 1);
    if (each.rule == Rule::open) {
      if (!(inflow > 0)) return g[each.behind.leaving(this->now)];
      // Fluid that barely enters brings its temperature and conducts nothing (Danckwerts 1953), so
      // an opening at rest cools nothing. Once it outruns conduction, the face has that
      // temperature.
      return transferred(left, value, inflow, std::fmax(0.0, 1 - each.coefficient * inflow));
    }
    const double behind = g[each.behind.arriving(this->now)] + g[each.behind.leaving(this->now)];
    return 2 * (1 - each.coefficient) * weight * value + each.coefficient * behind - left;
  }

  /// From a temperature `outside`, by the coefficient `transfer` over `divisor`.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double transferred(double left, double outside,
                                                          double transfer, double divisor) const {
    const double biot = transfer / (2 * weight);
    return (transfer * outside + (divisor - biot) * left) / (divisor + biot);
  }
};

/// Nothing flows through a surface, so what the flow carries over its links is no heat flow.
template <class Real>
struct GainedHeat : LinksOfHeat<Real> {
  KOKKOS_INLINE_FUNCTION TallyEntry operator()(std::int64_t i) const {
    const HeatLink& each = this->links[i];
    const HeatPair left = this->leaving(i);
    const HeatPair arrived = this->at(each.link.arriving(this->now));
    const bool has_temperature = each.rule == Rule::temperature || each.rule == Rule::convection;
    const double by_flow =
        has_temperature ? this->values[each.value] * (arrived.carried - left.carried) : 0;
    return {arrived.heat - left.heat - by_flow, each.account, 0};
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
  Finder(HeatBoundaries& result, const FlowProblem& problem, const ObstacleMap& obstacles)
      : result_(result), problem_(problem), obstacles_(obstacles) {}

  void find() {
    std::vector<HeatLink> links;
    std::vector<HeatLink> thin_links;
    obstacles_.for_each_border_cell([&](Cell cell) {
      const std::vector<int> nearby = obstacles_.around(cell);
      for (int i = 1; i < addresses_.directions; ++i) {
        if (const auto cut = obstacles_.cut(cell, addresses_.velocities[i], nearby)) {
          (cut->thin ? thin_links : links).push_back(link_to_obstacle(cell, i, *cut));
        } else if (const std::optional<Face> face = face_crossed(cell, i)) {
          links.push_back(link_to_face(cell, i, *face));
        }
      }
    });
    std::ranges::sort(links, {}, [](const HeatLink& each) { return each.link.inner; });
    result_.links_ = device_list("cartwright::lbm::heat_links", links);
    result_.thin_links_ = device_list("cartwright::lbm::thin_heat_links", thin_links);
    result_.sent_ = Kokkos::View<HeatPair*>("cartwright::lbm::sent_heat", thin_links.size());
  }

 private:
  [[nodiscard]] std::optional<Face> face_crossed(Cell cell, int direction) const {
    const Cell step = addresses_.velocities[direction];
    const int axis = step.x != 0 ? 0 : step.y != 0 ? 1 : 2;
    if (grid_.is_periodic(axis) || grid_.domain().contains(moved(cell, step))) return {};
    return face_of(axis, step[axis] > 0);
  }

  /// A link that needs nothing from behind points at the cell's resting population.
  [[nodiscard]] HeatLink insulated(Cell cell, int direction, int account) const {
    return {
        addresses_.link(cell, direction), addresses_.link(cell, 0), 0, 0, account, Rule::insulated};
  }

  HeatLink link_to_face(Cell cell, int direction, Face face) {
    HeatLink link = insulated(cell, direction, static_cast<int>(face));
    const Point point = center_on(face, grid_.geometry(), cell);
    const auto given = problem_.thermal->boundaries.find(face);
    if (given != problem_.thermal->boundaries.end())
      set_wall(link, given->second, {point, BoundaryValues::Patch{face, cell}});
    if (link.rule == Rule::temperature || !problem_.is_open(face)) return link;
    link.rule = Rule::open;
    link.behind = addresses_.link(cell, opposite(direction));
    link.value =
        values_.begin(finite_value(initial_, point, 0, grid_.dimension()) - result_.level_);
    link.coefficient = grid_.domain().end[axis_of(face)] / result_.diffusivity_;
    return link;
  }

  HeatLink link_to_obstacle(Cell cell, int direction, const LinkCut& cut) {
    HeatLink link = insulated(cell, direction, first_obstacle + cut.obstacle);
    const std::optional<Expression>& temperature = problem_.obstacles[cut.obstacle].temperature;
    if (!temperature) return link;
    Point point = grid_.geometry().center(cell);
    for (int axis = 0; axis < 3; ++axis)
      point[axis] +=
          cut.share * addresses_.velocities[direction][axis] * grid_.geometry().spacing[axis];
    set_temperature(link, Rule::temperature, *temperature, {point});
    const int back = opposite(direction);
    if (!face_crossed(cell, back) && obstacles_.is_open(cell, addresses_.velocities[back])) {
      link.behind = addresses_.link(cell, back);
      link.coefficient = (2 * cut.share - 1) / (2 * cut.share + 1);
    }
    return link;
  }

  void set_wall(HeatLink& link, const ThermalWall& wall, const BoundaryValues::Site& site) {
    if (wall.temperature) {
      set_temperature(link, Rule::temperature, *wall.temperature, site);
    } else if (const std::optional<WallConvection>& convection = wall.convection) {
      check_transfer(convection->coefficient, site.point, 0);
      set_temperature(link, Rule::convection, convection->ambient, site);
      values_.begin();
      values_.add(result_.per_watt_, convection->coefficient, site);
    } else {
      link.rule = Rule::flux;
      link.value = values_.begin();
      values_.add(result_.per_watt_, wall.flux, site);
    }
  }

  void set_temperature(HeatLink& link, Rule rule, const Expression& temperature,
                       const BoundaryValues::Site& site) {
    link.rule = rule;
    link.value = values_.begin(-result_.level_);
    values_.add(1, temperature, site);
    const double at_first = temperature(site.point);
    result_.given_at_first_ = hull(result_.given_at_first_, {at_first, at_first});
  }

  HeatBoundaries& result_;
  const FlowProblem& problem_;
  const ObstacleMap& obstacles_;
  const Grid& grid_ = result_.heat_.grid();
  const Addresses& addresses_ = result_.heat_.addresses();
  BoundaryValues& values_ = result_.values_;
  Expression initial_ = problem_.thermal->initial_temperature();
};

HeatBoundaries::HeatBoundaries(const HeatPopulations& thermal, const FlowProblem& problem,
                               const LatticeUnits& units, double level,
                               const ObstacleMap& obstacles, BoundaryValues& values)
    : heat_(thermal.heat),
      carried_(thermal.carried),
      values_(values),
      accounts_(first_obstacle + problem.obstacles.size()),
      level_(level),
      diffusivity_(problem.thermal->diffusivity / (units.velocity * units.spacing)) {
  if (const std::optional<double> capacity = problem.thermal->heat_capacity)
    per_watt_ = 1 / (problem.fluid.density * *capacity * units.velocity);
  Finder(*this, problem, obstacles).find();

  const Geometry& geometry = heat_.grid().geometry();
  for (const auto& [face, wall] : problem.thermal->boundaries) {
    changing_.push_back({value_of(wall), Scope::of(geometry, face), !wall.sets_a_level()});
  }
  for (const Obstacle& obstacle : problem.obstacles)
    changing_.push_back({obstacle.temperature.value_or(0), Scope::of(geometry), false});
  std::erase_if(changing_, [](const Changing& each) { return !each.formula.depends_on_time(); });
}

template <class Real>
auto HeatBoundaries::links(bool thin, Parity now) const {
  return LinksOfHeat<Real>{(thin ? thin_links_ : links_).data(),
                           thin ? sent_.data() : nullptr,
                           values_.data(),
                           heat_.data<Real>(),
                           carried_.data<Real>(),
                           now};
}

void HeatBoundaries::apply(Parity reached) const {
  in_precision(heat_.precision(), [&]<class Real>(Real) {
    for_each_item(
        "cartwright::lbm::heat_links", links_,
        ApplyHeatLinks<Real>{links<Real>(/*thin=*/false, reached), heat_.addresses().weights[1]});
    for_each_item("cartwright::lbm::keep_sent_heat", thin_links_,
                  KeepSent<Real>{links<Real>(/*thin=*/true, reached)});
  });
  apply_at_thin_bodies(reached);
}

void HeatBoundaries::apply_at_thin_bodies(Parity now) const {
  in_precision(heat_.precision(), [&]<class Real>(Real) {
    for_each_item(
        "cartwright::lbm::thin_heat_links", thin_links_,
        ApplyHeatLinks<Real>{links<Real>(/*thin=*/true, now), heat_.addresses().weights[1]});
  });
}

void HeatBoundaries::undo_at_thin_bodies(Parity now) const {
  in_precision(heat_.precision(), [&]<class Real>(Real) {
    for_each_item("cartwright::lbm::restore_sent_heat", thin_links_,
                  RestoreSent<Real>{links<Real>(/*thin=*/true, now)});
  });
}

std::vector<double> HeatBoundaries::gains(Parity now) const {
  std::vector<ExactSum> sums(accounts_);
  for (const bool thin : {false, true}) {
    const auto entries = in_precision(heat_.precision(), [&]<class Real>(Real) {
      return tally(thin ? thin_links_ : links_, GainedHeat<Real>{links<Real>(thin, now)});
    });
    for (const TallyEntry& entry : entries) sums[entry.account].add(entry.amount);
  }
  std::vector<double> totals(accounts_);
  for (std::size_t i = 0; i < accounts_; ++i)
    totals[i] = heat_.grid().comm().allreduce(sums[i], op::sum).value();
  return totals;
}

/// Calls `visit(rule, values)` on the host for each link that has values.
template <class Visit>
void HeatBoundaries::for_each_link_at(double time, const Visit& visit) const {
  const auto values = values_.values_at(time);
  for (const auto& list : {links_, thin_links_}) {
    for (const HeatLink& each : host_list(list)) {
      if (each.rule != Rule::insulated) visit(each.rule, &values[each.value]);
    }
  }
}

void HeatBoundaries::find_bounds() {
  Bounds own;
  for_each_link_at(0, [&](Rule rule, const double* value) {
    Interval& range = rule == Rule::flux ? own.fluxes : own.temperatures;
    range = hull(range, {*value, *value});
  });
  const Communicator& comm = heat_.grid().comm();
  bounds_at_first_ = {hull_over(comm, own.temperatures), hull_over(comm, own.fluxes)};
}

HeatBoundaries::Bounds HeatBoundaries::bounds_until(double time) const {
  Bounds bounds = bounds_at_first_;
  for (const auto& [formula, scope, is_flux] : changing_) {
    const auto [low, high] = formula.range({scope.min, scope.max, {0, time}});
    if (is_flux) {
      bounds.fluxes = hull(bounds.fluxes, {per_watt_ * low, per_watt_ * high});
    } else {
      bounds.temperatures = hull(bounds.temperatures, {low - level_, high - level_});
    }
  }
  return bounds;
}

HeatBoundaries::Balance HeatBoundaries::balance(double time) const {
  ExactSum conductance;
  ExactSum net;
  ExactSum gross;
  for_each_link_at(time, [&](Rule rule, const double* value) {
    const double of_half_a_cell = 2 * diffusivity_;
    if (rule == Rule::temperature) conductance.add(of_half_a_cell);
    if (rule == Rule::convection && value[1] > 0)
      conductance.add(1 / (1 / of_half_a_cell + 1 / value[1]));
    if (rule != Rule::flux) return;
    net.add(*value);
    gross.add(std::abs(*value));
  });
  const auto total = [&](const ExactSum& own) {
    return heat_.grid().comm().allreduce(own, op::sum).value();
  };
  return {total(conductance), total(net), total(gross)};
}

}  // namespace cartwright::detail
