#pragma once

#include "state.hpp"

namespace cartwright::detail {

/// Steps of forward Euler for an Enthalpy. Each adds what flows to the content, and then looks up
/// the potential. Collective.
class ContentSteps {
 public:
  ContentSteps(const HeatState& state, const Enthalpy& enthalpy);

  /// With the surfaces and the source as they are set from step 0 on. The potential is that of
  /// `by_content`, which stands in for the table of that name. Tells whether it stayed finite.
  [[nodiscard]] bool take(std::int64_t count, double size,
                          const Kokkos::View<Cubic*>& by_content) const;

  /// Of the content, with the walls of `step`.
  void write_potential(const CellLaws& cells, std::int64_t step) const;

  /// Of the content.
  void write_temperature(const Vector& out) const;

 private:
  const HeatState& state_;
  const Enthalpy& enthalpy_;
  std::optional<Field<int>> sites_;
  std::optional<RowPieces> pieces_;  // on a CPU
};

}  // namespace cartwright::detail
