#pragma once

#include <cartwright/solvers/lattice_units.hpp>

#include "boundary_values.hpp"
#include "formulas.hpp"
#include "obstacle_map.hpp"
#include "populations.hpp"

#include <vector>

namespace cartwright::detail {

struct HeatLink {
  enum class Rule : std::uint8_t { insulated, open, temperature, flux, convection };

  Link link;
  Link behind;
  std::int64_t value;  // a convection's coefficient follows its ambient temperature
  double coefficient;  // of the interpolation; at an opening, the Peclet number of a speed of 1
  int account;         // the face, or 6 plus the obstacle
  Rule rule;
};

/// One population of each set.
struct HeatPair {
  double heat;
  double carried;
};

/// Throws an InputError if a convection's coefficient is negative.
void check_transfer(const Expression& coefficient, Point point, double time);

/// The faces and obstacles of the carried heat, as lists.
class HeatBoundaries {
 public:
  static constexpr int first_obstacle = 6;

  /// What the boundaries have set, in lattice units. The fluxes include 0.
  struct Bounds {
    Interval temperatures = no_values;
    Interval fluxes = {};
  };

  /// Sums over all links, in lattice units.
  struct Balance {
    double conductance;  // to given temperatures
    double net_flux;
    double gross_flux;
  };

  /// The populations hold temperatures above `level`. Local; it throws where a formula is bad.
  HeatBoundaries(const HeatPopulations& thermal, const FlowProblem& problem,
                 const LatticeUnits& units, double level, const ObstacleMap& obstacles,
                 BoundaryValues& values);

  /// Once the values are finished. Collective.
  void find_bounds();

  /// After the exchange.
  void apply(Parity reached) const;

  /// Between two fluid cells, `apply` overwrites what they have sent off. These put that back, and
  /// overwrite it again.
  void undo_at_thin_bodies(Parity now) const;
  void apply_at_thin_bodies(Parity now) const;

  /// What came in through each face and from each obstacle in the last step. Collective.
  [[nodiscard]] std::vector<double> gains(Parity now) const;

  /// The temperatures that the problem gives to this rank's boundaries at time 0.
  [[nodiscard]] Interval given_at_first() const { return given_at_first_; }

  /// From the start on. They may be wider than the truth.
  [[nodiscard]] Bounds bounds_until(double time) const;

  /// Collective.
  [[nodiscard]] Balance balance(double time) const;

 private:
  class Finder;

  /// A temperature or a flux that depends on the time.
  struct Changing {
    Expression formula;
    Scope scope;
    bool is_flux;
  };

  template <class Real>
  [[nodiscard]] auto links(bool thin, Parity now) const;

  template <class Visit>
  void for_each_link_at(double time, const Visit& visit) const;

  const Populations& heat_;
  const Populations& carried_;
  BoundaryValues& values_;
  std::size_t accounts_;
  double level_;
  double per_watt_ = 0;
  double diffusivity_;
  Interval given_at_first_ = no_values;
  Bounds bounds_at_first_;
  std::vector<Changing> changing_;
  Kokkos::View<HeatLink*> links_;
  Kokkos::View<HeatLink*> thin_links_;
  Kokkos::View<HeatPair*> sent_;  // along the thin links
};

}  // namespace cartwright::detail
