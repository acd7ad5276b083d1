#pragma once

// What Laws make of the cells and of the links between them, for kernels.

#include <cartwright/detail/device_list.hpp>

#include "laws/laws.hpp"
#include "medium.hpp"

namespace cartwright::detail {

/// A solid's part in the content of a cell.
struct Ingredient {
  int material;
  double sensible;  // its weight for the sensible heat, and for the latent
  double latent;
  double volume;  // as a share of the cell's
};

/// A cell's ingredients.
struct Blend {
  const Ingredient* first;
  const Ingredient* last;  // beyond them

  [[nodiscard]] KOKKOS_INLINE_FUNCTION const Ingredient* begin() const { return first; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION const Ingredient* end() const { return last; }
};

/// How much content a cell takes for a kelvin.
struct Uptake {
  double sensible;
  double whole;  // with the latent heat; large but finite at a melting point
};

struct CellLaws {
  LawTables laws;
  Hosts hosts;
  CellCapacity capacity;

  /// Each material alone, and then the cells that hold more or have lent capacity.
  DeviceList<Ingredient> ingredients;
  DeviceList<int> starts;
  bool has_blends;
  FieldView<int> blends;  // 0 for a cell that has its host alone

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_blend(Cell cell) const {
    return has_blends && blends(cell) != 0;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Blend blend_of(Cell cell) const {
    const int index = is_blend(cell) ? blends(cell) : hosts(cell);
    return {ingredients.data() + starts(index), ingredients.data() + starts(index + 1)};
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double temperature(Cell cell, double potential) const {
    return laws.temperature(hosts(cell), potential);
  }

  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION double potential(Cell cell,
                                                                       double content) const {
    if (!capacity.has_solid(cell)) return content;
    if (!is_blend(cell)) return laws.potentials_by_content(hosts(cell))(content);
    return curve_of(cell, span_of(blend_of(cell), content))(content);
  }

  /// At a melting point, that of the solid.
  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION double content(Cell cell,
                                                                     double temperature) const {
    if (!capacity.has_solid(cell)) return temperature;
    const Blend blend = blend_of(cell);
    const Cubic* knots = laws.potentials(hosts(cell)).pieces;
    int span = laws.potentials(hosts(cell)).index_at(temperature);
    while (span > 0 && knots[span - 1].from == temperature) --span;
    const double start = content_at(blend, span);
    if (knots[span].from == temperature) return start;
    const Cubic curve = curve_of(cell, span);
    const double wanted = knots[span](temperature);
    double found = start + (content_at(blend, span + 1) - start) *
                               (temperature - knots[span].from) /
                               (knots[span + 1].from - knots[span].from);
    for (int i = 0; i < (curve.bend == 0 && curve.twist == 0 ? 1 : 4); ++i)
      found = curve.closer_to(wanted, found);
    return found;
  }

  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION Uptake uptake(Cell cell,
                                                                    double content) const {
    const Blend blend = blend_of(cell);
    const int span = span_of(blend, content);
    const double start = content_at(blend, span);
    const double way = (content - start) / (content_at(blend, span + 1) - start);
    const double sensible =
        (1 - way) * storage_at(blend, span, 0) + way * storage_at(blend, span, 1);
    return {sensible, std::fmin(sensible + melting_in(blend, span), 1e10 * sensible)};
  }

  /// The molten share of the cell's volume: of one material, or of all if that is negative.
  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION double molten(Cell cell, double content,
                                                                    int material) const {
    const Blend blend = blend_of(cell);
    const int span = span_of(blend, content);
    const double start = content_at(blend, span);
    const double way = (content - start) / (content_at(blend, span + 1) - start);
    double sum = 0;
    for (const Ingredient& each : blend) {
      const Store* at = store_of(each, span);
      if (material < 0 || material == each.material)
        sum += each.volume * (at->molten + way * (at[1].molten - at->molten));
    }
    return sum;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION const Store* store_of(const Ingredient& each,
                                                             int span) const {
    return &laws.stores(laws.first_of(each.material) + span);
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double content_at(Blend blend, int knot) const {
    double sum = 0;
    for (const Ingredient& each : blend)
      sum += each.sensible * store_of(each, knot)->sensible +
             each.latent * store_of(each, knot)->latent;
    return sum;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int span_of(Blend blend, double content) const {
    const int likely = laws.potentials_by_content(blend.first->material).index_at(content);
    if (content >= content_at(blend, likely) && content < content_at(blend, likely + 1))
      return likely;
    return last_up_to(content, laws.spans, [&](int knot) { return content_at(blend, knot); });
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double storage_at(Blend blend, int span, int end) const {
    double sum = 0;
    for (const Ingredient& each : blend) sum += each.sensible * store_of(each, span)->storage[end];
    return sum;
  }

  /// The latent content for a kelvin.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double melting_in(Blend blend, int span) const {
    double sum = 0;
    for (const Ingredient& each : blend)
      sum += each.latent * (store_of(each, span + 1)->latent - store_of(each, span)->latent);
    const Cubic* knot = laws.potentials(0).pieces + span;
    return sum > 0 ? sum / (knot[1].from - knot->from) : 0;
  }

  /// The host's potential by the cell's content.
  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION Cubic curve_of(Cell cell, int span) const {
    const std::int64_t at = laws.first_of(hosts(cell)) + span;
    if (!is_blend(cell)) return laws.by_content(at);
    const Blend blend = blend_of(cell);
    const Cubic* knot = laws.potentials(hosts(cell)).pieces + span;
    const double melts = melting_in(blend, span);
    Cubic curve = Cubic::through(
        content_at(blend, span), content_at(blend, span + 1), knot->value, knot[1].value,
        laws.stores(at).conduction[0] / (storage_at(blend, span, 0) + melts),
        laws.stores(at).conduction[1] / (storage_at(blend, span, 1) + melts));
    // The guard of any ingredient holds for the cell.
    for (const Ingredient& each : blend)
      curve.value += 0 * laws.by_content(laws.first_of(each.material) + span).value;
    return curve;
  }
};

/// Heat flow between cells by their potentials.
struct Conduction {
  int dimension;
  FaceConductance faces;
  LawTables laws;
  Hosts hosts;
  bool has_makeups;
  FieldView<std::uint32_t> makeups;  // of the lower faces

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_plain(Cell upper, int axis) const {
    return !has_makeups || makeups(upper, axis) == 0;
  }

  /// Of a link that is not plain, over its typical conductance.
  struct Series {
    double flow;      // down through it
    double by_lower;  // how that falls with the lower cell's temperature
    double by_upper;  // and rises with the upper one's
  };

  /// Its three parts carry one flow, which Newton's method finds within a bracket.
  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION Series in_series(Cell upper, int axis,
                                                                       double below,
                                                                       double above) const {
    const Makeup makeup(makeups(upper, axis));
    const double rest = std::fmax(1 - makeup.lower() - makeup.upper(), 0.0);
    const int materials[] = {hosts(next_to(upper, axis, -1)), hosts(upper)};
    const double shares[] = {makeup.lower(), -makeup.upper()};
    double ends[] = {below, above};  // of the middle part
    double factors[2];
    double potentials[2];
    for (int side = 0; side < 2; ++side) {
      const Cubic& piece = laws.potentials(materials[side], axis).piece_at(ends[side]);
      potentials[side] = piece(ends[side]);
      factors[side] = piece.slope_at(ends[side]);
    }
    Series found{0, 0, 0};
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
    for (int i = 0; i < 200; ++i) {
      double across[2];  // the middle part's potential at each end, and how it follows that side's
      double follows[2];
      for (int side = 0; side < 2; ++side) {
        double factor = factors[side];
        if (i > 0 && shares[side] != 0) {
          const double potential = potentials[side] + shares[side] * found.flow;
          const InverseCubic& piece = laws.temperatures(materials[side], axis).piece_at(potential);
          ends[side] = piece(potential);
          factor = piece.forward.slope_at(ends[side]);
        }
        const Cubic middle = makeup.rest() < 0
                                 ? Cubic{0, 0, 1, 0, 0}
                                 : laws.potentials(makeup.rest(), axis).piece_at(ends[side]);
        across[side] = middle(ends[side]);
        follows[side] = middle.slope_at(ends[side]) / factor;
      }
      const double inverse = 1 / (rest + shares[0] * follows[0] - shares[1] * follows[1]);
      const double step = (across[1] - across[0] - rest * found.flow) * inverse;
      (step > 0 ? low : high) = found.flow;
      found = {found.flow + step, factors[0] * follows[0] * inverse,
               factors[1] * follows[1] * inverse};
      if (rest == 1 || !(std::fabs(step) >
                         1e-7 * std::fabs(found.flow) + 1e-13 * std::fabs(across[0]) * inverse))
        break;
      if (found.flow <= low || found.flow >= high) found.flow = (low + high) / 2;
    }
    return found;
  }

  /// Down through a cell's lower face, W/m^3.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double flow(Cell upper, int axis, double below,
                                                   double above) const {
    const double conductance = faces(upper, axis);
    if (is_plain(upper, axis)) return conductance * (above - below);
    below = laws.temperature(hosts(next_to(upper, axis, -1)), below);
    above = laws.temperature(hosts(upper), above);
    return conductance * in_series(upper, axis, below, above).flow;
  }

  /// Where opposite faces conduct alike.
  KOKKOS_FORCEINLINE_FUNCTION static double even_inflow(double conductance, double below,
                                                        double own, double above) {
    return conductance * ((below + above) - 2 * own);
  }

  /// `potential(Cell)` gives those of the cell and its neighbors.
  template <class Potential>
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double inflow(Cell cell, const Potential& potential) const {
    const double own = potential(cell);
    double sum = -0.0;
    for (int axis = 0; axis < dimension; ++axis) {
      const Cell upper = next_to(cell, axis, 1);
      const double below = potential(next_to(cell, axis, -1));
      const double above = potential(upper);
      const bool is_even =
          faces(cell, axis) == faces(upper, axis) && is_plain(cell, axis) && is_plain(upper, axis);
      sum += is_even ? even_inflow(faces(cell, axis), below, own, above)
                     : flow(upper, axis, own, above) - flow(cell, axis, below, own);
    }
    return sum;
  }
};

}  // namespace cartwright::detail
