#include <cartwright/grid/halo.hpp>

#include <cartwright/error.hpp>

#include "walls.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

using detail::HaloRegion;
using RegionsByEdge = std::vector<std::vector<HaloRegion>>;

Stencil checked_reads(const Decomposition& blocks, const HaloSpec& spec) {
  const CartesianNaming& naming = blocks.naming();
  if (spec.stencil.dimension() != naming.dimension()) {
    throw InputError(fmt::format("the halo plan's stencil has {} axes and the grid has {}",
                                 spec.stencil.dimension(), naming.dimension()),
                     "stencil");
  }
  for (int axis = 0; axis < naming.dimension(); ++axis) {
    const std::int64_t depth = std::int64_t{spec.stencil.radius(axis)} * spec.depth;
    if (naming.periods()[axis] || depth <= blocks.thinnest(axis)) continue;
    throw InputError(
        fmt::format("a halo {0} cells deep needs blocks as thick to mirror at the "
                    "walls, and along {1} they have {2}; use {3} cells or more there",
                    depth, "xyz"[axis], blocks.thinnest(axis), depth * naming.dims()[axis]),
        "cells");
  }
  return spec.stencil.repeated(spec.depth);
}

detail::Reach extent_of(const Stencil& stencil) {
  detail::Reach reach;
  for (const Offset& offset : stencil.offsets()) {
    for (int axis = 0; axis < stencil.dimension(); ++axis) {
      reach.below[axis] = std::max(reach.below[axis], -offset[axis]);
      reach.above[axis] = std::max(reach.above[axis], offset[axis]);
    }
  }
  return reach;
}

bool is_diagonal(const Offset& offset) {
  return std::ranges::count_if(offset, [](int entry) { return entry != 0; }) > 1;
}

/// Weighted by their bytes.
std::vector<Neighbor> neighbors_for(const std::vector<int>& ranks, const RegionsByEdge& edges,
                                    int bytes_per_cell) {
  std::vector<Neighbor> neighbors;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    Neighbor& neighbor = neighbors.emplace_back(ranks[edge], 0);
    for (const HaloRegion& region : edges[edge])
      neighbor.weight += region.box.size() * bytes_per_cell;
  }
  return neighbors;
}

Communicator graph_for(const PlacedRanks& ranks, const detail::HaloRegions& regions,
                       int bytes_per_cell) {
  const auto [sources, destinations] =
      ranks.comm().naming().neighborhood(ranks.comm().rank(), regions.rank_offsets);
  return ranks.make_graph(neighbors_for(sources, regions.received, bytes_per_cell),
                          neighbors_for(destinations, regions.sent, bytes_per_cell));
}

template <class AnyBuffer>
std::vector<AnyBuffer> buffers_for(const detail::Storage& values, const RegionsByEdge& edges) {
  const detail::BlockLayout& block = values.block();
  std::vector<AnyBuffer> buffers;
  for (const std::vector<HaloRegion>& regions : edges) {
    detail::BufferParts parts = values.empty_parts();
    for (const auto& [box, component] : regions) {
      parts.pieces.push_back(component == HaloRegion::all_components
                                 ? values.piece(box, 0, block.components, block.order)
                                 : values.piece(box, component, 1, block.order));
    }
    buffers.emplace_back(std::move(parts));
  }
  return buffers;
}

/// A user's own loop may run over all of a staggered field's places.
detail::Axes extension_for(const detail::HaloState& plan, const AnyField& field) {
  return plan.spec.direction == HaloDirection::to_ghosts ? detail::joint_extension(field.state())
                                                         : 0;
}

Exchange start_for(const detail::HaloState& plan, const AnyField& field, bool forwards) {
  const detail::Axes extension = extension_for(plan, field);
  detail::check_fit(plan, field, extension);
  return start_messages(extended(plan, field.grid(), extension), field.state().values, forwards);
}

/// Mirror images must lie in the block at the wall.
void check_walls(const detail::HaloState& plan, const AnyField& field, detail::Axes extension) {
  const detail::Axes own = detail::joint_extension(field.state());
  for (int axis = 0; axis < field.grid().dimension(); ++axis) {
    const int above = plan.reach.above[axis] + (detail::has(extension, axis) ? 1 : 0);
    const int spare_layer = !field.state().values.is_foreign() || detail::has(own, axis) ? 1 : 0;
    if (above > field.ghost_depth(axis) + spare_layer) {
      throw InputError(
          fmt::format("the View of the field '{}' needs {} layers of ghost cells along {}, "
                      "since the kernel also runs on the upper wall",
                      field.name(), above, "xyz"[axis]));
    }
    const int below = plan.reach.below[axis];
    const int needed = std::max(above, below > 0 && detail::has(own, axis) ? below + 1 : 0);
    if (!detail::has(own | extension, axis) || needed <= plan.blocks.thinnest(axis)) continue;
    throw InputError(
        fmt::format("with staggered values, the field '{}' needs blocks {} cells thick along {} to "
                    "mirror at the walls; use {} cells or more there, or fewer ranks",
                    field.name(), needed, "xyz"[axis], needed * plan.blocks.naming().dims()[axis]),
        "cells");
  }
}

}  // namespace

Exchange detail::start_messages(const HaloState& plan, const Storage& values, bool forwards) {
  auto& bound = values.exchanges();
  std::erase_if(bound, [](const auto& exchange) { return exchange.plan.expired(); });
  auto found = std::ranges::find_if(bound, [&](const auto& exchange) {
    return exchange.forwards == forwards && exchange.plan.lock().get() == &plan;
  });
  if (found == bound.end()) {
    Request request = plan.graph.with_forwarding(forwards).alltoallw_init(
        buffers_for<ConstBuffer>(values, plan.regions.sent),
        buffers_for<Buffer>(values, plan.regions.received));
    found = bound.insert(
        found, {plan.weak_from_this(), forwards, std::make_shared<Request>(std::move(request))});
  }
  found->request->start();
  return Exchange(found->request);
}

const detail::HaloState& detail::extended(const HaloState& plan, const Grid& grid, Axes extension) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a plan is never a temporary
  if (extension == 0 || plan.regions.rank_offsets.empty()) return plan;
  std::shared_ptr<const HaloState>& kept = plan.extended[extension];
  if (!kept) {
    kept = std::make_shared<HaloState>(grid.state().ranks, plan.blocks, plan.spec,
                                       grid.state().spec.bytes_per_cell, extension);
  }
  return *kept;
}

const HaloPlan& detail::plan_for(const Grid& grid, const Stencil& stencil) {
  if (stencil.offsets() == grid.stencil().offsets()) return grid.halo();
  return grid.state().plans.try_emplace(stencil.offsets(), grid, HaloSpec{stencil}).first->second;
}

void detail::check_fit(const HaloState& plan, const AnyField& field, Axes extension) {
  if (plan.base_handle != field.grid().comm().handle() ||
      plan.blocks != field.grid().decomposition()) {
    throw InputError(
        fmt::format("the field '{}' and the halo plan are on different grids", field.name()));
  }
  if (plan.last_component >= field.components()) {
    throw InputError(fmt::format("the halo plan names component {}, and the field '{}' has {}",
                                 plan.last_component, field.name(), field.components()));
  }
  for (int axis = 0; axis < field.grid().dimension(); ++axis) {
    if (field.ghost_depth(axis) >= plan.reach.either_way(axis)) continue;
    throw InputError(fmt::format(
        "the field '{}' has {} layers of ghost cells along {}; make it "
        "with {{.{} = {}}} for this halo",
        field.name(), field.ghost_depth(axis), "xyz"[axis],
        field.state().values.is_foreign() ? "ghosts" : "ghost_depth", plan.reads.radius()));
  }
  if (extension != 0 || field.at() != At::centers) check_walls(plan, field, extension);
}

detail::HaloState::HaloState(const PlacedRanks& ranks, Decomposition decomposition,
                             const HaloSpec& given, int bytes_per_cell, Axes extension)
    : spec(given),
      base_handle(ranks.comm().handle()),
      blocks(std::move(decomposition)),
      reads(checked_reads(blocks, spec)),
      reach(extent_of(reads)),
      neighbors(static_cast<int>(reads.neighbors().size())),
      has_diagonals(std::ranges::any_of(reads.offsets(), is_diagonal)),
      regions(find_halo_regions(ranks.comm(), blocks, spec, reads, extension)),
      graph(graph_for(ranks, regions, bytes_per_cell).with_algorithm(spec.algorithm)),
      allowed((spec.components.empty() ? reads : spec.stencil).offsets(), spec.components) {
  for (const std::vector<int>& components : spec.components) {
    for (const int component : components) last_component = std::max(last_component, component);
  }
}

bool Exchange::test() {
  if (request_ && request_->test()) request_.reset();
  return !request_;
}

void Exchange::wait() {
  if (request_) request_->wait();
  request_.reset();
}

HaloPlan::HaloPlan(const Grid& grid, const HaloSpec& spec)
    : state_(std::make_shared<detail::HaloState>(grid.state().ranks, grid.decomposition(), spec,
                                                 grid.state().spec.bytes_per_cell)) {}

const Communicator& HaloPlan::neighbors() const { return state_->graph; }
const std::vector<Offset>& HaloPlan::rank_offsets() const { return state_->regions.rank_offsets; }
int HaloPlan::ghost_depth(int axis) const { return state_->reach.either_way(axis); }

void HaloPlan::apply_boundaries(const AnyField& field) const {
  const detail::Axes extension = extension_for(*state_, field);
  detail::check_fit(*state_, field, extension);
  detail::impose_walls(field.state());
  detail::Walls(field.state(), state_.get(), extension).fill(field.grid().owned());
}

Exchange HaloPlan::start(const AnyField& field) const {
  return start_for(*state_, field, /*forwards=*/false);
}

Exchange HaloPlan::start_awaited(const AnyField& field) const {
  return start_for(*state_, field, /*forwards=*/true);
}

void HaloPlan::exchange(const AnyField& field) const { start_awaited(field).wait(); }

Exchange start_exchange(const AnyField& field) {
  return start_exchange(field, field.grid().halo());
}

Exchange start_exchange(const AnyField& field, const HaloPlan& plan) {
  if (plan.state().spec.direction == HaloDirection::to_ghosts) plan.apply_boundaries(field);
  return plan.start(field);
}

void exchange_halo(const AnyField& field) { exchange_halo(field, field.grid().halo()); }

void exchange_halo(const AnyField& field, const HaloPlan& plan) {
  if (plan.state().spec.direction == HaloDirection::to_ghosts) plan.apply_boundaries(field);
  plan.exchange(field);
}

}  // namespace cartwright
