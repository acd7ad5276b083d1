#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cartwright::app {

/// One number that a run reports: `probes.NAME.temperature` in the summary and the history. One of
/// the whole domain has no group.
struct Measurement {
  std::string group;
  std::string name;
  std::string quantity;
  double value;
  std::string unit = {};
  std::optional<int> axis = {};  ///< of a vector, whose components follow each other

  [[nodiscard]] std::string label() const;
};

using Measurements = std::vector<Measurement>;

/// Throws an InputError that points at the likely cause unless all values are finite.
void check_finite(const Measurements& measurements, double time);

}  // namespace cartwright::app
