#pragma once

// What the axes of pictures and of plots share.

#include <string>
#include <vector>

namespace cartwright::detail {

struct Tick {
  double value;
  std::string label;
};

/// The multiples of a round number from `low` to `high`, which are finite. They part that span into
/// no more than `most_gaps`. There is always one.
std::vector<Tick> round_ticks(double low, double high, int most_gaps);

struct LengthUnit {
  double meters;
  const char* name;
};

/// The unit in which `length` is a handy number.
LengthUnit unit_for_length(double length);

}  // namespace cartwright::detail
