#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/stop_signals.hpp>
#include <cartwright/driver/settings.hpp>
#include <cartwright/images/image.hpp>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cartwright::driver {

struct Program;

/// The command line.
struct Options {
  std::filesystem::path case_file;
  std::filesystem::path output;
  std::vector<std::string> overrides;
  std::optional<double> max_minutes;
  bool overwrite = false;
  bool restart = false;
  bool check = false;
  bool quiet = false;
  /// The case itself, in place of what `case_file` holds. That still names it, and its folder.
  std::optional<std::string> case_text = {};
};

/// A clock that starts when it is made.
class Stopwatch {
 public:
  /// Since then.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// When to write checkpoints.
struct CheckpointSettings {
  std::optional<std::int64_t> every_steps;
  std::optional<double> every_minutes;
};

/// One start of a program: its case, and what the driver has read from that. The program may change
/// the latter before the run begins, such as the stencil.
struct Job {
  const Program& program;
  const Communicator& world;
  const Options& options;
  const CaseNode& root;        ///< the case, whose keys have been checked
  const StopSignals* signals;  ///< null for a check
  Stopwatch since_start;

  GridSpec grid = {.cells = {}, .stencil = D1Q3};  ///< with the nearest neighbors as its stencil
  Until stop = {};  ///< with `steady` only if the program declares that key
  std::vector<Probe> probes = {};
  std::vector<Line> lines = {};
  OutputSettings output = {};
  CheckpointSettings checkpoints = {};
  mutable std::map<std::filesystem::path, Image> images = {};  ///< those that are open

  /// The number of the grid's axes.
  [[nodiscard]] int dimension() const { return static_cast<int>(grid.cells.size()); }

  /// The value of takes::file. A relative name starts from the folder of the case file.
  [[nodiscard]] std::filesystem::path path_of(const CaseNode& file) const;

  /// A setting or a message of the solver, with keys in place of its names: see Program::settings.
  [[nodiscard]] std::string in_keys(std::string text) const;
};

}  // namespace cartwright::driver
