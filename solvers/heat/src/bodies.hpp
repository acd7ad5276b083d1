#pragma once

#include "state.hpp"

namespace cartwright::detail {

/// The connected pieces of solid whose temperature no surface ties to a level. In a steady state,
/// what enters each must balance, and each keeps its heat. Collective.
class FloatingBodies {
 public:
  explicit FloatingBodies(const HeatState& state);

  [[nodiscard]] int count() const { return static_cast<int>(firsts_.size()); }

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
  [[nodiscard]] std::vector<double> sums_of(const Vector* field, Weight weight) const;

  const HeatState& state_;
  std::vector<std::int64_t> firsts_;   // each body's first cell, in order
  std::optional<Field<int>> numbers_;  // each cell's body or -1; without voids there is one at most
  std::array<std::vector<double>, 2> weights_;
};

}  // namespace cartwright::detail
