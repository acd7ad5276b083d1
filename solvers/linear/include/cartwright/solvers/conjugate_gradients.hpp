#pragma once

#include <cartwright/solvers/field_algebra.hpp>
#include <cartwright/solvers/multigrid.hpp>

#include <functional>

namespace cartwright {

/// Solves A x = b for a GridMatrix, with multigrid as the preconditioner. Call `set_matrix`, write
/// b to `residual()`, and call `solve`; or `begin` and `iterate`, for a test of your own. All calls
/// but those that return a member are collective, and give the same bits on any ranks.
class ConjugateGradients {
 public:
  /// A smooth coefficient takes about ten, and a random mix of very different ones some dozens.
  static constexpr int most_iterations = 2000;

  /// Takes the memory for matrices on `grid`.
  explicit ConjugateGradients(const Grid& grid) : multigrid_(grid), search_{{"direction", grid}} {}

  /// That memory, on the fullest rank. Local.
  static double bytes_per_rank(const Grid& grid);

  /// `matrix` must outlive the solves. Call this again whenever it has changed. If nothing drains a
  /// constant, say that it `is_floating`: the solver then ignores the mean of b, and leaves that of
  /// x to you.
  void set_matrix(const GridMatrix& matrix, bool is_floating = false);

  /// That of its multigrid. Local.
  void set_smoothing(Multigrid::Smoothing smoothing) { multigrid_.set_smoothing(smoothing); }

  /// Likewise, before `set_matrix`. Local.
  void set_coarsening(Multigrid::Coarsening coarsening) { multigrid_.set_coarsening(coarsening); }

  /// As it was set.
  [[nodiscard]] bool is_floating() const { return floating_; }

  /// b - A x, which the iterations keep up to date.
  [[nodiscard]] const Field<double>& residual() const { return multigrid_.finest().right_side; }

  /// A field for any use, and with any walls, between iterations.
  [[nodiscard]] const Field<double>& spare() const { return multigrid_.finest().scratch; }

  /// How a solve ended.
  struct Result {
    bool converged;   ///< whether it met the tolerance, or rounding left nothing to solve for
    int iterations;   ///< that it took
    double residual;  ///< its 2-norm over that of b; not finite if it left the range of numbers
  };

  /// Iterates from x = 0 until the residual has fallen to `tolerance` of b, which it overwrites.
  /// All ranks call `on_iteration` after each one, and may throw from it together.
  Result solve(const Field<double>& x, double tolerance,
               const std::function<void()>& on_iteration = {});

  /// The same from the present x, whose residual b - A x must be in `residual()`. The tolerance is
  /// a share of that.
  Result improve(const Field<double>& x, double tolerance,
                 const std::function<void()>& on_iteration = {});

  /// The 2-norm of the residual, after taking out what no iteration drains.
  [[nodiscard]] double residual_norm() const;

  /// What a cycle of multigrid makes of `residual()`, for a method of your own. It overwrites
  /// `spare()`.
  [[nodiscard]] const Field<double>& precondition() const {
    multigrid_.cycle();
    return multigrid_.finest().solution;
  }

  /// What one iteration hands to the next, beside the residual.
  struct Search {
    Field<double> direction;   ///< in which x last moved
    double energy = HUGE_VAL;  ///< the residual times its preconditioned self; infinite at first
  };

  /// For a checkpoint in the midst of a solve.
  [[nodiscard]] Search& search() { return search_; }

  /// Before the first iteration on a new residual.
  void begin() { search_.energy = HUGE_VAL; }

  /// Improves `x` and the residual, which is in `unit`s. False if it cannot.
  bool iterate(const Field<double>& x, double unit = 1);

 private:
  const GridMatrix* matrix_ = nullptr;
  Multigrid multigrid_;
  Search search_;
  bool floating_ = false;
};

}  // namespace cartwright
