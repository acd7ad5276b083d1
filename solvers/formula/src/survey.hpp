#pragma once

#include "enclosure.hpp"

namespace cartwright::detail {

/// How a formula behaves within a cover, as far as a rule of integration must know.
struct FormulaSurvey {
  /// By variable: how far the formula is from a polynomial of low degree. See `roughness_of`.
  Place roughness{};

  /// By variable: how much it moves the switches that depend on several. The largest is 1, or all
  /// are 0 if there is no such switch.
  Place slant{};

  /// Whether those switches lie on nearly flat and parallel surfaces, so that lines along the
  /// variable with the most slant miss nothing.
  bool is_flat = true;
};

/// The variables that have a switch which depends on them alone, in the last cover.
unsigned aligned_switches(Enclosure& formula, Kinks kinks = Kinks::all);

/// `cover` is the last one.
FormulaSurvey survey_of(Enclosure& formula, const Cover& cover);

}  // namespace cartwright::detail
