#pragma once

#include "cell_laws.hpp"

namespace cartwright::detail {

/// The state of solids that melt, or whose properties depend on the temperature. It is each cell's
/// content, which steps change by exactly the heat that flows. Collective.
class Enthalpy {
 public:
  explicit Enthalpy(const Medium& medium);

  static double bytes_per_rank(const Grid& grid, int materials);

  [[nodiscard]] const Laws& laws() const { return laws_; }
  [[nodiscard]] const CellLaws& cells() const { return cells_; }
  [[nodiscard]] const Conduction& conduction() const { return conduction_; }
  [[nodiscard]] const Field<double>& content() const { return content_; }

  /// Whoever needs it writes it first.
  [[nodiscard]] const Field<double>& potential() const { return potential_; }

  /// Of the temperature `at`.
  void write_content(const Field<double>& out, const Field<double>& at) const;

  /// Of the content a + factor * b.
  void write_temperature(const Field<double>& out, const Field<double>& a, double factor,
                         const Field<double>& b) const;

  /// The same for `Uptake::whole`.
  void write_uptake(const Field<double>& out, const Field<double>& a, const Field<double>& b) const;

  /// Adds what the cells conduct to each other at the temperature `at`, W/m^3.
  void add_inflow(const Field<double>& to, const Field<double>& at) const;

 private:
  void blend(const Medium& medium);

  Laws laws_;
  Field<double> content_;
  Field<double> potential_;
  std::optional<Field<int>> blends_;
  std::optional<Field<std::uint32_t>> makeups_;
  CellLaws cells_;
  Conduction conduction_;
};

}  // namespace cartwright::detail
