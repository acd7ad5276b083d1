#pragma once

#include <array>
#include <span>

namespace cartwright {

/// A point of a rule for the mean over the interval from 0 to 1.
struct GaussPoint {
  double at;      ///< from 0 to 1
  double weight;  ///< those of a rule add up to 1
};

inline constexpr int most_gauss_points = 5;  ///< of `gauss_rule`

/// Gauss and Legendre's rule with 1 to 5 points.
inline std::span<const GaussPoint> gauss_rule(int points) {
  static constexpr auto all = std::to_array<GaussPoint>({
      {0.5, 1},
      {0.21132486540518712, 0.5},
      {0.78867513459481288, 0.5},
      {0.11270166537925831, 5.0 / 18},
      {0.5, 8.0 / 18},
      {0.88729833462074169, 5.0 / 18},
      {0.069431844202973712, 0.17392742256872693},
      {0.33000947820757187, 0.32607257743127307},
      {0.66999052179242813, 0.32607257743127307},
      {0.93056815579702629, 0.17392742256872693},
      {0.046910077030668004, 0.11846344252809454},
      {0.23076534494715845, 0.23931433524968323},
      {0.5, 0.28444444444444444},
      {0.76923465505284155, 0.23931433524968323},
      {0.95308992296933200, 0.11846344252809454},
  });
  return std::span(all).subspan(points * (points - 1) / 2, points);
}

}  // namespace cartwright
