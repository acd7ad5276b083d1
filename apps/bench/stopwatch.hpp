#pragma once

// Times messages between two ranks, or three. All ranks make each call and get its result; those
// that have no part in it sleep, so that they take no processor from the others.

#include <cartwright/mapping/mpi.hpp>

#include "bench/estimates.hpp"

#include <span>

namespace cartwright::bench {

class Stopwatch {
 public:
  explicit Stopwatch(MPI_Comm comm);

  PLogP parameters(int from, int to);

  /// The time until each of the targets has answered a message of its own with an empty one.
  double round_trip(int from, const std::vector<int>& targets, int bytes);

 private:
  struct Roles {
    int from;
    std::vector<int> targets;
  };

  /// The value that `from` has.
  template <class Value>
  Value agreed(const Roles& roles, Value value) const;

  /// The median of what `trial` returns on `from`, which decides when there are enough.
  template <class Trial>
  double repeated(const Roles& roles, const Trial& trial);

  /// Returns the round trip and the time spent in starting the sends.
  std::pair<double, double> ping(const Roles& roles, int bytes, int messages = 1);
  double receive_overhead(const Roles& roles, int bytes, double round_trip);
  RunTiming empty_run(const Roles& roles, double round_trip);
  PLogP measure(const Roles& roles);
  void publish(std::span<double> values, int from) const;

  MPI_Comm comm_;
  int rank_ = rank_in(comm_);
  std::vector<std::byte> buffer_;
};

}  // namespace cartwright::bench
