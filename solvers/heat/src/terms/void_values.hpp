#pragma once

#include "exchange.hpp"
#include "materials/patches.hpp"

#include <span>

namespace cartwright::detail {

/// The values of one void's formulas on a rank's patches. Those that are the same everywhere are
/// worked out once, and for many steps at a time. Local.
class VoidValues {
 public:
  /// `places` are those of its patches.
  VoidValues(const ThermalWall& condition, std::vector<Bounds> places, const Geometry& geometry,
             double zero);

  [[nodiscard]] const SurfaceFormulas& formulas() const { return formulas_; }
  [[nodiscard]] bool depends_on_place() const { return depends_on_place_; }

  /// How many steps have values of their own: a power of two.
  [[nodiscard]] int slots() const;

  /// One for each patch, or else for each slot.
  [[nodiscard]] const std::vector<SurfaceValues>& values() const { return values_; }

  /// Throws an InputError for a value that cannot be.
  void set_spans(std::int64_t first_step, std::span<const Interval> spans);

 private:
  /// For the places from `first` up to `end`.
  void average(int value, std::size_t first, std::size_t end, const Scope& whole, Interval range);
  void check(const SurfaceValues& values, const Scope& scope) const;

  SurfaceFormulas formulas_;
  bool depends_on_place_;
  std::vector<Bounds> places_;
  Geometry geometry_;
  double zero_;
  std::array<std::vector<double>, surface_values> means_;  // by place
  std::vector<SurfaceValues> values_;
};

}  // namespace cartwright::detail
