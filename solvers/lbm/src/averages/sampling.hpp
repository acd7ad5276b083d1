#pragma once

#include <cartwright/solvers/lattice_units.hpp>

#include <cmath>

namespace cartwright::detail {

/// Averages take the multiples of this count.
inline constexpr std::int64_t steps_between_samples = 10;

/// The first of them that reaches `time`, even if that was rounded for print.
inline std::int64_t first_sample(double time, const LatticeUnits& units) {
  const double samples = std::ceil(time / (steps_between_samples * units.time_step) - 1e-2);
  return steps_between_samples * static_cast<std::int64_t>(std::min(samples, 1e17));
}

}  // namespace cartwright::detail
