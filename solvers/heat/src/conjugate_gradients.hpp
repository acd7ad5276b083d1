#pragma once

#include "multigrid.hpp"
#include "vectors.hpp"

namespace cartwright::detail {

/// Finds the change of temperature that drains the heat in `residual()`, with multigrid as the
/// preconditioner. Collective.
class ConjugateGradients {
 public:
  /// One material takes about ten, and a random mix of very different ones some hundreds.
  static constexpr int most_iterations = 2000;

  explicit ConjugateGradients(const HeatState& state);

  static double bytes_per_rank(const Grid& grid);

  /// Takes the walls as they are at the present step. `rate` is that of FineMatrix.
  void set_matrix(double rate);
  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] const FineMatrix& matrix() const { return matrix_; }

  [[nodiscard]] const Vector& residual() const { return multigrid_.finest().right_side; }

  /// A field for any use, and with any walls, between iterations.
  [[nodiscard]] const Vector& spare() const { return multigrid_.finest().scratch; }

  /// W/K that the walls and the storage take if all cells get warmer.
  [[nodiscard]] double leak() const { return leak_; }

  /// Whether that is so little that iterations leave the temperature's level to the caller.
  [[nodiscard]] bool is_floating() const { return floating_; }

  /// The 2-norm of the residual, after taking out what no iteration drains.
  [[nodiscard]] double residual_norm() const;

  /// Divides the residual by a power of two that brings it near 1, so that its squares stay in
  /// range, and returns that unit. It is 0 if nothing is left to drain.
  [[nodiscard]] double rescale_residual() const;

  /// What one iteration hands to the next, beside the residual.
  struct Search {
    Vector direction;
    double energy = HUGE_VAL;
  };
  [[nodiscard]] Search& search() { return search_; }

  /// Before the first iteration on a new residual.
  void begin() { search_.energy = HUGE_VAL; }

  /// Improves `change` and the residual, which is in `unit`s. False if it cannot.
  bool iterate(const Vector& change, double unit = 1);

 private:
  const HeatState& state_;
  FineMatrix matrix_;
  Multigrid multigrid_;
  Search search_;
  double capacity_;  // J/K, of all cells
  double rate_ = -1;
  double leak_ = 0;
  bool floating_ = false;
};

}  // namespace cartwright::detail
