#pragma once

#include <cartwright/detail/backend.hpp>

#include <functional>

namespace cartwright {

/// Work on the core that goes on beside an exchange and the work on the shell. On a GPU its kernels
/// get an execution space instance of their own; on a CPU they simply run. Local.
class Overlap {
 public:
  /// What `run` launches comes after all that was launched before this.
  Overlap();
  Overlap(const Overlap&) = delete;
  Overlap& operator=(const Overlap&) = delete;

  /// Waits for it.
  ~Overlap();

  /// Calls `launch`, whose `for_each_cell`s may return before they are done.
  void run(const std::function<void()>& launch) const;

  /// Where `for_each_cell` would launch now, for your own Kokkos kernels.
  static Kokkos::DefaultExecutionSpace instance() { return detail::current_instance(); }
};

}  // namespace cartwright
