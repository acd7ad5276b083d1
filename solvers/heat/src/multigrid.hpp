#pragma once

#include "matrix.hpp"
#include "transfer.hpp"

#include <optional>
#include <vector>

namespace cartwright::detail {

/// A V-cycle that approximates the inverse of a FineMatrix. It is symmetric and positive, as
/// conjugate gradients need, and gives the same bits on any ranks. Collective.
class Multigrid {
 public:
  /// The vectors of one level.
  struct Vectors {
    explicit Vectors(const Grid& grid);

    Vector right_side;
    Vector solution;
    Vector scratch;  // free between cycles
    Vector inverse_diagonal;
  };

  explicit Multigrid(const Grid& grid);

  /// On the fullest rank. Local.
  static double bytes_per_rank(const Grid& grid);

  [[nodiscard]] const Vectors& finest() const { return levels_.front().vectors; }

  /// Derives the coarse levels' matrices. It keeps the finest right side. If `is_floating`, the
  /// coarsest level leaves the mean alone, as it would only magnify the rounding.
  void set_matrix(const FineMatrix& matrix, bool is_floating);

  /// Sets the finest solution from its right side.
  void cycle() const { cycle_from(0); }

 private:
  struct GridLevel {
    Vectors vectors;
    std::optional<CoarseMatrix> matrix = {};  // on all but the finest
    std::optional<Transfer> transfer = {};    // on all but the coarsest
  };

  [[nodiscard]] const HeatMatrix& matrix_of(std::size_t level) const;
  [[nodiscard]] std::optional<Vector> below(std::size_t level, Vector Vectors::* which) const;
  void derive_from(std::size_t level) const;
  void cycle_from(std::size_t level) const;

  std::vector<GridLevel> levels_;  // those that this rank takes part in
  const FineMatrix* finest_matrix_ = nullptr;
  bool is_floating_ = false;
};

}  // namespace cartwright::detail
