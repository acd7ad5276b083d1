#pragma once

#include <cartwright/detail/stage_state.hpp>

#include "walls.hpp"

namespace cartwright::detail {

/// The field whose memory a kernel writes.
inline const AnyField& memory_owner(const Output& output) {
  return output.spare ? *output.spare : output.field;
}

/// Throws an InputError unless the stage can run on `grid`.
void check_stage(const StageState& stage, const Grid& grid);

/// What brings the ghosts of an input up to date.
struct Refresh {
  Walls walls;
  Storage values;

  [[nodiscard]] bool has_messages() const { return !walls.plan->regions.rank_offsets.empty(); }
  [[nodiscard]] Exchange start() const { return start_messages(*walls.plan, values, true); }
};

/// Starts those of the refreshes that have messages. Collective.
std::vector<Exchange> start_all(std::span<const Refresh> refreshes);

/// Which ghosts are up to date: for which buffer, plan and extension.
class FreshGhosts {
 public:
  /// False if they are already.
  bool add(const Walls& walls);
  void spoil(const void* data);

 private:
  std::vector<std::tuple<const void*, const HaloState*, Axes>> fresh_;
};

class Pass;

/// One run of a stage, on the memory and at the time that its fields had when it was bound.
struct KernelCall {
  const Pass* pass;
  std::vector<Source> sources = {};
  std::vector<Target> targets = {};
  std::int64_t ticket = 0;
  StepStart start = {};
  std::vector<Refresh> refreshes = {};
  std::vector<Walls> imposed = {};   // on the outputs
  std::vector<Storage> memory = {};  // of the inputs and then the outputs, if any is a user's

  /// Computes `cells`, whose inputs are ready.
  void update(const Box& cells, const LoopTuning& tuning) const;

  /// Does the refreshes, and computes each owned cell as soon as it can. Collective.
  void run() const;
};

/// A stage, with what is the same in all of its runs.
class Pass {
 public:
  /// `first_input` is the number of its first input in a StrayRead. Collective.
  Pass(const StageState& stage, const Grid& grid, int first_input = 0);

  [[nodiscard]] const StageState& stage() const { return *stage_; }
  [[nodiscard]] const Grid& grid() const { return *grid_; }
  [[nodiscard]] Axes extension() const { return extension_; }

  /// The plan by which an input's ghosts are set, if they are.
  [[nodiscard]] const HaloState* refreshed_by(std::size_t input) const { return plans_[input]; }

  /// On the fields as they are now. The outputs are to get the `clocks`.
  [[nodiscard]] KernelCall bind(std::span<const Clock> clocks, FreshGhosts& fresh) const;

  /// For a pass over memory that this stage has to itself.
  [[nodiscard]] LoopTuning tuning() const;

  /// The cells that need nothing of the refreshes' messages.
  [[nodiscard]] Box core(std::span<const Refresh> refreshes) const;

  /// Whether the ghosts at the ends of a row can be set just before the row is computed.
  [[nodiscard]] bool defers_x_walls(const KernelCall& call, const Refresh& refresh) const;

 private:
  const StageState* stage_;
  const Grid* grid_;
  int first_input_;
  Axes extension_ = 0;
  std::vector<const HaloState*> plans_;
};

/// Runs the kernel on `box`, with copies of those operands whose memory it cannot run on.
void update_foreign(const KernelCall& call, const Box& box, const LoopTuning& tuning);

}  // namespace cartwright::detail
