#include <cartwright/grid/grid.hpp>

#include <cartwright/comm/blocking_section.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/memory.hpp>
#include <cartwright/mapping/hardware.hpp>
#include <cartwright/text.hpp>

#include "choose_blocks.hpp"
#include "grid_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace cartwright {
namespace {

Geometry make_geometry(const GridSpec& spec) {
  const std::size_t dimension = spec.cells.size();
  if (dimension < 1 || dimension > 3) {
    throw InputError(fmt::format("a grid has 1 to 3 axes, not {}", dimension), "cells");
  }
  const auto check = [&](const std::vector<double>& values, const char* setting, double above) {
    const bool valid = std::ranges::all_of(
        values, [&](double value) { return value > above && value < HUGE_VAL; });
    if (values.empty() || (valid && values.size() == dimension)) return;
    throw InputError(
        fmt::format("the grid's {} [{}] needs {} {} numbers, one an axis", setting,
                    fmt::join(values, ", "), dimension, above == 0 ? "positive" : "finite"),
        setting);
  };
  check(spec.size, "size", 0);
  check(spec.origin, "origin", -HUGE_VAL);
  Geometry geometry;
  geometry.dimension = static_cast<int>(dimension);
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    geometry.size[axis] = spec.size.empty() ? spec.cells[axis] : spec.size[axis];
    geometry.spacing[axis] = geometry.size[axis] / spec.cells[axis];
    if (!spec.origin.empty()) geometry.origin[axis] = spec.origin[axis];
  }
  return geometry;
}

/// The memory of the blocks on this rank's node, in units of the largest block's. Collective.
double blocks_on_node(const Communicator& comm, const Decomposition& blocks, const Box& mine,
                      const Stencil& stencil) {
  if (blocks.is_even()) return comm.ranks_on_node();
  double share = 1;
  for (int axis = 0; axis < stencil.dimension(); ++axis) {
    const double ghosts = 2.0 * stencil.radius(axis);
    share *= (mine.extent(axis) + ghosts) / (blocks.thickest(axis) + ghosts);
  }
  const BlockingSection section(comm);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(section.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Allreduce(MPI_IN_PLACE, &share, 1, MPI_DOUBLE, MPI_SUM, node);
  MPI_Comm_free(&node);
  return share;
}

detail::Resources least_resources(const Communicator& comm, int ranks_on_node) {
  const Hardware& hardware = Hardware::here();
  const auto cache = [&](int level, std::int64_t usual) {
    const auto known = static_cast<std::int64_t>(hardware.cache_bytes(level));
    return known > 0 ? known : usual;
  };
  bool is_zen = false;
#ifdef __x86_64__
  is_zen = __builtin_cpu_is("amd");
#endif
  std::vector<std::int64_t> least{detail::HostExecutionSpace().concurrency(), cache(2, 1 << 19),
                                  cache(3, 1 << 24) * hardware.last_level_caches() / ranks_on_node,
                                  is_zen ? 1 : 0};
  comm.allreduce(least, least, op::min);
  return {static_cast<int>(least[0]), least[1], least[2], least[3] > 0};
}

}  // namespace

std::shared_ptr<const detail::GridState> detail::make_grid(const Communicator& comm,
                                                           const GridSpec& spec,
                                                           std::optional<CellWeights> part,
                                                           Halos halos) {
  if (!Kokkos::is_initialized()) {
    throw Error("Kokkos is not running; make a cartwright::Environment first");
  }
  comm.require_same(
      "grid", fmt::format("cells {}, periodic {}, size {}, origin {}{}", spec.cells, spec.periodic,
                          spec.size, spec.origin, part || spec.weights ? ", with weights" : ""));
  comm.fail_together(
      [] { detail::usable_vector_bytes(); });  // which no loop may be the first to find wrong
  const Geometry geometry = make_geometry(spec);
  const PlacedRanks given(comm);
  const auto [blocks, imbalance, shares] = choose_blocks(given, spec, std::move(part), halos);
  ProcessGraph traffic = spec.exchanges.empty()
                             ? ProcessGraph(blocks, spec.stencil, spec.bytes_per_cell)
                             : ProcessGraph(blocks, spec.exchanges);
  if (!shares.empty()) traffic = traffic.thinned(shares);
  const PlacedRanks placed = given.reordered(traffic, spec.mapping, spec.objective);

  Box all{{0, 0, 0}, {1, 1, 1}};
  Axes walled = 0;
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    all.end[axis] = spec.cells[axis];
    if (!blocks.naming().periods()[axis]) walled |= 1U << axis;
  }
  const Box mine = block_at(blocks, placed.comm().coords());
  const HaloPlan plan(std::make_shared<HaloState>(placed, blocks, HaloSpec{.stencil = spec.stencil},
                                                  spec.bytes_per_cell));
  GridSpec uncut = spec;
  uncut.weights = {};
  uncut.cuts = {};
  return std::make_shared<GridState>(
      GridState{std::move(uncut), geometry, blocks, imbalance, placed, all, mine, walled,
                blocks_on_node(placed.comm(), blocks, mine, spec.stencil),
                least_resources(placed.comm(), placed.comm().ranks_on_node()), plan});
}

Grid::Grid(const Communicator& comm, const GridSpec& spec)
    : state_(detail::make_grid(comm, spec)) {}

const Stencil& Grid::stencil() const { return state_->spec.stencil; }
const Geometry& Grid::geometry() const { return state_->geometry; }
const Decomposition& Grid::decomposition() const { return state_->decomposition; }
double Grid::imbalance() const { return state_->imbalance; }
Box Grid::domain() const { return state_->domain; }
Box Grid::owned() const { return state_->owned; }
const HaloPlan& Grid::halo() const { return state_->halo; }
const Communicator& Grid::neighbors() const { return halo().neighbors(); }
const Communicator& Grid::comm() const { return state_->ranks.comm(); }
const Machine& Grid::machine() const { return state_->ranks.machine(); }
Box Grid::core() const { return detail::core_of(*this, halo().state().reach); }
std::vector<Box> Grid::shell() const { return boxes_around(owned(), core()); }

bool Grid::is_periodic(int axis) const {
  return axis >= 0 && axis < dimension() && decomposition().naming().periods()[axis];
}

MPI_Comm Grid::make_cartesian() const {
  const CartesianNaming& naming = decomposition().naming();
  const std::vector<int> periods(naming.periods().begin(), naming.periods().end());
  const BlockingSection section(comm());
  MPI_Comm cartesian = MPI_COMM_NULL;
  MPI_Cart_create(section.handle(), dimension(), naming.dims().data(), periods.data(),
                  /*reorder=*/0, &cartesian);
  MPI_Errhandler programs = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &programs);
  MPI_Comm_set_errhandler(cartesian, programs);
  MPI_Errhandler_free(&programs);
  return cartesian;
}

std::vector<Face> Grid::walls() const {
  std::vector<Face> faces;
  for (int axis = 0; axis < dimension(); ++axis) {
    if (!is_periodic(axis)) faces.insert(faces.end(), {face_of(axis, false), face_of(axis, true)});
  }
  return faces;
}

Box Grid::owned_along(Face face) const {
  const int axis = axis_of(face);
  const Box mine = owned();
  const int layer = is_upper(face) ? domain().end[axis] - 1 : 0;
  const bool touches = layer >= mine.begin[axis] && layer < mine.end[axis];
  return touches ? mine.with_range(axis, layer, layer + 1) : Box{};
}

void Grid::require_memory(double bytes_per_rank, const std::string& purpose) const {
  if (detail::on_gpu) return;  // a device refuses an allocation; a host grants it and kills later
  comm().fail_together([&] {
    const double needed = bytes_per_rank * state_->blocks_on_node;
    const double available = available_memory();
    if (needed <= available) return;
    const double cells = static_cast<double>(domain().size()) * available / needed;
    throw InputError(fmt::format("{} on {} cells needs {} on a node that has {} free; use more "
                                 "nodes, or at most about {:.2g} cells",
                                 purpose, format_extents(decomposition().cells()),
                                 format_bytes(needed), format_bytes(available), 0.9 * cells),
                     "cells");
  });
}

namespace detail {

Box largest_block(const Grid& grid) {
  Box largest{{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < grid.dimension(); ++axis)
    largest.end[axis] = grid.decomposition().thickest(axis);
  return largest;
}

const Resources& resources_of(const Grid& grid) { return grid.state().resources; }

bool outgrows_caches(const Grid& grid, const Box& block, std::int64_t bytes_per_cell) {
  const Resources& resources = grid.state().resources;
  return bytes_per_cell * block.size() > resources.shared_cache + resources.core_cache;
}

Box core_of(const Grid& grid, const Reach& reach) {
  Box core = grid.owned();
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    if (grid.decomposition().naming().dims()[axis] == 1) continue;
    const bool periodic = grid.is_periodic(axis);
    if (periodic || core.begin[axis] > 0) core.begin[axis] += reach.below[axis];
    if (periodic || core.end[axis] < grid.domain().end[axis]) core.end[axis] -= reach.above[axis];
  }
  return core.empty() ? Box{} : core;
}

}  // namespace detail

std::vector<Box> boxes_around(Box outer, const Box& inner) {
  if (inner.empty()) return {outer};
  std::vector<Box> boxes;
  for (int axis = 2; axis >= 0; --axis) {
    for (const Box& side : {outer.with_range(axis, outer.begin[axis], inner.begin[axis]),
                            outer.with_range(axis, inner.end[axis], outer.end[axis])}) {
      if (!side.empty()) boxes.push_back(side);
    }
    outer = outer.with_range(axis, inner.begin[axis], inner.end[axis]);
  }
  return boxes;
}

}  // namespace cartwright
