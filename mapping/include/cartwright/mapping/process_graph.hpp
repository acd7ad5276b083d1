#pragma once

#include <cartwright/mapping/decomposition.hpp>
#include <cartwright/naming.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace cartwright {

/// One of the halo exchanges of a step.
struct HaloLoad {
  Stencil stencil;         ///< with which the field is read
  int bytes_per_cell = 8;  ///< of all its components, times the exchanges in a step
};

/// Who sends how much to whom: each position of a process grid has one outgoing edge an offset.
/// Positions are numbered as the naming numbers ranks.
class ProcessGraph {
 public:
  /// The stencil's neighbors are the offsets, and every edge counts 1.
  ProcessGraph(CartesianNaming naming, const Stencil& stencil);

  /// Each of the stencil's neighbors has its own weight, which is 0 or more.
  ProcessGraph(CartesianNaming naming, const Stencil& stencil, std::vector<std::int64_t> weights);

  /// The halo exchange that a stencil of cells causes, with bytes on the edges. A cell offset
  /// (1, 1) reads across two faces and a corner, and so makes three edges. Blocks must be as thick
  /// as the stencil reaches, as `decompose` cuts them.
  ProcessGraph(const Decomposition& blocks, const Stencil& stencil, int bytes_per_cell)
      : ProcessGraph(blocks, std::vector<HaloLoad>{{stencil, bytes_per_cell}}) {}

  /// The same for the sum of several exchanges.
  ProcessGraph(const Decomposition& blocks, const std::vector<HaloLoad>& loads);

  /// The same graph where only a part of each halo is sent. `shares` has a number from 0 to 1 for
  /// each position and offset, the offsets running fastest.
  [[nodiscard]] ProcessGraph thinned(std::span<const double> shares) const;

  /// The process grid.
  [[nodiscard]] const CartesianNaming& naming() const { return naming_; }

  /// The number of positions.
  [[nodiscard]] int size() const { return naming_.size(); }

  /// The steps in the process grid along which each position sends.
  [[nodiscard]] const std::vector<Offset>& offsets() const { return offsets_; }

  /// The weights of the edges that leave the position at `coords`, one an offset.
  [[nodiscard]] std::span<const std::int64_t> weights(std::span<const int> coords) const;

  /// The least weight that each offset has anywhere.
  [[nodiscard]] std::span<const std::int64_t> least_weights() const { return least_weights_; }

  /// Calls `visit(from, to, weight)` for every edge that stays on the grid, in order of `from`.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    Coords coords(naming_.dimension(), 0);
    std::vector<int> targets(offsets_.size());
    for (int from = 0; from < size(); ++from, advance(coords)) {
      find_targets(from, coords, targets);
      const auto weight = weights(coords);
      for (std::size_t edge = 0; edge < targets.size(); ++edge) {
        if (targets[edge] != no_rank) visit(from, targets[edge], weight[edge]);
      }
    }
  }

 private:
  void index_offsets();
  void find_least_weights();
  void advance(Coords& coords) const;
  void find_targets(int from, const Coords& coords, std::span<int> targets) const;

  CartesianNaming naming_;
  std::vector<Offset> offsets_;
  std::vector<int> reach_;                   // by axis
  std::vector<std::int64_t> jumps_;          // by offset: to the target, away from the grid's edges
  std::vector<std::vector<int>> row_steps_;  // by axis and coordinate; their sum names a row
  std::vector<std::int64_t> weights_;        // a row for each kind of block, by offset
  std::vector<std::int64_t> least_weights_;
};

}  // namespace cartwright
