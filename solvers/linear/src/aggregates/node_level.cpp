#include "node_level.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// A whole body that nothing drains has a diagonal of zero, and keeps its level.
std::vector<double> inverse_diagonal_of(const NodeNetwork& network) {
  std::vector<double> inverses(network.ids.size());
  for (std::size_t node = 0; node < inverses.size(); ++node) {
    if (const double sum = network.diagonal(node); sum > 0) inverses[node] = 1 / sum;
  }
  return inverses;
}

}  // namespace

NodeLevel::NodeLevel(NodeNetwork network, std::size_t length)
    : nodes_(first_items(network.ids.size())),
      matrix_{upload(network.starts), upload(network.targets), upload(network.conductances),
              upload(network.sinks)},
      inverse_diagonal_(upload(inverse_diagonal_of(network))),
      neighbors_(std::move(network.neighbors)) {
  for (NodeValues* each : {&right_side_, &solution_, &scratch_, &aside_})
    *each = NodeValues("cartwright::linear::nodes", std::max(length, neighbors_.length()));
}

void NodeLevel::relax_from_zero(double weight) const {
  const double* inverse = inverse_diagonal_.data();
  const double* b = right_side_.data();
  double* x = solution_.data();
  for_each_cell(
      "cartwright::linear::relax_nodes", nodes_,
      KOKKOS_LAMBDA(Cell i) { x[i.x] = weight * inverse[i.x] * b[i.x]; });
}

void NodeLevel::relax(double weight) {
  neighbors_.fetch(solution_);
  const NodeMatrix matrix = matrix_;
  const double* inverse = inverse_diagonal_.data();
  const double* b = right_side_.data();
  const double* x = solution_.data();
  double* next = scratch_.data();
  for_each_cell(
      "cartwright::linear::relax_nodes", nodes_, KOKKOS_LAMBDA(Cell i) {
        next[i.x] = x[i.x] + weight * inverse[i.x] * (b[i.x] - matrix.drained(i.x, x));
      });
  std::swap(solution_, scratch_);
}

const NodeValues& NodeLevel::residual() {
  neighbors_.fetch(solution_);
  const NodeMatrix matrix = matrix_;
  const double* b = right_side_.data();
  const double* x = solution_.data();
  double* left = scratch_.data();
  for_each_cell(
      "cartwright::linear::node_residual", nodes_,
      KOKKOS_LAMBDA(Cell i) { left[i.x] = b[i.x] - matrix.drained(i.x, x); });
  return scratch_;
}

void NodeLevel::put_aside(double factor) {
  neighbors_.fetch(solution_);
  std::swap(solution_, aside_);
  const NodeMatrix matrix = matrix_;
  const double* x = aside_.data();
  double* b = right_side_.data();
  for_each_cell(
      "cartwright::linear::node_residual", nodes_,
      KOKKOS_LAMBDA(Cell i) { b[i.x] -= factor * matrix.drained(i.x, x); });
}

void NodeLevel::take_back(double of_aside, double of_own) const {
  const double* aside = aside_.data();
  double* x = solution_.data();
  for_each_cell(
      "cartwright::linear::combine_nodes", nodes_,
      KOKKOS_LAMBDA(Cell i) { x[i.x] = of_aside * aside[i.x] + of_own * x[i.x]; });
}

}  // namespace cartwright::detail
