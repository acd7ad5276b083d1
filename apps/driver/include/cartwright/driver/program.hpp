#pragma once

#include <cartwright/driver/job.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace cartwright::driver {

/// What the driver must know of a program before it reads a case.
struct Program {
  std::string name;
  std::string description;    ///< for `--help`
  std::string examples = {};  ///< of command lines, for `--help`

  /// Its own keys. The driver adds `domain`, `time`, `probes`, `output`, `checkpoint` and
  /// `parallel`, and those of `parameters`, `tables` and `lines` that are not among them.
  std::vector<Key> keys = {};

  /// Its own keys under `time`, beside `end` and `steps`. Declare `steady` here if it can tell.
  std::vector<Key> time_keys = {};

  /// Its own keys under `output`.
  std::vector<Key> output_keys = {};

  std::vector<std::string> fields = {};    ///< what snapshots can hold
  std::vector<std::string> pictures = {};  ///< what pictures can show; by default the fields

  /// In place of `fields`, for a program whose cases name them. The keys are not yet checked.
  std::function<std::vector<std::string>(const CaseNode& root)> fields_of = {};

  /// The case's keys by the solver's names for them, so that its errors point into the case and
  /// speak of keys. A plain word, such as "step", stands for an InputError::setting. C++, such as
  /// "Until::end" or just "Until::", is also replaced wherever a message has it.
  std::map<std::string, std::string> settings = {};

  /// Values with which the runs of older checkpoints went where their case had none, by key.
  std::map<std::string, std::string> former_defaults = {};

  /// Sets up the solver and runs it, on all ranks: see run_fields and Run.
  std::function<void(Job&)> run;
};

/// Reads the case and calls `program.run`, for a caller that has started MPI and Kokkos. The run
/// stops at `signals`, which are null for a check. An Error has its place in the case. Collective.
void run_case(const Program& program, const Communicator& world, const Options& options,
              const StopSignals* signals, const Stopwatch& since_start = {});

/// All of a program's `main`: starts MPI and Kokkos, reads the command line and the case, calls
/// `program.run`, and prints an error once. Returns the exit status: 0 when done, 2 for bad input
/// and 1 for any other failure.
int run_program(int argc, char** argv, const Program& program);

}  // namespace cartwright::driver
