#pragma once

#include <cartwright/grid/box.hpp>
#include <cartwright/grid/halo.hpp>

#include <vector>

namespace cartwright::detail {

/// Cells of one component, or of all.
struct HaloRegion {
  static constexpr int all_components = -1;

  Box box;
  int component;
};

/// What one rank sends and receives along each edge of a halo plan's graph.
struct HaloRegions {
  std::vector<Offset> rank_offsets;
  std::vector<std::vector<HaloRegion>> sent;
  std::vector<std::vector<HaloRegion>> received;
};

/// `reads` is the plan's stencil, repeated to its depth. Along the `extension`, the places on the
/// upper walls read too. Collective, so that all ranks have the
/// same offsets.
HaloRegions find_halo_regions(const Communicator& comm, const Decomposition& blocks,
                              const HaloSpec& spec, const Stencil& reads, Axes extension);

}  // namespace cartwright::detail
