#include <cartwright/comm/blocking_section.hpp>
#include <cartwright/detail/server.hpp>

#include "network/chooser.hpp"
#include "running/operation.hpp"
#include "state/state.hpp"

#include <algorithm>

namespace cartwright::detail {

Server::Server(const Communicator& ranks)
    : comm_(private_copy(BlockingSection(ranks).handle())),
      rank_(ranks.rank()),
      chooser_(ranks.state().group->chooser) {}

Server::~Server() { const CommHandle freed(comm_); }

const Route& Server::route_from(int origin) {
  if (const auto known = routes_.find(origin); known != routes_.end()) return known->second;
  const RankForest tree = chooser_->broadcast_tree(origin);
  Route route{tree.parent(rank_), tree.children(rank_)};
  for (const int child : route.children)
    route.subtree_sizes.push_back(static_cast<int>(tree.subtree(child).size()));
  if (origin == rank_) route.order = tree.subtree(rank_);
  return routes_[origin] = std::move(route);
}

void Server::wait_until(const std::function<bool()>& is_done) { Operation::wait_until(is_done); }
void Server::take_turn() { Operation::serve_duties(); }
void Server::end_job(const std::exception_ptr& failure) { end_job_for_lost_failure(failure); }

void Server::serve_all() {
  // NOLINTNEXTLINE(modernize-loop-convert): what is served may open or close servers
  for (std::size_t i = 0; i < open_servers.size(); ++i) open_servers[i]->serve();
}

bool Server::any_is_abandoned() { return std::ranges::any_of(open_servers, &Server::is_abandoned); }

}  // namespace cartwright::detail
