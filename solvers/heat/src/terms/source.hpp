#pragma once

#include "boundary.hpp"
#include "source_term.hpp"

#include <deque>

namespace cartwright::detail {

/// The heat that all of a problem's sources generate in each cell, W/m^3: their mean over the cell
/// and over a span of time. Collective.
class HeatSource {
 public:
  HeatSource(const HeatProblem& problem, const Medium& medium);

  /// How many fields it takes at most.
  static int fields_for(const HeatProblem& problem);

  [[nodiscard]] const std::vector<Heating>& heatings() const { return heatings_; }
  [[nodiscard]] const Field<double>& field() const { return field_; }
  void set_span(Interval span);

  /// Empty if the wall takes nothing of the sources directly.
  [[nodiscard]] DeviceList<double> drops_at(Face face) const;
  [[nodiscard]] bool reaches_a_wall() const { return !drops_.empty(); }

  // Explicit steps take the means from a formula, or else from a field and a factor.

  [[nodiscard]] const GridExpression* direct() const;
  [[nodiscard]] const Field<double>& pattern() const { return pattern_ ? *pattern_ : field_; }
  [[nodiscard]] double factor(std::int64_t step) const {
    return pattern_ ? factors_[step % GridExpression::max_steps] : 1;
  }

  /// How many explicit steps can be set at once.
  [[nodiscard]] std::int64_t steps_at_once() const;
  void set_explicit_steps(std::int64_t first_step, std::span<const Interval> spans);

  /// The cells of an owned row of `pattern` beyond which it is 0; all, if it changes.
  [[nodiscard]] std::pair<int, int> support(int y, int z) const;

  /// The part of the cells that lies within those, on the rank that has most.
  [[nodiscard]] double supported_share() const { return supported_share_; }

  /// Of the last span.
  void check_values() const;
  [[nodiscard]] const HeatFlow& power() const;
  [[nodiscard]] std::vector<double> powers_by_material() const;
  [[nodiscard]] Influence influence() const;

 private:
  void write_terms(Interval span);
  void find_supports();
  [[nodiscard]] std::vector<double> powers_of_terms() const;

  const Medium& medium_;
  std::vector<Heating> heatings_;
  Field<double> field_;
  bool changes_;
  Spills::Drops drops_;
  std::deque<SourceTerm> terms_;  // if they change in time, or are quicker to make than to read
  std::optional<Field<double>> one_term_;

  // A lone source that changes only in time is a pattern for 1 W/m^3 and a factor.
  std::optional<Field<double>> pattern_;
  std::array<double, GridExpression::max_steps> factors_{};

  std::vector<double> fixed_powers_;  // by material: of the pattern, or if nothing changes
  std::optional<Interval> span_;      // that of `field`, if the formulas have it for step 0
  std::int64_t last_step_ = 0;        // that they were given
  std::vector<std::pair<int, int>> supports_;  // by row
  double supported_share_ = 1;
  mutable std::optional<HeatFlow> power_;
};

}  // namespace cartwright::detail
