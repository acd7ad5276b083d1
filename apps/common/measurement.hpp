#pragma once

#include <string>
#include <vector>

namespace cartwright::app {

/// One number that a run reports: `probes.NAME.temperature` in the summary and the history.
struct Measurement {
  std::string group;
  std::string name;
  std::string quantity;
  double value;
  std::string unit = {};

  [[nodiscard]] std::string label() const { return group + '.' + name + '.' + quantity; }
};

using Measurements = std::vector<Measurement>;

}  // namespace cartwright::app
