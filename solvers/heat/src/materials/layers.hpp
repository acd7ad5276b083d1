#pragma once

// Where the heat of a source goes that lies in one of a cell's layers. A foil on an insulator must
// heat what is on its own side, and not the metal that gives the cell its temperature.

#include "mixed_cell.hpp"

namespace cartwright::detail {

/// A source, W/m^3, in one material or in all solids.
struct Heating {
  Expression formula;
  std::optional<int> material;
};

/// For a source that moves it is a moment, since a long span of that is very hard to integrate.
/// Nothing if it never comes on in the box.
std::optional<Interval> first_span_on(const Expression& source, const Bounds& box,
                                      std::optional<double> arrival);

/// By face: how much warmer the way to it is for the cell's source lying on that way, and not at
/// the node, K/(W/m^3). Times the way's conductance, it is the share that leaves through the face.
/// A source that moves counts as it lies when it first comes on.
using SourceDrops = std::array<double, 6>;

/// For a source that moves, the magnitude at which it counts as having come on; else nothing.
std::optional<double> arrival_of(const Expression& source, const Geometry& geometry);

SourceDrops drops_of(const Heating& heating, const MixedCell& cell, std::optional<double> arrival);

/// A line along an axis from one node to another, or to a wall, and a point on it.
class SourceLine {
 public:
  SourceLine(const Arrangement& arrangement, int axis) : arrangement_(&arrangement), axis_(axis) {}

  void extend(const MixedCell& cell, Point from, Point to);

  /// Puts the point at the present end.
  void mark() { marked_ = resistance_; }

  /// Of a wall's surface; it may be infinite.
  void end_behind(double resistance) { resistance_ += resistance; }

  /// By how much the source in the layers warms the point, beyond what the ends give. That is at a
  /// time, or else in the steady state.
  [[nodiscard]] double rise(const std::vector<Heating>& heatings, std::optional<double> time) const;

 private:
  struct Section {
    Point from;
    Point to;
    int material;
    double resistance;  // before it
  };

  const Arrangement* arrangement_;
  int axis_;
  std::vector<Section> sections_;  // in cells with layers
  std::vector<Leg> way_;
  double resistance_ = 0;
  double marked_ = 0;
};

}  // namespace cartwright::detail
