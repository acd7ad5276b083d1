#include "schedules/cost.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

// What a message costs beside its bytes.
constexpr double through_mailbox = 256;
constexpr double within_node = 2048;
constexpr double between_nodes = 8192;

// A byte that is sent in a later round travels beside none of the earlier ones.
constexpr double later_round_factor = 1.5;

}  // namespace

Cost cost_of(const Schedule& schedule, const Machine& machine, int rank, bool shared_memory) {
  const int node = machine.location(rank).node;
  Cost cost;
  double factor = 1;
  for (const Round& round : schedule.rounds) {
    double latency = 0;
    for (const Message& message : round.sends) {
      const double overhead = machine.location(message.peer).node != node ? between_nodes
                              : shared_memory                             ? through_mailbox
                                                                          : within_node;
      latency = std::max(latency, overhead);
      cost.overhead += overhead;
      cost.volume += factor * static_cast<double>(message.bytes());
    }
    cost.overhead += latency;
    if (!round.sends.empty()) factor = later_round_factor;
  }
  return cost;
}

}  // namespace cartwright::detail
