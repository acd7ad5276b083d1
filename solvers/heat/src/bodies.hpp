#pragma once

#include "state.hpp"

namespace cartwright::detail {

/// The connected pieces of solid whose temperature no surface ties to a level. In a steady state,
/// what enters each must balance, and each keeps its heat. Collective.
class FloatingBodies {
 public:
  explicit FloatingBodies(const HeatState& state);

  [[nodiscard]] int count() const { return static_cast<int>(firsts_.size()); }

  /// Whether voids part all surfaces of different temperatures, and nothing else moves heat. Then
  /// no heat flows in the steady state. Local.
  [[nodiscard]] bool is_parted() const { return !parted_at_.empty(); }

  /// In that case, gives the other solids the temperatures of their surfaces.
  void set_parted(const Vector& temperature) const;

  /// For messages. Local.
  [[nodiscard]] std::string describe(int body) const;

  /// What a cell counts with in a mean.
  enum class Weight { volume, capacity };

  /// Of each body: the integral of a field with that weight, and the mean.
  [[nodiscard]] std::vector<double> sums(const Vector& field, Weight weight) const;
  [[nodiscard]] std::vector<double> means(const Vector& field, Weight weight) const;

  /// Adds `factor` times each body's amount to its cells.
  void add(const Vector& to, double factor, const std::vector<double>& amounts) const;

  /// The largest magnitude in the solids of a - b, less each body's offset.
  [[nodiscard]] double distance(const Vector& a, const Vector& b,
                                const std::vector<double>& offsets) const;

 private:
  void find_among_voids();
  void gather_firsts(const std::vector<std::int64_t>& own);
  void number_cells(std::vector<int> pieces, const std::vector<double>& labels);
  [[nodiscard]] std::vector<double> sums_of(const Vector* field, Weight weight) const;

  const HeatState& state_;
  std::vector<std::int64_t> firsts_;   // each body's first cell, in order
  std::optional<Field<int>> numbers_;  // each cell's body, if 0 or more; without voids, one at most
  DeviceList<Cell> cells_;             // this rank's that lie in a body
  std::vector<int> bodies_of_cells_;
  std::vector<double> parted_at_;  // the temperatures that voids part
  std::array<std::vector<double>, 2> weights_;
};

}  // namespace cartwright::detail
