#pragma once

#include <cartwright/driver/simulation.hpp>

namespace cartwright::driver {

/// Whether `text` begins as the file of the line with this name does. A copy of that under another
/// name is the user's.
bool begins_a_line_file(std::string_view text, const std::string& name);

/// What probes along a line give.
struct LineValues {
  /// Collective.
  LineValues(const Simulation& simulation, Line probed, int axes);

  /// Of a point from the first, in meters.
  [[nodiscard]] double distance(std::size_t point) const;

  /// A row for each point, with empty cells where there is no value.
  [[nodiscard]] std::string csv() const;

  Line line;
  int dimension;
  Measurements quantities;                  // whose values do not count
  std::vector<std::vector<double>> values;  // by point and quantity
};

}  // namespace cartwright::driver
