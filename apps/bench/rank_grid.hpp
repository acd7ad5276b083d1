#pragma once

#include <cartwright/naming.hpp>

#include "bench/options.hpp"

#include <string>

namespace cartwright::bench {

/// A stencil on a process grid, as --stencil, --dimension and --periodic give them. The grid is
/// MPI_Dims_create's with the axes reversed: x has the fewest ranks, and they are consecutive.
struct RankGrid {
  RankGrid(int ranks, const Options& options);

  /// "D3Q27 on 1x2x2 ranks, periodic"
  [[nodiscard]] std::string describe() const;

  Stencil stencil;
  CartesianNaming naming;
};

}  // namespace cartwright::bench
