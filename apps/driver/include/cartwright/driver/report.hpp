#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/io/hdf5.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cartwright::driver {

/// One number that a run reports, in the summary and in a column of the history.
struct Measurement {
  std::string group;     ///< "probes" in `probes.NAME.temperature`, or several words with dots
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

/// To standard error, from the calling rank.
void print_warning(const std::string& text);

/// Prints for all ranks: the plan and the results to standard output, warnings to standard error.
/// A terminal or a pipe that has gone does not stop the run. The plan and the warnings also go into
/// report.html.
class Console {
 public:
  /// Only the first rank prints, and if `quiet`, only warnings.
  Console(bool is_first_rank, bool quiet) : is_first_rank_(is_first_rank), quiet_(quiet) {}

  /// Whether `line` prints anything on this rank.
  [[nodiscard]] bool speaks() const { return is_first_rank_ && !quiet_; }

  /// A line of the plan or the results, with a `topic` of a word or two in front.
  void line(const std::string& topic, const std::string& text) const;

  /// A warning.
  void warn(const std::string& text) const;

 private:
  bool is_first_rank_;
  bool quiet_;
};

/// How a run went. It becomes summary.json.
struct Summary {
  Moment moment;
  std::int64_t first_step = 0;            ///< of this job
  std::optional<std::string> stopped_by;  ///< before the end
  bool converged = false;
  bool has_stalled = false;        ///< short of the steady state, where more steps would not help
  bool counts_iterations = false;  ///< and not steps
  std::int64_t iterations = 0;
  std::optional<double> residual;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double output_seconds = 0;
  Measurements measurements;
  Measurements set_up;                        ///< numbers that never change, as `group.quantity`
  std::vector<std::string> groups{"probes"};  ///< the summary has them even when empty

  /// That this job took; in a steady solve an iteration counts as a step.
  [[nodiscard]] std::int64_t steps() const {
    return counts_iterations ? iterations : moment.step - first_step;
  }

  /// Of the setup, the solve and the output.
  [[nodiscard]] double total_seconds() const {
    return setup_seconds + solve_seconds + output_seconds;
  }

  /// Million cell updates a second.
  [[nodiscard]] double mlups(const Grid& grid) const;

  /// Throws an Error if a measurement would take the place of another entry.
  void check_labels(const Grid& grid) const;

  /// The text of summary.json.
  [[nodiscard]] std::string json(const Grid& grid) const;
};

}  // namespace cartwright::driver
