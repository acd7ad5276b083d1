#pragma once

#include <cartwright/grid/halo.hpp>
#include <cartwright/grid/stage.hpp>
#include <cartwright/grid/window.hpp>

#include "levels.hpp"

#include <optional>

namespace cartwright::detail {

using Vector = Field<double>;

// `halved` is 1 along the axes where a coarse cell joins two, and else 0.

/// The coarse cells with a part in `box`, or only those with their first part there.
Box coarse_cells(Box box, Cell halved, bool first_part);

/// The offsets of a coarse cell's parts from the first.
Stencil parts_of_a_cell(Cell halved, int dimension);

/// Moves values between a level and the next coarser one, whose cells join up to two along each
/// axis. Collective over the fine level. A rank without a part of the coarse one passes
/// `std::nullopt`.
class LevelTransfer {
 public:
  LevelTransfer(const Grid& grid, const LevelShape& fine, const LevelShape& coarse,
                const std::optional<Vector>& like);

  /// Each coarse cell gets the sum of its parts.
  void restrict_to(const std::optional<Vector>& coarse, const Vector& fine) const;

  /// A stage in which each fine cell gains the value that its coarse cell has now.
  [[nodiscard]] Stage adding(const std::optional<Vector>& coarse, const Vector& fine) const;

  [[nodiscard]] bool halves(int axis) const { return halved_[axis] != 0; }

  /// Turns the conductances across `axis` into their shares of the coarse ones.
  void lengthen(int axis, const Vector& faces, const Vector& walls) const;

 private:
  LevelShape fine_;
  LevelShape coarse_;
  Cell halved_;  // 1 or 0
  Box summed_;   // the coarse cells whose first part this rank owns
  HaloPlan later_parts_;
  Window<double> down_;
  Window<double> up_;
};

}  // namespace cartwright::detail
