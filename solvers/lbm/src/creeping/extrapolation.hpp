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
  /// Longer than most stresses last, and even, so that the mode that alternates does not show.
  static constexpr std::int64_t steps_between_marks = 50;

  /// Pairs of earlier stretches. More hardly help.
  static constexpr int depth = 3;

  /// `viscous_steps` bounds the time constants of the viscous modes.
  Extrapolation(const FlowState& state, double viscous_steps);

  static double bytes_per_cell(int dimension, bool in_float);

  /// At a mark, before the next step. False once the flow is too fast to be creeping.
  bool jump(FlowState& state);

  /// Root mean squares of the velocity, in lattice units.
  struct Progress {
    double speed;
    double noise;        // that rounding makes
    double to_go;        // to the steady state; 0 if that noise hides all change
    double by_rounding;  // at which rounding may hold the flow
  };

  /// Whether a mark has been passed. Local.
  [[nodiscard]] bool has_begun() const { return marks_ > 0; }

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

 private:
  const Sums& measure(const FlowState& state);

  double viscous_steps_;
  std::int64_t marks_ = 0;  // that were passed
  DeviceList<std::byte> at_mark_;
  DeviceList<std::uint16_t> history_;
  Sums sums_{};
  std::int64_t measured_at_ = -1;
};

}  // namespace cartwright::detail
