#pragma once

// Anderson's acceleration of a creeping flow. The steps between two marks map the densities and
// momenta at one to those at the next. At each mark the flow jumps to that mixture of its last few
// states whose change over such a stretch would be least. The steady state is that of plain steps.

#include <cartwright/detail/device_list.hpp>
#include <cartwright/io/checkpoint.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace cartwright::detail {

struct FlowState;

/// All calls are collective.
class Extrapolation {
 public:
  /// Longer than most stresses last, and long enough that a mark costs little.
  static constexpr std::int64_t shortest_stretch = 50;

  /// Pairs of earlier stretches. A fourth saves a tenth of the steps, for 24 more bytes a cell.
  static constexpr int depth = 3;

  /// `viscous_steps` bounds the time constants of the viscous modes.
  Extrapolation(const FlowState& state, double viscous_steps);

  static double bytes_per_cell(int dimension, bool in_float);

  /// Marks lie at its multiples. Local.
  [[nodiscard]] std::int64_t stretch() const { return stretch_; }

  /// One step before a mark. The momentum at a mark is the mean over these two steps, since the
  /// mode that alternates between them would pass for a very slow one, and grow with each jump.
  /// Local.
  void look_before_mark(const FlowState& state) const;

  /// At a mark, before the next step. False once the flow is too fast to be creeping, or jumps no
  /// longer help.
  bool jump(FlowState& state);

  /// Root mean squares of the velocity, in lattice units.
  struct Progress {
    double speed;
    double noise;        // that rounding makes
    double to_go;        // to the steady state; 0 if that noise hides all change
    double by_rounding;  // at which rounding may hold the flow
  };

  /// Whether a mark has been passed. Local.
  [[nodiscard]] bool has_begun() const { return memory_.marks > 0; }

  /// At a later mark.
  Progress progress(const FlowState& state);

  /// Adds what a restart needs.
  void store(const FlowState& state, CheckpointValues& values,
             std::vector<FieldSource>& fields) const;

  /// Whether a checkpoint has that.
  static bool is_in(const CheckpointValues& values);
  [[nodiscard]] std::vector<FieldSink> sinks(const FlowState& state) const;
  void restore(const CheckpointValues& values);

  /// Sums over the fluid, of the change since the last mark and of the present state.
  struct Sums {
    std::array<std::array<double, depth + 1>, depth> normal;  // equations, with their right sides
    double density_change;                                    // squares
    double momentum_change;
    double speed_squared;
    double density_squared;
    double speed;
  };

  /// The lists of CellHistory.
  struct Memory {
    std::int64_t marks = 0;  // that were passed
    DeviceList<std::byte> at_mark;
    DeviceList<std::uint16_t> before_mark;
    DeviceList<std::uint16_t> changes;
    DeviceList<float> states;
  };

 private:
  const Sums& measure(const FlowState& state);

  double viscous_steps_;
  std::int64_t stretch_;
  Memory memory_;
  std::int64_t best_mark_ = 0;
  double least_change_ = 0;  // at that one
  Sums sums_{};
  std::int64_t measured_at_ = -1;
};

}  // namespace cartwright::detail
