#pragma once

// A stage without the types of its kernel and its fields, and the calls that run such stages.

#include <cartwright/detail/kernel.hpp>

#include <limits>
#include <optional>
#include <vector>

namespace cartwright::detail {

/// The step that a stage runs in.
struct StepStart {
  std::int64_t step = 0;
  double time = 0;  // of a Runge-Kutta substep, if it is in one
  double dt = std::numeric_limits<double>::quiet_NaN();
};

/// The memory that one run of a stage works on.
struct KernelOperands {
  std::span<const Source> sources;
  std::span<const Target> targets;
  std::int64_t ticket;  // what `begin` gave
  StepStart start;
};

struct Output {
  AnyField field;
  /// If set, the kernel writes to this field's memory, and then the two trade theirs.
  std::optional<AnyField> spare = {};
};

struct StageState {
  std::vector<Output> outputs;
  std::vector<AnyInput> inputs;
  std::function<void(const KernelOperands&, const Box&, const LoopTuning&)> update;
  /// If set, it is called before each run, with the time of the first input.
  std::function<std::int64_t(double time)> begin = {};
  std::size_t fingerprint = no_fingerprint;
  std::optional<Color> color = {};
  std::optional<double> fraction = {};  // of the step, to which the results belong
  std::optional<double> moment = {};    // the same for the state that a substep starts from
  /// For each input, or none: the part of its cells that is read. The same on all ranks.
  std::vector<double> read_shares = {};
  bool can_stray = false;
  bool is_sparse = false;     // it touches a list of cells of its first input, with any strides
  bool holds_trades = false;  // the next stage still reads the old values
};

/// Throws unless the outputs have as many components as a kernel returns.
void check_components(std::span<const Output> outputs, int returned,
                      const char* giver = "the kernel");

/// Throws unless a reduction of the field needs no kernel.
void check_one_component(const AnyField& field);

/// Exchanges the inputs, and updates the cells that need nothing of that meanwhile. Collective, if
/// there is an input.
void run_once(const StageState& stage);

/// Collective.
void run_steps(std::vector<StageState> stages, std::int64_t steps, double dt);

/// The second buffer that a field keeps for stages that replace it. It gets memory when needed.
const AnyField& spare_of(const AnyField& field);

/// Runs one stage that replaces its first input, through that buffer. Collective.
void run_replacing(StageState stage, std::int64_t steps, double dt);

/// What that adds to the memory of a plain field of doubles, on the fullest rank. Local.
double bytes_to_replace(const Grid& grid);

}  // namespace cartwright::detail
