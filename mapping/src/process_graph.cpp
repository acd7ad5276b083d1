#include <cartwright/mapping/process_graph.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "halo_shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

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
  find_least_weights();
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

  // Blocks of one shape share a row. Even cuts give two extents an axis at most.
  std::vector<std::vector<int>> kinds(naming_.dimension());
  row_steps_.resize(naming_.dimension());
  int shapes = 1;
  for (int axis = 0; axis < naming_.dimension(); ++axis) {
    for (int coord = 0; coord < naming_.dims()[axis]; ++coord) {
      const int extent = blocks.block_extent(axis, coord);
      const auto kind = std::ranges::find(kinds[axis], extent) - kinds[axis].begin();
      if (kind == std::ssize(kinds[axis])) kinds[axis].push_back(extent);
      row_steps_[axis].push_back(static_cast<int>(kind) * shapes);
    }
    shapes *= static_cast<int>(kinds[axis].size());
  }
  for (int shape = 0; shape < shapes; ++shape) {
    double total = 0;
    std::vector<int> extents;
    for (std::size_t rest = shape; const std::vector<int>& along : kinds) {
      extents.push_back(along[rest % along.size()]);
      rest /= along.size();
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
  find_least_weights();
}

ProcessGraph ProcessGraph::thinned(std::span<const double> shares) const {
  if (shares.size() != size() * offsets_.size()) {
    throw Error(fmt::format("{} positions with {} offsets need {} shares, not {}", size(),
                            offsets_.size(), size() * offsets_.size(), shares.size()));
  }
  ProcessGraph result = *this;
  result.row_steps_.assign(naming_.dimension(), {});
  for (int axis = 0; axis < naming_.dimension(); ++axis) {
    for (int coord = 0; coord < naming_.dims()[axis]; ++coord)
      result.row_steps_[axis].push_back(coord * naming_.stride(axis));
  }
  result.weights_.clear();
  Coords coords(naming_.dimension(), 0);
  for (int from = 0; from < size(); ++from, advance(coords)) {
    for (const std::int64_t whole : weights(coords)) {
      const double share = shares[result.weights_.size()];
      result.weights_.push_back(std::llround(share * static_cast<double>(whole)));
    }
  }
  result.find_least_weights();
  return result;
}

void ProcessGraph::find_least_weights() {
  least_weights_.assign(offsets_.size(), std::numeric_limits<std::int64_t>::max());
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    std::int64_t& least = least_weights_[index % offsets_.size()];
    least = std::min(least, weights_[index]);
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
  std::size_t row = 0;
  for (std::size_t axis = 0; axis < row_steps_.size(); ++axis)
    row += row_steps_[axis][coords[axis]];
  return std::span(weights_).subspan(row * offsets_.size(), offsets_.size());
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
