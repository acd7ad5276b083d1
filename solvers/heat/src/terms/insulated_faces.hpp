#pragma once

#include "boundary.hpp"

namespace cartwright::detail {

/// The faces between whole cells and voids, if all voids are insulated. No heat crosses them, so
/// each has its cell's temperature, and takes no memory. Local.
class InsulatedFaces {
 public:
  explicit InsulatedFaces(const Medium& medium);

  /// Those of a void on all ranks, by the axis that they lie across. Collective.
  [[nodiscard]] Point count(int material, const Communicator& comm) const;

  void widen(const Extremes& extremes, const Field<double>& at) const;

  /// Those of a void's that have this temperature.
  [[nodiscard]] std::vector<std::pair<Cell, Face>> with(int material, double temperature,
                                                        const Field<double>& at) const;

 private:
  DeviceList<Cell> cells_;
  Centers centers_;
  int dimension_;
};

}  // namespace cartwright::detail
