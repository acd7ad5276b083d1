#pragma once

// Properties that depend on the temperature T, as tables of two integrals. Both are scaled by the
// typical properties, so that they are T itself for a plain solid.
//
// - The potential is Kirchhoff's, the integral of the conductivity. Within a solid, the heat flows
//   as it would with the typical conductivity and that temperature.
// - The content is the enthalpy: the integral of the heat capacity, and the latent heat.

#include <cartwright/detail/device_list.hpp>

#include "cubic.hpp"
#include "knots.hpp"

#include <Kokkos_Core.hpp>

namespace cartwright::detail {

/// What a material stores at the beginning of a span, and its slopes at both ends.
struct Store {
  double sensible;
  double latent;
  double molten;  // from 0 to 1
  double storage[2];
  double conduction[2];
};

/// For kernels. Each table has `spans + 1` entries a material.
struct LawTables {
  static constexpr int guides_of_one = 5;  // material

  int spans = 0;
  DeviceList<Cubic> by_temperature = {};       // the potential, for each axis; x gives the cells'
  DeviceList<InverseCubic> by_potential = {};  // the temperature, likewise
  DeviceList<Cubic> by_content = {};           // the potential
  DeviceList<Store> stores = {};
  DeviceList<Guide> guides = {};  // to those curves

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::int64_t first_of(int material) const {
    return std::int64_t{material} * (spans + 1);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Curve<Cubic> potentials(int material, int axis = 0) const {
    return {&by_temperature(first_of(3 * material + axis)), &guides(guides_of_one * material)};
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Curve<InverseCubic> temperatures(int material,
                                                                        int axis = 0) const {
    return {&by_potential(first_of(3 * material + axis)),
            &guides(guides_of_one * material + 1 + axis)};
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Curve<Cubic> potentials_by_content(int material) const {
    return {&by_content(first_of(material)), &guides(guides_of_one * material + 4)};
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double potential(int material, double temperature) const {
    return potentials(material)(temperature);
  }
  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION double temperature(int material,
                                                                         double potential) const {
    return temperatures(material)(potential);
  }

  /// The conductivity along x over the typical one.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double factor(int material, double temperature) const {
    return potentials(material).piece_at(temperature).slope_at(temperature);
  }
};

/// The tables of a problem. All calls are local.
class Laws {
 public:
  Laws(const Substances& substances, int dimension);

  /// Copies them to where kernels can read them.
  [[nodiscard]] LawTables tables() const;

  /// The same of `by_content`, with NaN where a property is not sound and beyond `range`.
  [[nodiscard]] Kokkos::View<Cubic*> guarded_within(Interval range) const;

  [[nodiscard]] double potential(int material, double temperature) const;

  /// Whether its conductivity along `axis` follows the potential.
  [[nodiscard]] bool is_proportional(int material, int axis) const;

  /// The first place in `temperatures` at which one of the material's first `kinds` courses is not
  /// sound, as an error.
  [[nodiscard]] std::optional<InputError> fault_in(int material, Interval temperatures,
                                                   int kinds) const;

  /// How much shorter an explicit step must be within `range` than with the typical properties.
  [[nodiscard]] double haste_within(Interval range) const;

  /// From knot to knot, with the temperatures strictly inside.
  [[nodiscard]] Interval around(Interval temperatures) const;

  /// As far toward `goal` as raises the haste by at most `factor`.
  [[nodiscard]] Interval widened(Interval range, Interval goal, double factor) const;

  /// The temperatures for which an explicit run chooses its step.
  [[nodiscard]] Interval planned_range() const;

 private:
  struct Haste;

  void add_guides(int material);
  void tabulate(int material, std::size_t anchor);
  [[nodiscard]] std::pair<std::size_t, std::size_t> spans_within(Interval range) const;

  Substances substances_;
  int dimension_;
  std::vector<Span> spans_;
  std::vector<Cubic> by_temperature_;
  std::vector<InverseCubic> by_potential_;
  std::vector<Cubic> by_content_;
  std::vector<Store> stores_;
  std::vector<Guide> guides_;
};

}  // namespace cartwright::detail
