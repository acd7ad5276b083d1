#include "bench/stopwatch.hpp"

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

}  // namespace

Stopwatch::Stopwatch(MPI_Comm comm) : comm_(comm), buffer_(sizes.back()) {}

template <class Value>
Value Stopwatch::agreed(const Roles& roles, Value value) const {
  if (rank_ != roles.from) {
    MPI_Recv(&value, sizeof value, MPI_BYTE, roles.from, verdict, comm_, MPI_STATUS_IGNORE);
    return value;
  }
  for (const int target : roles.targets)
    MPI_Send(&value, sizeof value, MPI_BYTE, target, verdict, comm_);
  return value;
}

// The first trial opens connections, and uses up any burst that a link lets pass.
template <class Trial>
double Stopwatch::repeated(const Roles& roles, const Trial& trial) {
  trial();
  std::vector<double> results;
  const double start = MPI_Wtime();
  for (bool goes_on = true; goes_on;) {
    results.push_back(trial());
    goes_on = agreed(roles, results.size() < 2 || (results.size() < most_trials &&
                                                   MPI_Wtime() - start < seconds_for_trials));
  }
  std::ranges::sort(results);
  return agreed(roles, results[(results.size() - 1) / 2]);
}

std::pair<double, double> Stopwatch::ping(const Roles& roles, int bytes, int messages) {
  if (rank_ != roles.from) {
    for (int i = 0; i < messages; ++i)
      MPI_Recv(buffer_.data(), bytes, MPI_BYTE, roles.from, data, comm_, MPI_STATUS_IGNORE);
    MPI_Send(nullptr, 0, MPI_BYTE, roles.from, answer, comm_);
    return {};
  }
  std::vector<MPI_Request> sends(roles.targets.size());
  const double start = MPI_Wtime();
  for (std::size_t i = 0; i < sends.size(); ++i) {
    for (int sent = 1; sent < messages; ++sent)
      MPI_Send(buffer_.data(), bytes, MPI_BYTE, roles.targets[i], data, comm_);
    MPI_Isend(buffer_.data(), bytes, MPI_BYTE, roles.targets[i], data, comm_, &sends[i]);
  }
  const double starting = seconds_since(start);
  MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
  for (const int target : roles.targets)
    MPI_Recv(nullptr, 0, MPI_BYTE, target, answer, comm_, MPI_STATUS_IGNORE);
  return {seconds_since(start), starting};
}

/// Asks for a message, and receives it only when it has had time to come.
double Stopwatch::receive_overhead(const Roles& roles, int bytes, double round_trip) {
  if (rank_ != roles.from) {
    MPI_Recv(nullptr, 0, MPI_BYTE, roles.from, answer, comm_, MPI_STATUS_IGNORE);
    MPI_Send(buffer_.data(), bytes, MPI_BYTE, roles.from, data, comm_);
    return 0;
  }
  MPI_Send(nullptr, 0, MPI_BYTE, roles.targets[0], answer, comm_);
  const double due = MPI_Wtime() + 1.2 * round_trip;
  while (MPI_Wtime() < due) std::this_thread::yield();
  const double start = MPI_Wtime();
  MPI_Recv(buffer_.data(), bytes, MPI_BYTE, roles.targets[0], data, comm_, MPI_STATUS_IGNORE);
  return seconds_since(start);
}

/// Sends ever more empty messages in a row, until the one round trip hardly counts.
RunTiming Stopwatch::empty_run(const Roles& roles, double round_trip) {
  for (int messages = 256;; messages *= 4) {
    const double seconds = repeated(roles, [&] { return ping(roles, 0, messages).first; });
    if (seconds > 20 * round_trip || messages >= most_empty_messages) return {messages, seconds};
  }
}

PLogP Stopwatch::measure(const Roles& roles) {
  std::vector<SizeTimings> timings;
  for (const int bytes : sizes) {
    double sending = HUGE_VAL;
    const double trip = repeated(roles, [&] {
      const auto [whole, starting] = ping(roles, bytes);
      sending = std::min(sending, starting);
      return whole;
    });
    const double receiving = repeated(roles, [&] { return receive_overhead(roles, bytes, trip); });
    timings.push_back({static_cast<double>(bytes), trip, sending, receiving});
    // All gaps rest on the empty trip, so it is timed again and again, in the hope of a quiet
    // spell.
    double& empty = timings.front().round_trip;
    empty = std::min(empty, repeated(roles, [&] { return ping(roles, 0).first; }));
    if (bytes >= least_longest_size && trip > long_enough) break;
  }
  return estimate_parameters(timings, empty_run(roles, timings.front().round_trip));
}

void Stopwatch::publish(std::span<double> values, int from) const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, from, comm_, &request);
  int done = 0;
  while (MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

PLogP Stopwatch::parameters(int from, int to) {
  std::vector<double> values;
  if (rank_ == from || rank_ == to) {
    const PLogP measured = measure({from, {to}});
    values.push_back(measured.latency);
    for (const auto& [bytes, sending, receiving, gap] : measured.samples)
      values.insert(values.end(), {bytes, sending, receiving, gap});
  }
  values.resize(1 + 4 * sizes.size(), -1);
  publish(values, from);
  PLogP result{values[0], {}};
  for (std::size_t i = 1; i < values.size() && values[i] >= 0; i += 4)
    result.samples.push_back({values[i], values[i + 1], values[i + 2], values[i + 3]});
  return result;
}

double Stopwatch::round_trip(int from, const std::vector<int>& targets, int bytes) {
  const Roles roles{from, targets};
  double seconds = 0;
  if (rank_ == from || std::ranges::count(targets, rank_) > 0)
    seconds = repeated(roles, [&] { return ping(roles, bytes).first; });
  publish({&seconds, 1}, from);
  return seconds;
}

}  // namespace cartwright::bench
