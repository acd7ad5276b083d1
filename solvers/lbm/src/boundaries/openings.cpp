#include "openings.hpp"

#include <cartwright/grid/reduce.hpp>

#include "formulas.hpp"
#include "read_cell.hpp"

namespace cartwright::detail {
namespace {

/// At an edge a face that sets the velocity prevails, as it does for the links.
OpeningCell describe(Cell cell, Face face, const Populations& flow, const FlowProblem& problem,
                     const ObstacleMap& obstacles) {
  const auto sets_velocity = [&](Face side) {
    return velocity_of(problem.boundary(side)) != nullptr;
  };
  OpeningCell found{cell};
  for (int i = 1; i < flow.addresses().directions; ++i) {
    const Cell step = flow.addresses().velocities[i];
    const auto crosses = [&](Face side) {
      const int beyond = moved(cell, step)[axis_of(side)];
      return is_upper(side) ? beyond == flow.grid().domain().end[axis_of(side)] : beyond < 0;
    };
    bool counts = crosses(face) && (sets_velocity(face) || obstacles.is_open(cell, step));
    for (const Face other : flow.grid().walls()) {
      if (other == face || !crosses(other) || !problem.is_open(other)) continue;
      if (sets_velocity(other) == sets_velocity(face)) found.shared |= 1U << unsigned(i);
      counts = counts && (sets_velocity(face) || !sets_velocity(other));
    }
    if (counts) found.directions |= 1U << unsigned(i);
  }
  return found;
}

/// The first cells feel how the face's velocity differs from the lattice's own flow. So where the
/// fluid goes on for two more, the pressure is extrapolated from those.
std::vector<Openings::Weighed> extrapolation_to(Face face, const Grid& grid,
                                                const ObstacleMap& obstacles, double open_count) {
  constexpr std::array weights{0.0, 2.5, -1.5};
  const int axis = axis_of(face);
  const Box columns = grid.domain().with_range(axis, 0, 1);
  const auto for_each_open = [&](const auto& visit) {
    for (int layer = 0; layer < std::min(3, grid.domain().end[axis]); ++layer) {
      const int at = is_upper(face) ? grid.domain().end[axis] - 1 - layer : layer;
      const Box cells = intersection(grid.owned(), grid.domain().with_range(axis, at, at + 1));
      for (std::int64_t i = 0; i < cells.size(); ++i) {
        Cell column = cells.cell(i);
        column[axis] = 0;
        if (!obstacles.is_solid(cells.cell(i)) &&
            obstacles.is_open(cells.cell(i), outward_of(face)))
          visit(cells.cell(i), layer, index_in(columns, column));
      }
    }
  };
  std::vector<int> depths(columns.size());
  for_each_open([&](Cell /*cell*/, int /*layer*/, std::int64_t column) { ++depths[column]; });
  grid.comm().allreduce(depths, depths, op::sum);
  std::vector<Openings::Weighed> terms;
  for_each_open([&](Cell cell, int layer, std::int64_t column) {
    const double weight = depths[column] == 3 ? weights.at(layer) : layer == 0 ? 1 : 0;
    if (weight != 0) terms.push_back({cell, weight / open_count});
  });
  return terms;
}

template <class Real>
struct Inflow {
  const OpeningCell* cells;
  Addresses at;
  const Real* f;
  Parity now;

  KOKKOS_INLINE_FUNCTION double operator()(Cell index) const {
    const OpeningCell& own = cells[index.x];
    double sum = 0;
    for (int i = 1; i < at.directions; ++i) {
      if ((own.directions >> unsigned(i) & 1U) == 0) continue;
      const Link link = at.link(own.cell, i);
      const double gain = static_cast<double>(f[link.arriving(now)]) - f[link.leaving(now)];
      sum += (own.shared >> unsigned(i) & 1U) != 0 ? gain / 2 : gain;
    }
    return sum;
  }
};

template <class Real>
struct WriteInflow {
  Inflow<Real> inflow;
  FieldView<float> out;
  Cell outward;
  int axis;
  double unit;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    out(moved(inflow.cells[i].cell, outward), axis) =
        static_cast<float>(-outward[axis] * unit * inflow({static_cast<int>(i), 0, 0}));
  }
};

template <class Real>
struct WeighedPressure {
  const Openings::Weighed* terms;
  ReadCell<Real> read;
  double level;

  KOKKOS_INLINE_FUNCTION double operator()(Cell index) const {
    return terms[index.x].weight * (read(terms[index.x].cell)[int{pressure_quantity}] - level);
  }
};

Box row_of(std::size_t count) { return {{}, {static_cast<int>(count), 1, 1}}; }

}  // namespace

Openings::Openings(const Populations& flow, const FlowProblem& problem,
                   const ObstacleMap& obstacles)
    : flow_(flow) {
  const Grid& grid = flow.grid();
  for (const Face face : grid.walls()) {
    if (!problem.is_open(face)) continue;
    const std::vector<Cell> open = obstacles.cells_open_to(face);
    const auto count = static_cast<double>(grid.comm().allreduce(open.size(), op::sum));
    std::vector<OpeningCell> cells;
    cells.reserve(open.size());
    for (const Cell cell : open) cells.push_back(describe(cell, face, flow, problem, obstacles));
    openings_[face] = {
        device_list("cartwright::lbm::opening", cells),
        device_list("cartwright::lbm::to_face", extrapolation_to(face, grid, obstacles, count)),
        open, count};
  }
}

double Openings::inflow(Face face, Parity now) const {
  const Kokkos::View<OpeningCell*>& cells = openings_.at(face).cells;
  return in_precision(flow_.precision(), [&]<class Real>(Real) {
    return reduce_cells(op::sum, flow_.grid().comm(), row_of(cells.size()),
                        Inflow<Real>{cells.data(), flow_.addresses(), flow_.data<Real>(), now});
  });
}

void Openings::write_velocities(Parity now, const FieldView<float>& out, double unit) const {
  for (const auto& entry : openings_) {
    const Kokkos::View<OpeningCell*>& cells = entry.second.cells;
    in_precision(flow_.precision(), [&]<class Real>(Real) {
      for_each_item("cartwright::lbm::opening_velocity", cells,
                    WriteInflow<Real>{{cells.data(), flow_.addresses(), flow_.data<Real>(), now},
                                      out,
                                      outward_of(entry.first),
                                      axis_of(entry.first),
                                      unit});
    });
  }
}

double Openings::mean_pressure(Face face, FlowState& state) const {
  const Opening& opening = openings_.at(face);
  const Grid& grid = flow_.grid();
  const double level = state.pressure_level;
  if (std::holds_alternative<PressureOpening>(state.problem.boundary(face))) {
    ExactSum sum;
    for (const Cell cell : opening.open)
      sum.add(*set_by_face(state, face, pressure_quantity, center_on(face, grid.geometry(), cell)) -
              level);
    return level + grid.comm().allreduce(sum, op::sum).value() / std::max(1.0, opening.open_count);
  }
  const double drift = state.density_drift();
  return level + in_precision(flow_.precision(), [&]<class Real>(Real) {
           return reduce_cells(
               op::sum, grid.comm(), row_of(opening.to_face.size()),
               WeighedPressure<Real>{opening.to_face.data(), ReadCell<Real>(state, drift), level});
         });
}

}  // namespace cartwright::detail
