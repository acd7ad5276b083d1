#pragma once

#include <cartwright/mapping/process_graph.hpp>

#include "search/adjacency.hpp"

#include <functional>

namespace cartwright::detail {

/// Some positions of a process grid, to be shared among parts.
struct BandProblem {
  const ProcessGraph& graph;
  std::span<const int> positions;
  std::span<const int> sizes;
  const Parts& components;  // by index into `positions`; may be empty
};

/// Band multisection: the positions are cut into bands along one direction, each band into bands
/// along the next, and so on down to single parts. A band holds whole parts and so may end in a
/// step, which makes uneven parts and prime extents no special case.
///
/// The directions are the grid's axes and, if it has other ones, those of the stencil's own
/// lattice. It offers the `most` cuts that look best, and one that keeps small components whole.
void offer_bands(const BandProblem& problem, int most, const std::function<void(Parts)>& offer);

}  // namespace cartwright::detail
