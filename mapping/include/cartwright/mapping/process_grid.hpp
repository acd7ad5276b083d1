#pragma once

#include <cartwright/mapping/decomposition.hpp>
#include <cartwright/mapping/placement.hpp>
#include <cartwright/mapping/process_graph.hpp>
#include <cartwright/stencil.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cartwright {

/// Cuts `cells` for `ranks` ranks so that no cut makes a block thinner than the stencil's reach.
/// Given `dims`, it checks them. Otherwise it chooses the process grid whose busiest rank has the
/// least to compute and exchange. A refusal names a rank count that works.
Decomposition decompose(const std::vector<int>& cells, const Stencil& stencil, int ranks,
                        const std::vector<bool>& periodic = {}, const std::vector<int>& dims = {});

/// The same, but it also places the best few process grids and counts what leaves the nodes. Given
/// `loads`, whose stencils reach no further than `stencil`, it counts their bytes.
Decomposition decompose(const std::vector<int>& cells, const Stencil& stencil,
                        const Machine& machine, const std::vector<bool>& periodic = {},
                        const std::vector<int>& dims = {}, Objective objective = Objective::time,
                        const std::vector<HaloLoad>& loads = {});

/// The process grid with the least sum of weight times extent, factored level by level from the
/// outermost, such as nodes and then ranks on each (Niethammer and Rabenseifner, EuroMPI 2019).
std::vector<int> weighted_dims(std::vector<double> weights, std::span<const int> level_sizes);

/// A smaller job, with its process grid.
struct FewerRanks {
  int ranks;
  std::vector<int> dims;
  double speedup;  ///< modelled, not measured
};

/// A slightly smaller job that factors so much better that it should be faster, if there is one.
std::optional<FewerRanks> advise_fewer_ranks(const Decomposition& blocks, const Stencil& stencil,
                                             const Machine& machine);

/// One line for users: the rank count to try, and what it should gain.
std::string describe(const FewerRanks& advice);

}  // namespace cartwright
