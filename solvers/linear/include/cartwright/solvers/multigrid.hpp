#pragma once

#include <cartwright/solvers/grid_matrix.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace cartwright {
namespace detail {
class Aggregates;
}

/// A cycle that approximates the inverse of a GridMatrix, for any counts of cells. It is symmetric
/// and positive, as conjugate gradients need, and gives the same bits on any ranks. Its coarse
/// levels are regular grids, unless their cells would join or blur good conductors; then they
/// follow the matrix. Collective.
class Multigrid {
 public:
  /// The vectors of one level.
  struct Vectors {
    explicit Vectors(const Grid& grid);  ///< All are 0 at first.

    Field<double> right_side;        ///< what a cycle starts from
    Field<double> solution;          ///< what it gives
    Field<double> scratch;           ///< free between cycles
    Field<double> inverse_diagonal;  ///< of the level's matrix
  };

  /// Makes the coarser grids, down to a single cell. The small ones use fewer ranks.
  explicit Multigrid(const Grid& grid);
  Multigrid(const Multigrid&) = delete;             ///< A copy would share the vectors.
  Multigrid& operator=(const Multigrid&) = delete;  ///< Likewise.
  ~Multigrid();                                     ///< Frees the levels.

  /// The memory on the fullest rank. Levels that follow the matrix take up to 70 bytes a cell more,
  /// and `set_matrix` throws an InputError if there is no room for them. Local.
  static double bytes_per_rank(const Grid& grid);

  /// Those on the grid that was given. Local.
  [[nodiscard]] const Vectors& finest() const;

  /// Derives the coarse levels from `matrix`, which must outlive the cycles. It keeps the finest
  /// right side. If `is_floating`, as when no wall and no storage drains a constant, the coarsest
  /// level leaves the mean alone, since it would only magnify the rounding.
  void set_matrix(const GridMatrix& matrix, bool is_floating);

  /// The Jacobi steps before and after each regular level. More of them save iterations where the
  /// coarse cells are a poor picture: of thin fins, or of a conductance that differs by axis.
  struct Smoothing {
    int steps = 3;      ///< on the finest level
    double growth = 1;  ///< from each level to the next, up to 24 steps
  };

  /// Local; give all ranks the same.
  void set_smoothing(Smoothing smoothing) { smoothing_ = smoothing; }

  /// How `set_matrix` chooses the coarse levels.
  enum class Coarsening {
    automatic,  ///< by the matrix; the default
    regular,    ///< always grids, which are quicker to make, for a few cycles on each matrix
  };

  /// Local; give all ranks the same.
  void set_coarsening(Coarsening coarsening) { coarsening_ = coarsening; }

  /// Sets the finest solution from its right side.
  void cycle() const { cycle_from(0); }

 private:
  struct Level;

  [[nodiscard]] const GridMatrix& matrix_of(std::size_t level) const;
  [[nodiscard]] std::optional<Field<double>> below(std::size_t level,
                                                   Field<double> Vectors::* which) const;
  void derive_from(std::size_t level, std::int64_t& misfits) const;
  void cycle_from(std::size_t level) const;

  std::vector<Level> levels_;                       // those that this rank takes part in
  std::unique_ptr<detail::Aggregates> aggregates_;  // in place of all of them but the finest
  const GridMatrix* finest_matrix_ = nullptr;
  bool is_floating_ = false;
  Smoothing smoothing_;
  Coarsening coarsening_ = Coarsening::automatic;
};

}  // namespace cartwright
