#include "network/traffic.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <tuple>

namespace cartwright::detail {
namespace {

std::vector<std::size_t> by_ends(const std::vector<Trip>& trips) {
  std::vector<std::size_t> order(trips.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return std::pair(trips[i].from, trips[i].to); });
  return order;
}

std::size_t items_in(const Schedule& schedule) {
  std::size_t items = schedule.rounds.size();
  for (const Round& round : schedule.rounds) {
    for (const Message& message : round.sends) items += message.blocks.size();
    for (const Message& message : round.receives) items += message.blocks.size();
  }
  return items;
}

}  // namespace

class Traffic::Run {
 public:
  Run(const Traffic& traffic, LinkModel& model)
      : traffic_(traffic),
        model_(model),
        ranks_(traffic.first_stages_.size() - 1),
        trips_(traffic.trips_.size()) {}

  double seconds() {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      ranks_[rank].next_stage = traffic_.first_stages_[rank];
      events_.emplace(0, false, rank);
    }
    while (!events_.empty()) {
      const auto [now, is_trip, index] = events_.top();
      events_.pop();
      is_trip ? carry(index, now) : begin_stage(index, now);
    }
    if (ranks_done_ < ranks_.size()) throw std::logic_error("the schedules deadlock");
    return std::ranges::max(ranks_, {}, &RankState::busy_until).busy_until;
  }

 private:
  struct RankState {
    std::size_t next_stage = 0;
    std::size_t pending = 0;
    double busy_until = 0;
  };
  struct TripState {
    bool sent = false;
    bool expected = false;
    bool carried = false;
    double arrival = 0;
  };

  void begin_stage(std::size_t index, double now) {
    RankState& rank = ranks_[index];
    if (rank.next_stage == traffic_.first_stages_[index + 1]) {
      ++ranks_done_;
      return;
    }
    const Stage& stage = traffic_.stages_[rank.next_stage++];
    const Stage& next = traffic_.stages_[rank.next_stage];
    rank.pending =
        1 + next.first_trip - stage.first_trip + next.first_receive - stage.first_receive;
    double clock = now;
    for (std::size_t trip = stage.first_trip; trip < next.first_trip; ++trip) {
      trips_[trip].sent = true;
      if (trips_[trip].expected || !model_.waits_for_receiver()) events_.emplace(clock, true, trip);
      clock += model_.overheads(traffic_.trips_[trip]).sender;
    }
    for (std::size_t i = stage.first_receive; i < next.first_receive; ++i) {
      const std::size_t trip = traffic_.receives_[i];
      trips_[trip].expected = true;
      clock += model_.overheads(traffic_.trips_[trip]).receiver;
      if (trips_[trip].carried) {
        finish(index, trips_[trip].arrival);
      } else if (trips_[trip].sent && model_.waits_for_receiver()) {
        events_.emplace(now, true, trip);
      }
    }
    finish(index, clock);
  }

  void carry(std::size_t index, double now) {
    const Trip& trip = traffic_.trips_[index];
    const LinkModel::AtEnds done = model_.carry(trip, now);
    trips_[index].carried = true;
    trips_[index].arrival = done.receiver;
    finish(trip.from, done.sender);
    if (trips_[index].expected) finish(trip.to, done.receiver);
  }

  void finish(std::size_t index, double time) {
    RankState& rank = ranks_[index];
    rank.busy_until = std::max(rank.busy_until, time);
    if (--rank.pending == 0) events_.emplace(rank.busy_until, false, index);
  }

  // At one time, ranks begin their rounds before messages leave, and those in their senders' order.
  using Event = std::tuple<double, bool, std::size_t>;

  const Traffic& traffic_;
  LinkModel& model_;
  std::vector<RankState> ranks_;
  std::vector<TripState> trips_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::size_t ranks_done_ = 0;
};

std::optional<Traffic> Traffic::of(int ranks, const Schedules& schedules, std::size_t most_items) {
  // Two ranks, of which one at most is the root, show early if there is no hope.
  const auto is_too_busy = [&](int rank) { return items_in(schedules(rank)) > most_items / ranks; };
  if (is_too_busy(ranks / 2) && is_too_busy(ranks - 1)) return std::nullopt;
  Traffic traffic;
  std::vector<Trip> expected;
  std::size_t items = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const Schedule schedule = schedules(rank);
    items += items_in(schedule);
    if (items > most_items) return std::nullopt;
    traffic.first_stages_.push_back(traffic.stages_.size());
    for (const Round& round : schedule.rounds) {
      if (round.sends.empty() && round.receives.empty()) continue;
      traffic.stages_.push_back({traffic.trips_.size(), expected.size()});
      for (const Message& sent : round.sends)
        traffic.trips_.push_back({rank, sent.peer, static_cast<double>(sent.bytes())});
      for (const Message& awaited : round.receives)
        expected.push_back({awaited.peer, rank, static_cast<double>(awaited.bytes())});
    }
  }
  traffic.first_stages_.push_back(traffic.stages_.size());
  traffic.stages_.push_back({traffic.trips_.size(), expected.size()});
  traffic.match(expected);
  return traffic;
}

void Traffic::match(const std::vector<Trip>& expected) {
  const std::vector<std::size_t> sent = by_ends(trips_);
  const std::vector<std::size_t> awaited = by_ends(expected);
  const auto agree = [&](std::size_t out, std::size_t in) {
    return trips_[out].from == expected[in].from && trips_[out].to == expected[in].to &&
           trips_[out].bytes == expected[in].bytes;
  };
  if (!std::ranges::equal(sent, awaited, agree))
    throw std::logic_error("the schedules disagree on a message");
  receives_.resize(sent.size());
  for (std::size_t i = 0; i < sent.size(); ++i) receives_[awaited[i]] = sent[i];
}

double Traffic::seconds(LinkModel& model) const { return Run(*this, model).seconds(); }

}  // namespace cartwright::detail
