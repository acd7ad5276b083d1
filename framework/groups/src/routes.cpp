#include "routes.hpp"

namespace cartwright::detail {

const Route& Routes::from(int origin) {
  if (const auto known = routes_.find(origin); known != routes_.end()) return known->second;
  const RankForest tree = chooser_->broadcast_tree(origin);
  Route route{tree.parent(self_), tree.children(self_)};
  for (const int child : route.children)
    route.subtree_sizes.push_back(static_cast<int>(tree.subtree(child).size()));
  if (origin == self_) route.order = tree.subtree(self_);
  return routes_[origin] = std::move(route);
}

}  // namespace cartwright::detail
