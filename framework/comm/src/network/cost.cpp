#include "network/cost.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

// A mailbox bypasses MPI, and leaves this share of what a message within a node costs beside its
// bytes.
constexpr double mailbox_share = 1.0 / 8;

// A byte that is sent in a later round travels beside none of the earlier ones.
constexpr double later_round_factor = 1.5;

}  // namespace

Cost cost_of(const Schedule& schedule, const Network& network, int rank, bool shared_memory) {
  Cost cost;
  double factor = 1;
  for (const Round& round : schedule.rounds) {
    double latency = 0;
    for (const Message& message : round.sends) {
      const PLogP& link = network.link(rank, message.peer);
      const bool by_mailbox = shared_memory && &link == &network.level(LinkLevel::node);
      const double share = by_mailbox ? mailbox_share : 1;
      latency = std::max(latency, share * link.latency);
      cost.overhead += share * link.seconds_per_message();
      cost.volume += factor * static_cast<double>(message.bytes()) * link.seconds_per_byte();
    }
    cost.overhead += latency;
    if (!round.sends.empty()) factor = later_round_factor;
  }
  return cost;
}

}  // namespace cartwright::detail
