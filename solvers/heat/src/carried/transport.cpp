#include "transport.hpp"

namespace cartwright::detail {
namespace {

/// The share of a difference in the excess that crosses a face in the longest step.
KOKKOS_INLINE_FUNCTION double most_evening(int dimension) { return 0.25 / dimension; }

/// How far the temperature on a face lies from that of the cell upstream. `behind` and `ahead` are
/// the rises before and after that cell, and `drift` is its change in half a step. This is van
/// Leer's slope (1974), kept within the bounds of Sweby (1984). It is 0 if `behind` is NaN.
KOKKOS_FORCEINLINE_FUNCTION double limited_rise(double behind, double ahead, double drift) {
  const double product = behind * ahead;
  const double rise = product / (behind + ahead) + drift;
  const double lesser = behind < ahead ? behind : ahead;
  const double greater = behind < ahead ? ahead : behind;
  const double most = lesser > 0 ? lesser : 0;
  const double least = greater < 0 ? greater : 0;
  const double capped = rise < most ? rise : most;
  return product > 0 ? (capped > least ? capped : least) : 0;
}

/// What passes from one cell to the next in a step.
struct Passed {
  double volume;
  double temperature;
};

struct Stepper {
  FluidCells cells;
  TransportStep step;
  double evening;
  double lead;  // half a step over the last one

  /// `at(i)` is the cell `i` places on from the face's near side.
  template <class At>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Passed pass(double courant, const At& at) const {
    const double near_excess = cells.now(at(0), excess_component);
    const double far_excess = cells.now(at(1), excess_component);
    const double volume = courant * (1 + (courant > 0 ? near_excess : far_excess)) +
                          evening * (near_excess - far_excess);
    const double line[] = {cells.now(at(-1)), cells.now(at(0)), cells.now(at(1)), cells.now(at(2))};
    const double earlier[] = {cells.before(at(0)), cells.before(at(1))};
    const bool leaves = volume > 0;
    const double upstream = leaves ? line[1] : line[2];
    return {volume,
            upstream + limited_rise(upstream - (leaves ? line[0] : line[3]),
                                    (leaves ? line[2] : line[1]) - upstream,
                                    lead * (upstream - (leaves ? earlier[0] : earlier[1])))};
  }
};

template <int Dimension>
struct StepBulk : Stepper {
  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION void add_along(Cell cell, double& gain, double& excess) const {
    const auto at = [&](int by) __attribute__((always_inline)) {
      return Cell{cell.x + (Axis == 0 ? by : 0), cell.y + (Axis == 1 ? by : 0),
                  cell.z + (Axis == 2 ? by : 0)};
    };
    const double own = cells.now(cell);
    const double speed = cells.velocity(cell, Axis);
    const double scale = step.size * cells.inverse_spacing[Axis] / 2;
    const Passed in = pass(scale * (cells.velocity(at(-1), Axis) + speed),
                           [&](int by) __attribute__((always_inline)) { return at(by - 1); });
    const Passed out = pass(scale * (speed + cells.velocity(at(1), Axis)), at);
    gain += in.volume * (in.temperature - own) - out.volume * (out.temperature - own) +
            step.size * cells.conductance[Axis] *
                ((cells.now(at(-1)) - own) + (cells.now(at(1)) - own));
    excess += in.volume - out.volume;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Cell cell) const {
    const double own = cells.now(cell);
    const double old_excess = cells.now(cell, excess_component);
    double gain = 0;
    double excess = old_excess;
    add_along<0>(cell, gain, excess);
    if constexpr (Dimension > 1) add_along<1>(cell, gain, excess);
    if constexpr (Dimension > 2) add_along<2>(cell, gain, excess);
    const double warmed = own + gain / (1 + excess);
    const bool is_bulk = cells.roles(cell) == static_cast<std::uint8_t>(CellRole::bulk);
    step.next(cell) = is_bulk ? warmed : own;
    step.next(cell, excess_component) = is_bulk ? excess : old_excess;
  }
};

struct StepBorders : Stepper {
  const BorderCell* borders;

  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const BorderCell& own = borders[i];
    const double temperature = cells.now(own.cell);
    const double old_excess = cells.now(own.cell, excess_component);
    const double* entering = step.entering + own.first_opening;
    double gain = 0;
    double excess = old_excess;
    for (int face = 0; face < 2 * cells.dimension; ++face) {
      const bool is_opening = own.has(own.openings, face);
      const double there = is_opening ? *entering++ : cells.now(own.beyond(face));
      if (own.conductances[face] > 0)
        gain += step.size * own.conductances[face] * (there - temperature);
      if (!own.has(own.open, face)) continue;
      const double courant = step.size * cells.outflow(own, face);
      const Passed out = !is_opening   ? pass(courant, [&](int by) { return own.beyond(face, by); })
                         : courant > 0 ? Passed{courant * (1 + old_excess), temperature}
                                       : Passed{courant, there};
      gain -= out.volume * (out.temperature - temperature);
      excess -= out.volume;
    }
    step.next(own.cell, excess_component) = excess;
    if (own.is_solid) {
      step.banked(own.cell) += gain;
    } else {
      // A surface may lie so near the center that only an implicit step bears it.
      step.next(own.cell) =
          temperature + (gain + step.size * (own.supply - own.drain * temperature)) /
                            (own.capacity + excess + step.size * own.drain);
    }
  }
};

template <int Dimension>
struct BulkRate {
  FluidCells cells;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Cell cell) const {
    double sum = std::fabs(cells.velocity(cell, 0)) * cells.inverse_spacing.x;
    if constexpr (Dimension > 1)
      sum += std::fabs(cells.velocity(cell, 1)) * cells.inverse_spacing.y;
    if constexpr (Dimension > 2)
      sum += std::fabs(cells.velocity(cell, 2)) * cells.inverse_spacing.z;
    const double conducting = cells.conductance[0] + cells.conductance[1] + cells.conductance[2];
    const double rate = 2 * (sum + conducting / (1 + cells.now(cell, excess_component)));
    return cells.roles(cell) == static_cast<std::uint8_t>(CellRole::bulk) ? rate : 0;
  }
};

struct BorderRates {
  FluidCells cells;
  const BorderCell* borders;
  int count;

  /// It takes one index too many, since a maximum needs a value.
  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(Cell index) const {
    if (index.x == count) return {0, 0, 0};
    const BorderCell& own = borders[index.x];
    const double excess = cells.now(own.cell, excess_component);
    double evened = 0;
    for (int face = 0; face < 2 * cells.dimension; ++face) {
      if (own.has(own.open & ~own.openings, face))
        evened += std::fmax(0.0, excess - cells.now(own.beyond(face), excess_component));
    }
    const double left =
        std::fmax(0.25, 1 - 2 * most_evening(cells.dimension) * evened / (1 + excess));
    const double carrying = cells.carrying_rate(own);
    const double conducting = cells.conducting_rate(own) / (own.capacity + excess);
    const double trading = carrying * (1 + excess) / (own.capacity + excess) + conducting;
    return {carrying, (carrying + conducting) / left, own.is_solid ? trading / left : 0};
  }
};

template <class Work>
auto in_dimension(int dimension, const Work& work) {
  return dimension == 1   ? work(std::integral_constant<int, 1>{})
         : dimension == 2 ? work(std::integral_constant<int, 2>{})
                          : work(std::integral_constant<int, 3>{});
}

}  // namespace

TransportRates transport_rates(const Grid& grid, const FluidCells& cells,
                               const Kokkos::View<BorderCell*>& borders) {
  const double bulk = in_dimension(cells.dimension, [&](auto dimension) {
    return reduce_cells(op::max, grid.comm(), grid.owned(), BulkRate<dimension()>{cells});
  });
  const auto count = static_cast<int>(borders.size());
  const auto border = reduce_cells(op::max, grid.comm(), {{}, {count + 1, 1, 1}},
                                   BorderRates{cells, borders.data(), count});
  const double conducting =
      2 * (cells.conductance[0] + cells.conductance[1] + cells.conductance[2]);
  // In this order a NaN of the bulk's stays.
  return {std::max(bulk - 4 * conducting, border[0]), std::max({bulk, border[1], conducting}),
          border[2]};
}

void transport(const Box& owned, const FluidCells& cells, const Kokkos::View<BorderCell*>& borders,
               const TransportStep& step) {
  const Stepper stepper{cells, step, most_evening(cells.dimension) * step.size / step.longest,
                        step.last_size > 0 ? step.size / (2 * step.last_size) : 0};
  in_dimension(cells.dimension, [&](auto dimension) {
    for_each_cell("cartwright::heat::carry", owned, StepBulk<dimension()>{stepper});
  });
  for_each_item("cartwright::heat::carry_at_borders", borders,
                StepBorders{stepper, borders.data()});
}

}  // namespace cartwright::detail
