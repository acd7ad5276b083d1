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
  virtual ~Payload() = default;

  /// Writes data to send that differs from stamp to stamp, and spoils what is to be received.
  virtual void prepare(int stamp) = 0;

  /// Whether this rank holds what one call after `prepare(stamp)` must give.
  [[nodiscard]] virtual bool is_right(int stamp) const = 0;
};

/// Makes so many calls.
using Loop = std::function<void(int calls)>;

/// One way to do a benchmark's job.
struct Variant {
  std::shared_ptr<Payload> payload;
  Loop run;

  /// Why the MPI library may get this wrong, which then does not end the run.
  std::string known_fault = {};
};

/// Puts the loop behind the std::function, so that no indirect call is timed with each `call`.
template <class Call>
Loop in_a_loop(Call call) {
  return [call = std::move(call)](int calls) mutable {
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
struct Benchmark {
  std::string title;
  std::vector<std::int64_t> default_sizes;

  /// The bytes that one rank needs, at most.
  std::function<double(std::int64_t size)> memory;

  /// Collective.
  std::function<Trial(std::int64_t size)> set_up;

  /// Throws an InputError that names a size which would work. By default, MPI must be able to count
  /// so many bytes.
  std::function<void(std::int64_t size)> check_size = message_of;

  /// What the variant 'auto' does, for a benchmark that takes --explain.
  std::function<std::string(std::int64_t size)> explain = {};
};

}  // namespace cartwright::bench
