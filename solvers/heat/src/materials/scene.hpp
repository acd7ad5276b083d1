#pragma once

#include <cartwright/solvers/grid_shape.hpp>
#include <cartwright/solvers/heat.hpp>
#include <cartwright/solvers/space.hpp>

#include <functional>
#include <vector>

namespace cartwright::detail {

/// A stretch of a segment that lies in one material.
struct Stretch {
  double length;
  int material;
};

/// The materials within one cell. All calls are local, and threads may share it.
class CellScene {
 public:
  /// A cell of one material.
  CellScene(const Bounds& box, int material) : box_(box), background_(material) {}

  /// `shapes` are those of the materials after the first.
  CellScene(const Bounds& box, const std::vector<GridShape>& shapes);

  [[nodiscard]] const Bounds& box() const { return box_; }

  /// The box without a skin so thin that a surface in it is taken to lie on the face.
  [[nodiscard]] Bounds core() const;

  [[nodiscard]] bool may_be_cut() const { return !cutting_.empty(); }
  [[nodiscard]] bool may_cut(const Bounds& part) const;
  [[nodiscard]] int material_at(Point point) const;
  [[nodiscard]] SurfaceParts surfaces() const;
  void add_crossings(Point from, Point to, std::vector<double>& shares) const;

  /// Slivers that only rounding has made are left out.
  [[nodiscard]] std::vector<Stretch> stretches(Point from, Point to) const;

  /// The cell's faces along an axis, and between them the cuts that are more than rounding apart.
  [[nodiscard]] std::vector<double> slabs(int axis, std::vector<double> cuts) const;

  /// Without a shape's own rounding.
  static Bounds core_of(const Bounds& box, double rounding = 0);

 private:
  struct Cutting {
    const GridShape* shape;
    int material;
  };

  Bounds box_;
  int background_ = 0;
  std::vector<Cutting> cutting_;  // the uppermost first
  double rounding_ = 0;
};

/// How a box is divided for a sum over its materials.
struct Sampling {
  std::array<std::vector<double>, 3> slabs;  // one coordinate along an axis where the box is flat
  Point slant;
  std::function<bool(const Bounds&)> may_cut;
  std::function<void(Point, Point, std::vector<double>&)> add_crossings;
};

/// Calls `visit(piece, share)` for pieces that each lie in one material and stand for a share of
/// the box. Between flat surfaces they are whole blocks; slanted ones cut lines into pieces.
void for_each_piece(const Sampling& sampling,
                    const std::function<void(const Bounds&, double)>& visit);

}  // namespace cartwright::detail
