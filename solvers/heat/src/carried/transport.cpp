#include "transport.hpp"

namespace cartwright::detail {
namespace {

/// The share of a difference in the excess that crosses a face in the longest step.
KOKKOS_INLINE_FUNCTION double most_evening(int dimension) { return 0.25 / dimension; }

/// How far the temperature on a face lies from that of the cell upstream. `behind` and `ahead` are
/// the rises before and after that cell, and `drift` is its change in half a step. This is van
/// Leer's central slope (1977), kept within the bounds of Sweby (1984). It is 0 if `behind` is NaN.
KOKKOS_FORCEINLINE_FUNCTION double limited_rise(double behind, double ahead, double drift) {
  const double rise = (behind + ahead) / 4 + drift;
  const double lesser = behind < ahead ? behind : ahead;
  const double greater = behind < ahead ? ahead : behind;
  const double most = lesser > 0 ? lesser : 0;
  const double least = greater < 0 ? greater : 0;
  const double capped = rise < most ? rise : most;
  const double kept = capped > least ? capped : least;
  return behind * ahead > 0 ? kept : 0;
}

/// One of the two cells at a face.
struct Side {
  double temperature;
  double earlier;  // a step ago
  double behind;   // the temperature one cell farther from the face
  double excess;
};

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

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Side side(Cell cell, Cell behind) const {
    return {cells.now(cell), cells.before(cell), cells.now(behind),
            cells.now(cell, excess_component)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Passed pass(double courant, Side near, Side far) const {
    const double volume = courant * (1 + (courant > 0 ? near.excess : far.excess)) +
                          evening * (near.excess - far.excess);
    const bool leaves = volume > 0;
    const double upstream = leaves ? near.temperature : far.temperature;
    return {volume,
            upstream + limited_rise(upstream - (leaves ? near.behind : far.behind),
                                    (leaves ? far.temperature : near.temperature) - upstream,
                                    lead * (upstream - (leaves ? near.earlier : far.earlier)))};
  }
};

/// It takes all cells, so that it is vectorized. The step of the borders overwrites theirs.
template <int Dimension>
struct StepBulk : Stepper {
  template <int Axis, int Way>
  KOKKOS_FORCEINLINE_FUNCTION void add_face(Cell cell, double& gain, double& excess) const {
    constexpr int x = Axis == 0 ? Way : 0;
    constexpr int y = Axis == 1 ? Way : 0;
    constexpr int z = Axis == 2 ? Way : 0;
    const Cell next{cell.x + x, cell.y + y, cell.z + z};
    const Side near = side(cell, {cell.x - x, cell.y - y, cell.z - z});
    const Side far = side(next, {next.x + x, next.y + y, next.z + z});
    const double speeds =
        static_cast<double>(cells.velocity(cell, Axis)) + cells.velocity(next, Axis);
    const Passed out =
        pass(step.size * (Way * cells.inverse_spacing[Axis] * (speeds / 2)), near, far);
    const double rise = far.temperature - near.temperature;  // NaN at a wall
    const double gained = step.size * cells.conductance[Axis] * rise -
                          out.volume * (out.temperature - near.temperature);
    gain += std::isnan(rise) ? 0 : gained;
    excess -= std::isnan(rise) ? 0 : out.volume;
  }

  CARTWRIGHT_FLATTENED KOKKOS_FUNCTION void operator()(Cell cell) const {
    const double own = cells.now(cell);
    const double old_excess = cells.now(cell, excess_component);
    double gain = 0;
    double excess = 0;
    add_face<0, -1>(cell, gain, excess);
    add_face<0, 1>(cell, gain, excess);
    if constexpr (Dimension > 1) {
      add_face<1, -1>(cell, gain, excess);
      add_face<1, 1>(cell, gain, excess);
    }
    if constexpr (Dimension > 2) {
      add_face<2, -1>(cell, gain, excess);
      add_face<2, 1>(cell, gain, excess);
    }
    const double rise = gain / (1 + old_excess + excess);
    step.next(cell) = own + (std::isnan(rise) ? 0 : rise);  // as it is without a velocity
    step.next(cell, excess_component) = old_excess + (std::isnan(excess) ? 0 : excess);
  }
};

/// Adds what a wall gives a cell that is otherwise like the bulk.
struct StepWalls {
  const WallCell* walls;
  FieldView<double> next;
  double size;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const WallCell& own = walls[i];
    double& temperature = next(own.cell);
    temperature += size * (own.supply - own.drain * temperature) /
                   (1 + next(own.cell, excess_component) + size * own.drain);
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
      const Passed out = !is_opening   ? pass(courant, side(own.cell, own.beyond(face, -1)),
                                              side(own.beyond(face), own.beyond(face, 2)))
                         : courant > 0 ? Passed{courant * (1 + old_excess), temperature}
                                       : Passed{courant, there};
      gain -= out.volume * (out.temperature - temperature);
      excess -= out.volume;
    }
    step.next(own.cell, excess_component) = excess;
    if (own.is_solid) {
      step.next(own.cell) = temperature;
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
    return std::isnan(rate) ? 0 : rate;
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
  return {std::max(bulk - 4 * conducting, border[0]), std::max({bulk, border[1], conducting}),
          border[2]};
}

void transport(const Box& owned, const FluidCells& cells, const Kokkos::View<BorderCell*>& borders,
               const Kokkos::View<WallCell*>& walls, const TransportStep& step) {
  const Stepper stepper{cells, step, most_evening(cells.dimension) * step.size / step.longest,
                        step.last_size > 0 ? step.size / (2 * step.last_size) : 0};
  in_dimension(cells.dimension, [&](auto dimension) {
    for_each_cell("cartwright::heat::carry", owned, StepBulk<dimension()>{stepper});
  });
  for_each_item("cartwright::heat::carry_at_walls", walls,
                StepWalls{walls.data(), step.next, step.size});
  for_each_item("cartwright::heat::carry_at_borders", borders,
                StepBorders{stepper, borders.data()});
}

}  // namespace cartwright::detail
