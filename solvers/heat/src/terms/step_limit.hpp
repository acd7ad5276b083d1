#pragma once

#include "medium.hpp"

namespace cartwright::detail {

/// The longest explicit step that is sure to be stable for a field of MixedConduction's
/// coefficients. By Gershgorin's theorem it is the least over the cells of their capacity over the
/// sum of their conductances, whatever the walls' conditions. Collective.
class StepLimit {
 public:
  /// `axes` is 1 along those that count.
  StepLimit(const Field<double>& coefficients, const std::map<Face, WallLinks>& walls, Point axes);

  [[nodiscard]] double value() const;

  /// A cell with a small corner of a good conductor stores little and conducts much. It takes over
  /// some capacity from the neighbors that it is tied to, and whose temperature it shares.
  void raise_toward(double step) const;

 private:
  Field<double> coefficients_;
  Field<double> conductances_;
};

}  // namespace cartwright::detail
