#pragma once

#include "network/chooser.hpp"

#include <map>

namespace cartwright::detail {

/// One rank's place in the tree from an origin, which is that of a short wide-area broadcast.
struct Route {
  int parent = RankForest::none;
  std::vector<int> children = {};
  std::vector<int> subtree_sizes = {};  // by child
  std::vector<int> order = {};          // on the origin: itself, and then each child's subtree
};

/// Works out each route when it is first needed.
class Routes {
 public:
  Routes(std::shared_ptr<Chooser> chooser, int self) : chooser_(std::move(chooser)), self_(self) {}

  const Route& from(int origin);

 private:
  std::shared_ptr<Chooser> chooser_;
  int self_;
  std::map<int, Route> routes_;
};

}  // namespace cartwright::detail
