#pragma once

#include <cartwright/mapping/machine.hpp>

#include <span>
#include <vector>

namespace cartwright {

/// For each rank of a node, the index of its GPU: the nearest one that has not its share of the
/// ranks yet.
std::vector<int> assign_gpus(std::span<const Location> ranks, std::span<const Location> gpus);

}  // namespace cartwright
