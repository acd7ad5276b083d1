#pragma once

#include "network/site_routes.hpp"

namespace cartwright::detail {

/// The site of each node, numbered as they first appear. Nodes are in one site if a message between
/// them takes less than three times as long as between the nearest two. It asks for the time of a
/// pair once at most, and for a few times as many pairs as there are nodes times sites.
std::vector<int> find_sites(int nodes, const LinkCost& seconds);

}  // namespace cartwright::detail
