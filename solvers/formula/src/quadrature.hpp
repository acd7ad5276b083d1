#pragma once

#include "enclosure.hpp"

namespace cartwright::detail {

/// The mean of a formula over a cover. It cuts the cover where the formula switches along one
/// variable, halves the parts that may hide a peak or a curved switch, and integrates the rest by
/// Gauss's rules: across a slanted switch, on lines that are cut in turn.
///
/// `background` is a mean magnitude against which the error may be judged, beside the cover's own.
double mean_over(Enclosure& formula, const Cover& cover, double background = 0);

/// A lower bound of the mean of the formula's magnitude, from a short search for where it is large.
double least_mean_magnitude(Enclosure& formula, const Cover& cover);

}  // namespace cartwright::detail
