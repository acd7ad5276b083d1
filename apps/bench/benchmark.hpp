#pragma once

#include "bench/plain_mpi.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace cartwright::bench {

/// The memory that a variant works on. Both calls are local.
class Payload {
 public:
  Payload() = default;
  Payload(const Payload&) = delete;
  Payload& operator=(const Payload&) = delete;
  virtual ~Payload() = default;

  /// Writes data to send that differs from stamp to stamp, and spoils what is to be received.
  virtual void prepare(int stamp) = 0;

  /// Whether this rank holds what one call after `prepare(stamp)` must give.
  [[nodiscard]] virtual bool is_right(int stamp) const = 0;
};

/// One way to do a benchmark's job.
struct Variant {
  std::shared_ptr<Payload> payload;
  std::function<void(int calls)> run;

  /// Why the MPI library may get this wrong, which then does not end the run.
  std::string known_fault = {};
};

/// Puts the loop behind the std::function, so that no indirect call is timed with each `call`.
template <class Call>
std::function<void(int)> in_a_loop(Call call) {
  return [call = std::move(call)](int calls) {
    for (int i = 0; i < calls; ++i) call();
  };
}

/// A benchmark at one size, with its memory allocated.
struct Trial {
  std::string shape;  ///< for the table
  std::int64_t bytes;
  std::function<Variant(const std::string& name)> make_variant;  ///< collective
  int trips = 1;  ///< the time that is reported is that of a call, divided by this
};

/// A size is a value of --bytes or of --cells, whichever the benchmark takes.
class Benchmark {
 public:
  Benchmark() = default;
  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;
  virtual ~Benchmark() = default;

  [[nodiscard]] virtual std::string title() const = 0;
  [[nodiscard]] virtual std::vector<std::int64_t> default_sizes() const = 0;

  /// Throws an InputError that names a size which would work. By default, MPI must be able to count
  /// so many bytes.
  virtual void check_size(std::int64_t size) const { static_cast<void>(Message(size)); }

  /// The bytes that one rank needs, at most.
  [[nodiscard]] virtual double memory(std::int64_t size) const = 0;

  /// Collective.
  [[nodiscard]] virtual Trial set_up(std::int64_t size) const = 0;

  /// What the variant 'auto' does, for a benchmark that takes --explain.
  [[nodiscard]] virtual std::string explain(std::int64_t /*size*/) const { return {}; }
};

}  // namespace cartwright::bench
