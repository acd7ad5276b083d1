#pragma once

#include "network.hpp"

namespace cartwright::detail {

/// A NodeNetwork for kernels.
struct NodeMatrix {
  DeviceList<std::size_t> starts;
  DeviceList<int> targets;
  NodeValues conductances;
  NodeValues sinks;

  /// By differences, so that a conductor's level costs no digits.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double drained(int node, const double* x) const {
    const double own = x[node];
    double sum = sinks(node) * own;
    for (std::size_t i = starts(node); i < starts(node + 1); ++i)
      sum += conductances(i) * (own - x[targets(i)]);
    return sum;
  }
};

/// One level of nodes, with its vectors and the steps of a cycle. Collective.
class NodeLevel {
 public:
  /// The transfer from the finer level needs lists of `length`.
  NodeLevel(NodeNetwork network, std::size_t length);

  [[nodiscard]] const NodeValues& right_side() const { return right_side_; }
  [[nodiscard]] const NodeValues& solution() const { return solution_; }

  /// Jacobi steps, the first of them from a solution of 0.
  void relax_from_zero(double weight) const;
  void relax(double weight);

  /// What the solution leaves of the right side, in a list that the next step overwrites.
  [[nodiscard]] const NodeValues& residual();

  /// Puts the solution aside, and takes `factor` times what it drains from the right side.
  void put_aside(double factor);

  /// solution = of_aside * what was put aside + of_own * solution.
  void take_back(double of_aside, double of_own) const;

 private:
  Box nodes_;
  NodeMatrix matrix_;
  NodeValues inverse_diagonal_;
  Routes neighbors_;
  NodeValues right_side_;
  NodeValues solution_;
  NodeValues scratch_;
  NodeValues aside_;
};

}  // namespace cartwright::detail
