#pragma once

#include <cartwright/grid/halo.hpp>
#include <cartwright/grid/stage.hpp>
#include <cartwright/grid/window.hpp>

#include "levels.hpp"

#include <optional>

namespace cartwright::detail {

using Vector = Field<double>;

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
