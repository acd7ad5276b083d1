#pragma once

#include "spills.hpp"
#include "walls.hpp"

namespace cartwright::detail {

/// The heat that a formula generates in each cell, W/m^3: its mean over the cell and over a span of
/// time. Collective.
class HeatSource {
 public:
  HeatSource(const Expression& formula, const Grid& grid, const Medium& medium);

  [[nodiscard]] const Spills& spills() const { return spills_; }
  [[nodiscard]] const Field<double>& field() const { return field_; }
  void set_span(Interval span);

  /// The formula, if explicit steps take its means from it and not from `field`.
  [[nodiscard]] const GridExpression* direct() const {
    return means_ && spills_.are_none() ? &*means_ : nullptr;
  }

  /// How many explicit steps can be set at once.
  [[nodiscard]] std::int64_t steps_at_once() const;
  void set_explicit_steps(std::int64_t first_step, std::span<const Interval> spans);

  /// The cells of an owned row of `field` beyond which it is 0; all, unless it is constant in time.
  [[nodiscard]] std::pair<int, int> support(int y, int z) const;

  /// The part of the cells that lies within those, on the rank that has most.
  [[nodiscard]] double supported_share() const { return supported_share_; }

  /// Of the last span.
  void check_values() const;
  [[nodiscard]] const HeatFlow& power() const;
  [[nodiscard]] Influence influence() const;

 private:
  void find_supports();

  Field<double> field_;
  Spills spills_;
  bool changes_;
  std::optional<GridExpression>
      means_;                     // if they change in time, or are quicker to make than to read
  std::optional<Interval> span_;  // that of `field`, if the formula has it for step 0
  std::int64_t last_step_ = 0;    // that the formula was given
  std::vector<std::pair<int, int>> supports_;  // by row
  double supported_share_ = 1;
  mutable std::optional<HeatFlow> power_;
};

}  // namespace cartwright::detail
