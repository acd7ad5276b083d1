#pragma once

#include <cartwright/mapping/process_grid.hpp>
#include <cartwright/mapping/work.hpp>

#include <string>
#include <vector>

namespace cartwright {

/// Which cells of a halo are sent.
enum class Halos {
  whole,
  where_work,  ///< none of weight 0, as in a flow that stores only its fluid
};

/// A grid to cut. An empty list takes the default.
struct CutRequest {
  std::vector<int> cells;
  Stencil stencil;
  std::vector<bool> periodic = {};        ///< by default no axis is
  std::vector<int> dims = {};             ///< the process grid; by default it is chosen
  Cuts cuts = {};                         ///< by default they are chosen; they also set `dims`
  Objective objective = Objective::time;  ///< of the placement
  std::vector<HaloLoad> loads = {};       ///< by default one field that is read with `stencil`
  Halos halos = Halos::whole;
};

/// Blocks, and what they mean for the work.
struct Balance {
  Decomposition blocks;
  double imbalance;  ///< the busiest block's work over the mean
  /// For ProcessGraph::thinned, or nothing if the halos are whole.
  std::vector<double> shares = {};
};

/// The process grid that `cuts` make if an empty list leaves its axis whole.
std::vector<int> dims_of(const Cuts& cuts);

/// The cuts that were asked for, or else even ones, for cells that are all alike. Throws an
/// InputError if the cuts do not suit the ranks, or leave a block thinner than the stencil reaches.
Balance balance(const CutRequest& request, const Machine& machine);

/// Chooses the process grid and its cuts so that the blocks share the work, in 1 to 3 axes. Cuts
/// stay even unless others are clearly faster. The result depends on the arguments alone.
Balance balance(const CutRequest& request, const Machine& machine, const WorkSums& work);

/// One line for users: the cuts along each axis, and the imbalance.
std::string describe_cuts(const Decomposition& blocks, double imbalance);

}  // namespace cartwright
