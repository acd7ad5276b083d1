#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/mapping/balance.hpp>

namespace cartwright {

/// The grid of `spec`, with the process grid, cuts and placement that share out `work` best. That
/// has a weight of 0 or more for each cell, and lies on any grid of the same cells and ranks. If
/// `spec` gives `dims` or `cuts`, they are kept. Collective.
Grid balanced(const Communicator& comm, const GridSpec& spec, const Field<float>& work,
              Halos halos = Halos::whole);

/// The same with the ranks and the GridSpec of the grid that `work` lies on, without that one's
/// `cuts`. `redistribute` then moves fields to the new grid. Collective.
Grid balanced(const Field<float>& work, Halos halos = Halos::whole);

/// The busiest rank's work over the mean, on the grid that `work` lies on. Collective.
double imbalance(const Field<float>& work);

}  // namespace cartwright
