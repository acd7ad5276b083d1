#pragma once

#include <cartwright/detail/device_list.hpp>

#include "spills.hpp"

namespace cartwright::detail {

/// One Heating on the grid. Collective.
class SourceTerm {
 public:
  SourceTerm(const Heating& heating, const Medium& medium, Spills::Drops& drops);

  /// Sets `field` to the heat that each cell gains during `span`, W/m^3.
  void write(const Field<double>& field, Interval span);

  /// Whether that is just the formula's mean, in all cells with a solid.
  [[nodiscard]] bool is_plain() const { return is_plain_; }

  [[nodiscard]] GridExpression& means() { return means_; }
  [[nodiscard]] const GridExpression& means() const { return means_; }

  /// W in each material during the span that was written last.
  [[nodiscard]] std::vector<double> powers() const;

  /// Sets the cells of `field`, which has the formula's means, to those of their parts that it
  /// heats.
  void confine(const Field<double>& field) const;

 private:
  const Medium& medium_;
  std::optional<int> material_;
  GridExpression means_;
  Spills spills_;
  bool is_plain_ = false;
  Interval span_;

  // The shares of the cut cells' means: that lie in each material, and that count at all.
  std::vector<Kokkos::View<CellValue<double>*>> in_materials_;
  DeviceList<CellValue<double>> kept_;
  DeviceList<double> saved_;
};

}  // namespace cartwright::detail
