#pragma once

#include "scene.hpp"
#include "substances.hpp"

#include <map>
#include <optional>

namespace cartwright::detail {

/// A slab of a cell across an axis, with the mean conductivity of what it holds. A contact is a
/// very thin one that holds nothing.
struct Layer {
  double from;
  double to;
  double resistivity;
  std::map<int, double> shares = {};  // of its volume, by material
};

/// In the place of a material.
inline constexpr int contact_between = -1;

/// A part of a way that lies in one material, or the contact between two.
struct Leg {
  double length;
  int material;
  double resistance;  // m^2 K/W
};

double resistance_of(const std::vector<Leg>& way);

/// What a cell holds of one material.
struct Part {
  int material;
  double share;  // of the volume
  Point middle;
};

/// A block or a line that lies in one material, and stands for a share of a cell.
struct Piece {
  Bounds box;
  double share;
  int material;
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

  [[nodiscard]] bool is_mixed() const { return parts.size() > 1; }

  CellScene scene;
  std::vector<Part> parts;
  int host = 0;  // a void only if the cell holds no solid
  bool has_void = false;
  Point anchor;
  Point conductivity;   // by axis: the mean, and so the most that it can have
  double capacity = 0;  // J/(m^3 K)
  SurfaceParts surfaces;
  std::array<std::vector<Layer>, 3> layers;  // only in solids that flat surfaces alone cross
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
  Arrangement(const Grid& grid, Substances substances);

  [[nodiscard]] const Substances& substances() const { return substances_; }
  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] const std::vector<GridShape>& shapes() const { return shapes_; }
  [[nodiscard]] bool is_void(int material) const { return substances_.typical[material].is_void; }
  [[nodiscard]] double capacity(int material) const {
    return substances_.typical[material].capacity;
  }
  [[nodiscard]] double conductivity(int material, int axis) const {
    return substances_.typical[material].conductivity[axis];
  }
  [[nodiscard]] int material_at(Point point) const;

  /// Those of `cells` that may hold more than one material, in no order and some more than once.
  [[nodiscard]] std::vector<Cell> cells_near_surfaces(const Box& cells) const;

  [[nodiscard]] MixedCell analyze(Cell cell, const Expression* initial = nullptr) const;

  /// False if `analyze` is sure to find none, at a fraction of its cost.
  [[nodiscard]] bool may_have_layers(Cell cell) const;

  /// The cell as if the material at its center filled it.
  [[nodiscard]] MixedCell plain(Cell cell) const;

  [[nodiscard]] std::vector<Piece> pieces_of(const MixedCell& cell) const;

  /// Goes on along a straight way within a scene, for heat that flows along `axis`.
  void extend(std::vector<Leg>& way, const CellScene& scene, Point from, Point to, int axis) const;

  /// Of such a way alone, m^2 K/W.
  [[nodiscard]] double resistance(const MixedCell& cell, Point from, Point to, int axis) const;

  /// Whether the conductor at `point` reaches the middle of the next cell beyond `face`, which then
  /// carries its heat.
  [[nodiscard]] bool goes_on(const MixedCell& cell, Point point, Face face) const;

  /// The anchor, moved by the resistance of the shift. Where a void's surface is slanted, the links
  /// take the center for it.
  [[nodiscard]] Point node_of(const MixedCell& cell) const;

  [[nodiscard]] Bounds bounds_of_cells(const Box& cells) const;
  [[nodiscard]] Bounds bounds_of_face(Cell cell, Face face) const;

 private:
  void add_cells_near(const GridShape& shape, const Box& cells, std::vector<Cell>& found) const;

  Geometry geometry_;
  Substances substances_;
  std::vector<GridShape> shapes_;  // of the materials after the first
};

}  // namespace cartwright::detail
