#pragma once

#include "scene.hpp"

#include <optional>

namespace cartwright::detail {

/// A slab of a cell across an axis, with the mean conductivity of what it holds.
struct Layer {
  double from;
  double to;
  double resistivity;
};

/// Through layers in series, m^2 K/W.
double resistance_between(const std::vector<Layer>& layers, double a, double b);

/// An insulator between two conductors, of which no other cell stands for either.
struct Gap {
  int axis;
  double width;  // from the middle of one to that of the other
};

/// What a cell holds, and the point whose temperature is the cell's.
///
/// That point, the anchor, lies in the material that conducts most of the cell's heat, the host.
/// At the center it could lie in the air beside a fin, and all that the cell stores and generates
/// would have to pass through that air.
struct MixedCell {
  explicit MixedCell(CellScene of) : scene(std::move(of)), anchor(scene.box().center()) {}

  [[nodiscard]] bool is_mixed() const { return shares.size() > 1; }

  CellScene scene;
  std::vector<std::pair<int, double>> shares;  // of the volume, by material
  int host = 0;
  Point anchor;
  double conductivity = 0;  // the mean, and so the most that it can have along any axis
  double capacity = 0;      // J/(m^3 K)
  SurfaceParts surfaces;
  std::array<std::vector<Layer>, 3> layers;  // none unless flat surfaces alone cross that axis
  std::optional<Gap> gap;

  /// By axis: resistance, m^2 K/W, that is taken from the way to the lower face and added to the
  /// way to the upper one. So no face lies nearer than in a cell of the mean conductivity, and a
  /// sliver does not shorten the time step.
  Point shift;

  /// If it was asked for: the initial temperature, weighted by the heat that each part stores.
  std::optional<double> initial;
};

/// The materials of a problem as they lie in space. All calls are local, and threads may share it.
class Arrangement {
 public:
  Arrangement(const Grid& grid, std::vector<Material> materials);

  [[nodiscard]] const std::vector<Material>& materials() const { return materials_; }
  [[nodiscard]] const std::vector<GridShape>& shapes() const { return shapes_; }
  [[nodiscard]] double conductivity(int material) const {
    return materials_[material].conductivity;
  }

  /// Those of `cells` that may hold more than one material, in no order and some more than once.
  [[nodiscard]] std::vector<Cell> cells_near_surfaces(const Box& cells) const;

  [[nodiscard]] MixedCell analyze(Cell cell, const Expression* initial = nullptr) const;

  /// False if `analyze` is sure to find none, at a fraction of its cost.
  [[nodiscard]] bool may_have_layers(Cell cell) const;

  /// The cell as if the material at its center filled it.
  [[nodiscard]] MixedCell plain(Cell cell) const;

  /// Along a straight way within a cell, m^2 K/W.
  [[nodiscard]] double resistance(const MixedCell& cell, Point from, Point to) const;

  /// Whether the conductor at `point` reaches the middle of the next cell beyond `face`, which then
  /// carries its heat.
  [[nodiscard]] bool goes_on(const MixedCell& cell, Point point, Face face) const;

  /// The anchor, moved by the resistance of the shift.
  [[nodiscard]] Point node_of(const MixedCell& cell) const;

  [[nodiscard]] Bounds bounds_of_cells(const Box& cells) const;

 private:
  [[nodiscard]] int material_at(Point point) const;
  void add_cells_near(const GridShape& shape, const Box& cells, std::vector<Cell>& found) const;

  Geometry geometry_;
  std::vector<Material> materials_;
  std::vector<GridShape> shapes_;  // of the materials after the first
};

/// Of a material, J/(m^3 K). It is 0 if the density or the heat capacity is not given.
inline double capacity_of(const Material& material) {
  return material.density * material.heat_capacity;
}

}  // namespace cartwright::detail
