#include "run/server.hpp"

#include <algorithm>

namespace cartwright::detail {

void Server::serve_all() {
  // NOLINTNEXTLINE(modernize-loop-convert): what is served may open or close servers
  for (std::size_t i = 0; i < open_servers.size(); ++i) open_servers[i]->serve();
}

bool Server::any_is_abandoned() { return std::ranges::any_of(open_servers, &Server::is_abandoned); }

}  // namespace cartwright::detail
