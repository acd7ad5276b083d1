#pragma once

#include <memory>

namespace cartwright {
namespace detail {
class Schedule;
}

/// A persistent operation: start it, finish it, and start it again. It keeps its Views alive, and
/// its destructor waits for it.
class Request {
 public:
  explicit Request(std::unique_ptr<detail::Schedule> schedule);
  Request(Request&&) noexcept;
  Request& operator=(Request&&) noexcept;
  ~Request();

  /// Blocks that a rank sends to itself have arrived when this returns.
  void start();

  /// Moves messages along; true when the operation is complete.
  bool test();

  void wait();

 private:
  std::unique_ptr<detail::Schedule> schedule_;
};

}  // namespace cartwright
