#pragma once

#include "enclosure.hpp"

namespace cartwright::detail {

/// A switch lies between two numbers that differ by rounding.
using Switches = std::vector<Interval>;

/// The first `most` values of `variable` at which the formula jumps or has a kink, whatever the
/// other variables of `cover` are.
Switches switches_across(Enclosure& formula, const Cover& cover, int variable, std::size_t most,
                         Kinks kinks = Kinks::all);

/// The first `most` shares of the straight way at which it does.
Switches switches_along(Enclosure& formula, const Place& from, const Place& to, std::size_t most);

}  // namespace cartwright::detail
