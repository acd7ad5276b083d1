#pragma once

#include <cartwright/grid/halo.hpp>

#include <functional>
#include <span>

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

/// Calls `update` for disjoint boxes that make up `cells`, and finishes the `exchanges` meanwhile.
/// `core` is the part of `cells` that does not depend on them. Large messages move only inside MPI
/// calls, so the core is cut along the last axis into at most `most_slabs`, with a test after each.
/// Once the messages are in, the rest is done in whole rows.
void update_during(std::span<Exchange> exchanges, const Grid& grid, const Box& cells,
                   const Box& core, const std::function<void(const Box&)>& update,
                   int most_slabs = 8);

}  // namespace cartwright
