#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/grid/grid.hpp>

#include <memory>
#include <string>
#include <vector>

namespace cartwright {
namespace detail {
struct HaloState;
}

/// Which way an exchange copies.
enum class HaloDirection {
  to_ghosts,  ///< ghost cells get their owners' values
  to_owners,  ///< values that were written to ghost cells replace their owners'
};

/// What a HaloPlan is to exchange.
struct HaloSpec {
  Stencil stencil;  ///< the offsets at which cells are read, or written for `to_owners`
  int depth = 1;    ///< how many applications of the stencil one exchange must serve
  /// For each offset, the components that are used there. By default all are, at every offset.
  std::vector<std::vector<int>> components = {};
  HaloDirection direction = HaloDirection::to_ghosts;
  std::string algorithm = "auto";  ///< as for Communicator::with_algorithm
  /// For `to_owners`: whether the ghosts beyond a wall write through the stencil too, as cells of
  /// the block at that wall. A ghost that mirrors a cell can then stream into another rank's block.
  bool wall_ghosts_write = false;
};

/// An exchange under way. Its destructor finishes it.
class [[nodiscard]] Exchange {
 public:
  /// For the library; call `start_exchange`.
  explicit Exchange(std::shared_ptr<Request> request) : request_(std::move(request)) {}
  /// Takes over the exchange.
  Exchange(Exchange&&) = default;
  Exchange& operator=(Exchange&&) = delete;
  /// Waits.
  ~Exchange() { wait(); }

  /// Moves messages along; true when they have all arrived. Call it now and then during long work.
  bool test();
  /// Returns when this rank's messages have left and arrived.
  void wait();

 private:
  std::shared_ptr<Request> request_;
};

/// Which cells travel between the blocks of a grid. It sends only what its stencil reaches, as a
/// persistent neighborhood all-to-all on a graph of its own. Copies share the plan.
class HaloPlan {
 public:
  /// Collective.
  HaloPlan(const Grid& grid, const HaloSpec& spec);
  /// For the library.
  explicit HaloPlan(std::shared_ptr<const detail::HaloState> state) : state_(std::move(state)) {}

  /// The graph of the ranks that exchange cells.
  [[nodiscard]] const Communicator& neighbors() const;

  /// The offsets of the graph's edges in the process grid, in buffer order.
  [[nodiscard]] const std::vector<Offset>& rank_offsets() const;

  /// The layers of ghost cells that a field needs along `axis`.
  [[nodiscard]] int ghost_depth(int axis) const;

  /// Sets the ghosts beyond the walls, and the values on them, from the field's boundary
  /// conditions. Local.
  void apply_boundaries(const AnyField& field) const;

  /// Starts the messages alone, and leaves the walls to the caller. Collective.
  Exchange start(const AnyField& field) const;

  /// The same with the fewer messages of `exchange`, if only kernels run until the wait.
  /// Collective.
  Exchange start_awaited(const AnyField& field) const;

  /// The same to its end, which lets ranks pass cells on and so saves messages. Collective.
  void exchange(const AnyField& field) const;

  /// For the library.
  [[nodiscard]] const detail::HaloState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::HaloState> state_;
};

/// Brings a field's ghost cells up to date, at walls and between ranks. Until the exchange has
/// finished, the field must not be written and only `grid.core()` may be updated. Collective.
Exchange start_exchange(const AnyField& field);
/// The same by another plan than the grid's own.
Exchange start_exchange(const AnyField& field, const HaloPlan& plan);

/// The same to its end, which lets ranks pass cells on and so saves messages. Collective.
void exchange_halo(const AnyField& field);
/// The same by another plan than the grid's own.
void exchange_halo(const AnyField& field, const HaloPlan& plan);

}  // namespace cartwright
