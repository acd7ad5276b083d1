#pragma once

#include <functional>
#include <vector>

namespace cartwright::bench {

/// The site of each node, numbered as they first appear. Nodes are in one site if a message between
/// them takes less than three times as long as between the nearest two. It asks for the time of a
/// pair once at most, and for a few times as many pairs as there are nodes times sites.
std::vector<int> find_sites(int nodes, const std::function<double(int, int)>& seconds);

}  // namespace cartwright::bench
