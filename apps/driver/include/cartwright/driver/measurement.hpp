#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cartwright::driver {

/// One number that a run reports, in the summary and in a column of the history.
struct Measurement {
  std::string group;     ///< "probes" in `probes.NAME.temperature`; empty for the whole domain
  std::string name;      ///< NAME there; empty for the whole domain
  std::string quantity;  ///< "temperature" there
  double value;
  std::string unit = {};         ///< printed after the value
  std::optional<int> axis = {};  ///< of a vector, whose components follow each other

  /// The heading of its column.
  [[nodiscard]] std::string label() const;
};

/// All that a run reports at one step.
using Measurements = std::vector<Measurement>;

}  // namespace cartwright::driver
