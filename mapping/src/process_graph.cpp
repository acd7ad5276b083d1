#include <cartwright/mapping/process_graph.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "halo_shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace cartwright {
namespace {

constexpr double most_bytes = 0x1p58;  // keeps every sum of weights inside 64 bits

void check_dimension(const CartesianNaming& naming, const Stencil& stencil) {
  if (stencil.dimension() != naming.dimension()) {
    throw InputError(
        fmt::format("the stencil's offsets have {} entries, but the grid {} has {} "
                    "axes; give one entry an axis",
                    stencil.dimension(), format_extents(naming.dims()), naming.dimension()),
        "stencil");
  }
}

}  // namespace

ProcessGraph::ProcessGraph(CartesianNaming naming, const Stencil& stencil)
    : ProcessGraph(std::move(naming), stencil,
                   std::vector<std::int64_t>(stencil.neighbors().size(), 1)) {}

ProcessGraph::ProcessGraph(CartesianNaming naming, const Stencil& stencil,
                           std::vector<std::int64_t> weights)
    : naming_(std::move(naming)), offsets_(stencil.neighbors()), weights_(std::move(weights)) {
  check_dimension(naming_, stencil);
  if (weights_.size() != offsets_.size() || (!weights_.empty() && std::ranges::min(weights_) < 0)) {
    throw InputError(fmt::format("the stencil needs a weight of 0 or more for each of {} neighbors",
                                 offsets_.size()));
  }
  index_offsets();
}

ProcessGraph::ProcessGraph(const Decomposition& blocks, const std::vector<HaloLoad>& loads)
    : naming_(blocks.naming()) {
  for (const auto& [stencil, bytes_per_cell] : loads) {
    check_dimension(naming_, stencil);
    if (bytes_per_cell >= 1) continue;
    throw InputError(fmt::format("a cell has 1 or more bytes, not {}", bytes_per_cell),
                     "bytes_per_cell");
  }
  const detail::HaloShape halo(loads);
  // Data travels against the direction in which it is read.
  for (const Offset& direction : halo.directions()) offsets_.push_back(negated(direction));
  index_offsets();

  std::vector<int> thinnest;
  for (int axis = 0; axis < naming_.dimension(); ++axis) {
    thinnest.push_back(blocks.thinnest(axis));
    const int larger_blocks = blocks.cells()[axis] % naming_.dims()[axis];
    if (larger_blocks > 0) uneven_axes_.push_back({axis, larger_blocks});
  }
  for (std::size_t shape = 0; shape < std::size_t{1} << uneven_axes_.size(); ++shape) {
    double total = 0;
    std::vector<int> extents = thinnest;
    for (std::size_t bit = 0; bit < uneven_axes_.size(); ++bit) {
      if ((shape >> bit & 1U) != 0) ++extents[uneven_axes_[bit].axis];
    }
    for (std::size_t edge = 0; edge < offsets_.size(); ++edge) {
      const double bytes = halo.bytes(edge, extents);
      total += bytes * size();
      if (total > most_bytes) {
        throw InputError(
            fmt::format("the halos of {} cells come to more than {}; use a smaller grid or stencil",
                        format_extents(blocks.cells()), format_bytes(most_bytes)),
            "cells");
      }
      weights_.push_back(static_cast<std::int64_t>(bytes));
    }
  }
}

void ProcessGraph::index_offsets() {
  reach_.assign(naming_.dimension(), 0);
  for (const Offset& offset : offsets_) {
    std::int64_t jump = 0;
    for (int axis = 0; axis < naming_.dimension(); ++axis) {
      reach_[axis] = std::max(reach_[axis], std::abs(offset[axis]));
      jump += std::int64_t{offset[axis]} * naming_.stride(axis);
    }
    jumps_.push_back(jump);
  }
}

std::span<const std::int64_t> ProcessGraph::weights(std::span<const int> coords) const {
  std::size_t shape = 0;
  for (std::size_t bit = 0; bit < uneven_axes_.size(); ++bit) {
    const auto [axis, larger_blocks] = uneven_axes_[bit];
    if (coords[axis] < larger_blocks) shape |= std::size_t{1} << bit;
  }
  return std::span(weights_).subspan(shape * offsets_.size(), offsets_.size());
}

void ProcessGraph::advance(Coords& coords) const {
  const int dimension = naming_.dimension();
  for (int i = 0; i < dimension; ++i) {
    const int axis = naming_.order() == Order::row_major ? dimension - 1 - i : i;
    if (++coords[axis] < naming_.dims()[axis]) return;
    coords[axis] = 0;
  }
}

/// Every target is a fixed jump away, but along the axes whose end is within reach.
void ProcessGraph::find_targets(int from, const Coords& coords, std::span<int> targets) const {
  const auto for_each_overshoot = [&](bool periodic, const auto& visit) {
    for (int axis = 0; axis < naming_.dimension(); ++axis) {
      const int extent = naming_.dims()[axis];
      if (coords[axis] >= reach_[axis] && coords[axis] < extent - reach_[axis]) continue;
      if (naming_.periods()[axis] != periodic) continue;
      for (std::size_t edge = 0; edge < offsets_.size(); ++edge) {
        const int coord = coords[axis] + offsets_[edge][axis];
        if (coord < 0 || coord >= extent) visit(edge, axis, coord, extent);
      }
    }
  };
  // Modulo 2^32, as a jump may overshoot before it wraps.
  const auto add = [](int a, std::int64_t b) { return static_cast<int>(a + b); };
  for (std::size_t edge = 0; edge < offsets_.size(); ++edge)
    targets[edge] = add(from, jumps_[edge]);
  for_each_overshoot(true, [&](std::size_t edge, int axis, int coord, int extent) {
    const std::int64_t wrapped = (coord % extent + extent) % extent;
    targets[edge] = add(targets[edge], (wrapped - coord) * naming_.stride(axis));
  });
  for_each_overshoot(false, [&](std::size_t edge, int /*axis*/, int /*coord*/, int /*extent*/) {
    targets[edge] = no_rank;
  });
}

}  // namespace cartwright
