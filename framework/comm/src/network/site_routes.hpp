#pragma once

// Trees and rings of sites that keep off slow links. They are good, though not always the best:
// finding those is as hard as the travelling salesman's problem.

#include "schedules/tree.hpp"

#include <functional>

namespace cartwright::detail {

/// The same both ways.
using LinkCost = std::function<double(int, int)>;

/// Grows from the root along the cheapest links, to at most `degree` children a site.
TreeEdges cheap_tree(int sites, int root, int degree, const LinkCost& cost);

std::vector<int> cheap_ring(int sites, const LinkCost& cost);

}  // namespace cartwright::detail
