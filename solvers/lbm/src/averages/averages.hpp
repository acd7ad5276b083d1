#pragma once

#include "load_record.hpp"
#include "sampling.hpp"

namespace cartwright::detail {

struct FlowState;

/// The sums behind the means over time. Collective.
class Averages {
 public:
  explicit Averages(const FlowState& state);

  static FieldSpec spec(const Grid& grid) {
    return {.components = 2 * grid.dimension() + 1, .ghost_depth = 0};
  }

  /// Takes a sample if one is due and not yet taken.
  void observe(FlowState& state);

  [[nodiscard]] bool has_begun() const { return count_ > 0; }

  /// Local.
  [[nodiscard]] std::vector<MeanLoad> loads(const FlowState& state) const;
  [[nodiscard]] DerivedField<double> velocity(const FlowState& state) const;
  [[nodiscard]] DerivedField<double> pressure(const FlowState& state) const;
  [[nodiscard]] DerivedField<double> rms_velocity(const FlowState& state) const;

  /// A checkpoint holds it once the averages have begun.
  [[nodiscard]] const Field<double>& sums() const { return sums_; }
  void store(CheckpointValues& values) const;

  /// Whether a checkpoint at `step` has these averages. Throws an InputError if it has not, though
  /// they should have begun before it.
  [[nodiscard]] bool go_on_from(const CheckpointValues& values, std::int64_t step,
                                const LatticeUnits& units) const;
  void restore(const CheckpointValues& values);

 private:
  std::int64_t first_step_;
  std::int64_t count_ = 0;
  double drifts_ = 0;
  Field<double> sums_;
  std::vector<LoadRecord> loads_;
};

}  // namespace cartwright::detail
