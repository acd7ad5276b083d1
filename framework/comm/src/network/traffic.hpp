#pragma once

// Prices the schedules of all ranks by following their messages through a model of the network.
// Local copies and arithmetic are free.

#include "schedules/schedule.hpp"

#include <functional>

namespace cartwright::detail {

using Schedules = std::function<Schedule(int rank)>;

struct Trip {
  int from;
  int to;
  double bytes;
};

/// A network, which remembers when its parts are busy.
class LinkModel {
 public:
  LinkModel() = default;
  LinkModel(const LinkModel&) = delete;
  LinkModel& operator=(const LinkModel&) = delete;
  virtual ~LinkModel() = default;

  /// Whether a message starts only when both ends have come to it.
  [[nodiscard]] virtual bool waits_for_receiver() const = 0;

  struct AtEnds {
    double sender = 0;
    double receiver = 0;
  };

  /// How long the message keeps the ranks from other work.
  [[nodiscard]] virtual AtEnds overheads(const Trip& /*trip*/) const { return {}; }

  /// When each end is done with a message that is ready `now`. Calls come in the order of time.
  virtual AtEnds carry(const Trip& trip, double now) = 0;
};

class Traffic {
 public:
  /// Nothing if the schedules have more than `most_items` rounds and blocks in all. Throws a
  /// std::logic_error if the ends of a message disagree.
  static std::optional<Traffic> of(int ranks, const Schedules& schedules, std::size_t most_items);

  /// Until the last rank is done. Throws a std::logic_error for a deadlock.
  [[nodiscard]] double seconds(LinkModel& model) const;

  [[nodiscard]] const std::vector<Trip>& trips() const { return trips_; }

 private:
  class Run;

  /// A round's sends and receives begin here, and end where those of the next begin.
  struct Stage {
    std::size_t first_trip;
    std::size_t first_receive;
  };

  void match(const std::vector<Trip>& expected);

  std::vector<Trip> trips_;            // in the order of their senders' rounds
  std::vector<std::size_t> receives_;  // the trips, in the order of their receivers' rounds
  std::vector<Stage> stages_;
  std::vector<std::size_t> first_stages_;  // by rank
};

}  // namespace cartwright::detail
