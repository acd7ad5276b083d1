#pragma once

// Sums over the sites of a Boundary. `Sites` is a kernel with a box of `indices`, and for each of
// them a `cell`, an `area`, `values` and an `exchange` at a temperature.

#include "boundary.hpp"

namespace cartwright::detail {

/// A field that may be missing.
struct OptionalView {
  OptionalView(const Field<double>* field, double otherwise)
      : view(field != nullptr ? field->view() : FieldView<double>()),
        is_there(field != nullptr),
        constant(otherwise) {}

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return is_there ? view(cell) : constant;
  }

  FieldView<double> view;
  bool is_there;
  double constant;
};

/// What enters a site with its sign and without, and what a change drains from it.
template <class Sites>
struct SiteFlows {
  Sites sites;
  FieldView<double> temperature;
  OptionalView change;
  bool has_unit_change;  // for the drain alone

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(Cell index) const {
    const double area = sites.area(index);
    if (area == 0) return {0, 0, 0};
    const Cell cell = sites.cell(index);
    const SurfaceExchange exchange = sites.exchange(index, temperature(cell));
    const double inflow = area * exchange.inflow(temperature(cell), change(cell));
    return {inflow, std::fabs(inflow),
            area * exchange.conductance * (has_unit_change ? 1 : change(cell))};
  }
};

struct SiteSums {
  HeatFlow flow;
  double drain;
};

template <class Sites>
SiteSums sums_over(const Sites& sites, const Field<double>& at, const Field<double>* change) {
  const auto sums =
      reduce_cells(op::sum, at.grid().comm(), sites.indices(),
                   SiteFlows<Sites>{sites, at.view(), {change, 0}, change == nullptr});
  return {{sums[0], sums[1]}, sums[2]};
}

/// The ambient temperature and the flux, each with both signs, where they do anything.
template <class Sites>
struct SiteInfluence {
  Sites sites;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 4> operator()(Cell index) const {
    Kokkos::Array<double, 4> most{-HUGE_VAL, -HUGE_VAL, 0, 0};
    if (sites.area(index) == 0) return most;
    const SurfaceValues on = sites.values(index);
    for (int side = 0; side < 2; ++side) {
      const double sign = 2 * side - 1;
      if (on.coefficient > 0) most[side] = sign * on.ambient;
      if (on.emissivity > 0) most[side] = std::fmax(most[side], sign * on.surroundings);
      most[2 + side] = sign * on.flux;
    }
    return most;
  }
};

/// Some rank must have a site.
template <class Sites>
Influence influence_of(const Sites& sites, const Communicator& comm) {
  const auto most = reduce_cells(op::max, comm, sites.indices(), SiteInfluence<Sites>{sites});
  return {{-most[0], most[1]}, most[3] > 0, most[2] > 0};
}

}  // namespace cartwright::detail
