#pragma once

#include <cartwright/detail/device_list.hpp>

#include <map>

#include "obstacle_map.hpp"

namespace cartwright::detail {

struct FlowState;

/// A cell at an opening, with a bit for each direction in which a link leaves through that.
struct OpeningCell {
  Cell cell;
  std::uint32_t directions = 0;
  std::uint32_t shared = 0;  // those that count half, as they leave through another opening too
};

/// Measures what passes the openings, by the lattice's own links.
class Openings {
 public:
  /// Collective.
  Openings(const Populations& flow, const FlowProblem& problem, const ObstacleMap& obstacles);

  /// What came in during the last step, in cells. Collective.
  [[nodiscard]] double inflow(Face face, Parity now) const;

  /// Gives each ghost beyond an opening the mean velocity across its face, times `unit`. Local.
  void write_velocities(Parity now, const FieldView<float>& out, double unit) const;

  /// Pa over the open part of the face. Collective.
  [[nodiscard]] double mean_pressure(Face face, FlowState& state) const;

  struct Weighed {
    Cell cell;
    double weight;
  };

 private:
  struct Opening {
    DeviceList<OpeningCell> cells;
    DeviceList<Weighed> to_face;  // whose sum extrapolates to the mean on the face
    std::vector<Cell> open;
    double open_count;
  };

  const Populations& flow_;
  std::map<Face, Opening> openings_;
};

}  // namespace cartwright::detail
