#include "bench/stopwatch.hpp"

#include <cartwright/mapping/mpi.hpp>

#include "bench/estimates.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

namespace cartwright::bench {
namespace {

constexpr std::array sizes{0, 64, 1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22};
constexpr int least_longest_size = 1 << 18;
constexpr double long_enough = 0.1;  // a round trip after which no longer message is tried

constexpr std::size_t most_trials = 41;
constexpr double seconds_for_trials = 0.02;
constexpr int most_empty_messages = 1 << 14;

enum Tag { data, answer, verdict };

/// Never 0, however coarse the clock is.
double seconds_since(double start) { return std::max(MPI_Wtime() - start, MPI_Wtick()); }

/// For the ranks that take part: `from` sends, and the targets answer.
struct Stopwatch {
  /// The value that `from` has.
  template <class Value>
  Value agreed(Value value) const {
    if (rank != from) {
      MPI_Recv(&value, sizeof value, MPI_BYTE, from, verdict, comm, MPI_STATUS_IGNORE);
      return value;
    }
    for (const int target : targets)
      MPI_Send(&value, sizeof value, MPI_BYTE, target, verdict, comm);
    return value;
  }

  /// The median of what `trial` returns on `from`, which decides when there are enough. The first
  /// trial opens connections, and uses up any burst that a link lets pass.
  template <class Trial>
  double repeated(const Trial& trial) {
    trial();
    std::vector<double> results;
    const double start = MPI_Wtime();
    for (bool goes_on = true; goes_on;) {
      results.push_back(trial());
      goes_on = agreed(results.size() < 2 ||
                       (results.size() < most_trials && MPI_Wtime() - start < seconds_for_trials));
    }
    std::ranges::sort(results);
    return agreed(results[(results.size() - 1) / 2]);
  }

  /// Returns the round trip and the time spent in starting the sends.
  std::pair<double, double> ping(int bytes, int messages = 1) {
    if (rank != from) {
      for (int i = 0; i < messages; ++i)
        MPI_Recv(buffer.data(), bytes, MPI_BYTE, from, data, comm, MPI_STATUS_IGNORE);
      MPI_Send(nullptr, 0, MPI_BYTE, from, answer, comm);
      return {};
    }
    std::vector<MPI_Request> sends(targets.size());
    const double start = MPI_Wtime();
    for (std::size_t i = 0; i < sends.size(); ++i) {
      for (int sent = 1; sent < messages; ++sent)
        MPI_Send(buffer.data(), bytes, MPI_BYTE, targets[i], data, comm);
      MPI_Isend(buffer.data(), bytes, MPI_BYTE, targets[i], data, comm, &sends[i]);
    }
    const double starting = seconds_since(start);
    MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
    for (const int target : targets)
      MPI_Recv(nullptr, 0, MPI_BYTE, target, answer, comm, MPI_STATUS_IGNORE);
    return {seconds_since(start), starting};
  }

  /// Asks for a message, and receives it only when it has had time to come.
  double receive_overhead(int bytes, double round_trip) {
    if (rank != from) {
      MPI_Recv(nullptr, 0, MPI_BYTE, from, answer, comm, MPI_STATUS_IGNORE);
      MPI_Send(buffer.data(), bytes, MPI_BYTE, from, data, comm);
      return 0;
    }
    MPI_Send(nullptr, 0, MPI_BYTE, targets[0], answer, comm);
    const double due = MPI_Wtime() + 1.2 * round_trip;
    while (MPI_Wtime() < due) std::this_thread::yield();
    const double start = MPI_Wtime();
    MPI_Recv(buffer.data(), bytes, MPI_BYTE, targets[0], data, comm, MPI_STATUS_IGNORE);
    return seconds_since(start);
  }

  /// Sends ever more empty messages in a row, until the one round trip hardly counts.
  RunTiming empty_run(double round_trip) {
    for (int messages = 256;; messages *= 4) {
      const double seconds = repeated([&] { return ping(0, messages).first; });
      if (seconds > 20 * round_trip || messages >= most_empty_messages) return {messages, seconds};
    }
  }

  PLogP measure() {
    std::vector<SizeTimings> timings;
    for (const int bytes : sizes) {
      double sending = HUGE_VAL;
      const double trip = repeated([&] {
        const auto [whole, starting] = ping(bytes);
        sending = std::min(sending, starting);
        return whole;
      });
      const double receiving = repeated([&] { return receive_overhead(bytes, trip); });
      timings.push_back({static_cast<double>(bytes), trip, sending, receiving});
      // All gaps rest on the empty trip, so it is timed again and again, in the hope of a quiet
      // spell.
      double& empty = timings.front().round_trip;
      empty = std::min(empty, repeated([&] { return ping(0).first; }));
      if (bytes >= least_longest_size && trip > long_enough) break;
    }
    return estimate_parameters(timings, empty_run(timings.front().round_trip));
  }

  MPI_Comm comm;
  int from;
  std::vector<int> targets;
  std::vector<std::byte> buffer;  ///< for the longest message
  int rank = rank_in(comm);
};

/// A broadcast for which ranks sleep.
template <class Value>
void publish(MPI_Comm comm, int from, Value* values, std::size_t count = 1) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(values, static_cast<int>(count * sizeof(Value)), MPI_BYTE, from, comm, &request);
  int done = 0;
  while (MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

PLogP time_link(MPI_Comm comm, int from, int to) {
  PLogP link{};
  if (rank_in(comm) == from || rank_in(comm) == to)
    link = Stopwatch{comm, from, {to}, std::vector<std::byte>(sizes.back())}.measure();
  std::size_t count = link.samples.size();
  publish(comm, from, &count);
  link.samples.resize(count);
  publish(comm, from, link.samples.data(), count);
  publish(comm, from, &link.latency);
  return link;
}

double time_round_trip(MPI_Comm comm, int from, const std::vector<int>& targets, int bytes) {
  double seconds = 0;
  if (rank_in(comm) == from || std::ranges::count(targets, rank_in(comm)) > 0) {
    Stopwatch stopwatch{comm, from, targets, std::vector<std::byte>(bytes)};
    seconds = stopwatch.repeated([&] { return stopwatch.ping(bytes).first; });
  }
  publish(comm, from, &seconds);
  return seconds;
}

}  // namespace cartwright::bench
