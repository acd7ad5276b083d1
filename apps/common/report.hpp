#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/io/hdf5.hpp>

#include "common/measurement.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace cartwright::app {

/// Prints for all ranks: the plan and the results to standard output, warnings to standard error.
class Console {
 public:
  Console(bool is_first_rank, bool quiet) : is_first_rank_(is_first_rank), quiet_(quiet) {}

  [[nodiscard]] bool speaks() const { return is_first_rank_ && !quiet_; }
  void line(const std::string& topic, const std::string& text) const;
  void warn(const std::string& text) const;

  /// The cells, the ranks, their placement and the memory. Collective.
  void describe(const Grid& grid, double bytes_per_rank) const;

 private:
  bool is_first_rank_;
  bool quiet_;
};

struct Summary {
  Moment moment;
  bool converged = false;
  std::int64_t iterations = 0;
  std::optional<double> residual;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double output_seconds = 0;
  Measurements measurements;

  /// Million cell updates a second; an iteration counts as a step.
  [[nodiscard]] double mlups(const Grid& grid) const;
  [[nodiscard]] std::string json(const Grid& grid) const;
};

}  // namespace cartwright::app
