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

  /// Of the last span.
  void check_values() const;
  [[nodiscard]] const HeatFlow& power() const;
  [[nodiscard]] Influence influence() const;

 private:
  Field<double> field_;
  Spills spills_;
  std::optional<GridExpression> changing_;  // the formula, if it depends on time
  std::optional<Interval> span_;
  mutable std::optional<HeatFlow> power_;
};

}  // namespace cartwright::detail
