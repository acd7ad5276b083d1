#pragma once

#include <cartwright/solvers/lattice_units.hpp>

#include "boundary_values.hpp"
#include "obstacle_map.hpp"
#include "populations.hpp"

#include <vector>

namespace cartwright::detail {

struct HeatLink {
  enum class Rule : std::uint8_t { insulated, open, temperature, flux, convection };

  Link link;
  Link behind;
  std::int64_t value;  // a convection's coefficient follows its ambient temperature
  double coefficient;  // of the interpolation
  int account;         // the face, or 6 plus the obstacle
  Rule rule;
};

/// Throws an InputError if a convection's coefficient is negative.
void check_transfer(const Expression& coefficient, Point point, double time);

/// The faces and obstacles of the carried heat, as one list.
class HeatBoundaries {
 public:
  static constexpr int first_obstacle = 6;

  /// The populations hold temperatures above `level`. Local; it throws where a formula is bad.
  HeatBoundaries(const HeatPopulations& thermal, const FlowProblem& problem,
                 const LatticeUnits& units, double level, const ObstacleMap& obstacles,
                 BoundaryValues& values);

  /// After the exchange.
  void apply(Parity reached) const;

  /// What came in through each face and from each obstacle in the last step. Collective.
  [[nodiscard]] std::vector<double> gains(Parity now) const;

  /// The lowest and the highest temperature that this rank's boundaries set at time 0.
  [[nodiscard]] double coldest() const { return coldest_; }
  [[nodiscard]] double hottest() const { return hottest_; }

 private:
  class Finder;

  const Populations& heat_;
  const Populations& carried_;
  const BoundaryValues& values_;
  std::size_t accounts_;
  double coldest_ = HUGE_VAL;
  double hottest_ = -HUGE_VAL;
  Kokkos::View<HeatLink*> links_;
};

}  // namespace cartwright::detail
