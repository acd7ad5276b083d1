#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/grid/box.hpp>
#include <cartwright/mapping/process_grid.hpp>
#include <cartwright/stencil.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace cartwright {

class HaloPlan;
namespace detail {
struct GridState;
}

/// Lists have one entry an axis; an empty one takes the default.
struct GridSpec {
  std::vector<int> cells;           ///< 1 to 3 axes
  Stencil stencil;                  ///< the cells that an update reads, beside its own
  std::vector<bool> periodic = {};  ///< by default no axis is
  std::vector<double> size = {};    ///< the lengths; by default a cell is 1 long
  std::vector<double> origin = {};  ///< the lowest corner; by default 0
  std::vector<int> dims = {};       ///< the process grid; by default it is chosen
  std::string mapping = "best";     ///< a placement method, or "none" to keep the ranks' order
  Objective objective = Objective::time;  ///< what the placement minimizes
  int bytes_per_cell = 8;                 ///< scales the weights of the graph's edges
  /// For steps of several stages: the stencil and the bytes a cell of each field that a step
  /// exchanges. The cuts and the placement then go by their sum, and not by `stencil`.
  std::vector<HaloLoad> exchanges = {};
  /// The work of a cell, 0 or more, which the cuts then share out evenly. Each rank asks for a part
  /// of the cells, on the host. By default all cells are alike.
  std::function<double(Cell)> weights = {};
  Cuts cuts = {};  ///< in place of `weights`; they also set the process grid
};

/// A Cartesian grid of cells, cut into one block a rank, with the ranks placed on the machine to
/// suit the stencil. Copies share the grid.
class Grid {
 public:
  /// Collective.
  Grid(const Communicator& comm, const GridSpec& spec);

  /// The number of axes, 1 to 3.
  [[nodiscard]] int dimension() const { return geometry().dimension; }
  /// The offsets that an update reads, as the GridSpec gave them.
  [[nodiscard]] const Stencil& stencil() const;
  /// Where the cells lie in space.
  [[nodiscard]] const Geometry& geometry() const;
  /// How the cells are cut into the ranks' blocks.
  [[nodiscard]] const Decomposition& decomposition() const;
  /// The busiest rank's work over the mean, by the weights that the grid was made with.
  [[nodiscard]] double imbalance() const;
  /// False for an axis that the grid lacks.
  [[nodiscard]] bool is_periodic(int axis) const;

  /// The outer faces that are not periodic.
  [[nodiscard]] std::vector<Face> walls() const;

  /// All cells.
  [[nodiscard]] Box domain() const;

  /// This rank's cells.
  [[nodiscard]] Box owned() const;

  /// The owned cells that read nothing from other ranks: update them while an exchange runs.
  [[nodiscard]] Box core() const;

  /// The other owned cells, as disjoint boxes.
  [[nodiscard]] std::vector<Box> shell() const;

  /// The owned cells that touch `face`; none on most ranks.
  [[nodiscard]] Box owned_along(Face face) const;

  /// The cell that holds a point. On a periodic axis the point may lie anywhere.
  [[nodiscard]] Cell cell_at(Point point) const;

  /// A rank of `comm()`.
  [[nodiscard]] int owner_of(Cell cell) const;

  /// The plan that exchanges what the declared stencil reads.
  [[nodiscard]] const HaloPlan& halo() const;

  /// That plan's graph of ranks.
  [[nodiscard]] const Communicator& neighbors() const;

  /// The placed ranks, fully connected and named by their coordinates: `neighbors().base()`.
  [[nodiscard]] const Communicator& comm() const;

  /// A new Cartesian communicator with the ranks and coordinates of `comm()`, for MPI_Cart_shift
  /// and the like. It takes the place of MPI_Cart_create's, and is yours to free. Collective.
  [[nodiscard]] MPI_Comm make_cartesian() const;

  /// Where the ranks of `comm()` run.
  [[nodiscard]] const Machine& machine() const;

  /// Throws an InputError if some node has no room for `bytes_per_rank` more on each of its ranks.
  /// `purpose` begins the message. Collective.
  void require_memory(double bytes_per_rank, const std::string& purpose) const;

  /// Whether both are the same grid, not merely alike.
  bool operator==(const Grid&) const = default;

  /// For the library.
  explicit Grid(std::shared_ptr<const detail::GridState> state) : state_(std::move(state)) {}

  /// For the library.
  [[nodiscard]] const detail::GridState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::GridState> state_;
};

/// `outer` without `inner`, which lies in it, as disjoint boxes. Rows stay whole where they can.
std::vector<Box> boxes_around(Box outer, const Box& inner);

}  // namespace cartwright
