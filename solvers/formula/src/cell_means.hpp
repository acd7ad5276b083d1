#pragma once

#include "enclosure.hpp"

namespace cartwright::detail {

/// Where the cells of a table lie: those of a grid or of one of its faces, during a span of time.
struct TableCells {
  Geometry geometry;
  Scope whole;  // flat across a face
  Box all;      // one cell along the axes that the table lacks

  /// Of a box of those cells.
  [[nodiscard]] Cover cover(const Box& cells) const;
};

/// Writes a formula's mean over each of `wanted` to `means`, x fastest, on the host's threads. A
/// cell's mean does not depend on which others are wanted.
void write_cell_means(const Program& formula, const TableCells& table, const Box& wanted,
                      double* means);

/// The same for a product of `factors` that each depend on the time and one axis at most, as a spot
/// on a slanted path does. At any moment its means are the products of theirs, which are few.
/// False, on all ranks, if a few moments cannot stand for the span, or there are no factors.
bool write_moving_means(const std::vector<Program>& factors, const TableCells& table,
                        const Box& wanted, double* means);

}  // namespace cartwright::detail
