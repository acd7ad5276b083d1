#pragma once

// Staggered fields and their steps on one rank, by plain loops and the rules of the manual.

#include <cartwright/grid/gather.hpp>

#include "framework/serial_field.hpp"

namespace cartwright::testing {

/// One of several kinds of boundary condition.
struct AnyCondition {
  enum Kind { mirror, gradient, constant, moving_value, other_component, kinds };
  Kind kind = mirror;
  double number = 0;
  int other = 0;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double on_wall(Point at, double time) const {
    return number + at.x - 2 * at.y + 3 * at.z + 0.1 * time;
  }

  CARTWRIGHT_TAKES_HOST_FUNCTIONS
  template <class G>
  KOKKOS_INLINE_FUNCTION double operator()(const G& ghost) const {
    if (kind == gradient) return ghost.mirror + number * ghost.distance;
    if (kind == constant)
      return number + 0.3 * ghost.layer + 0.01 * static_cast<double>(ghost.step);
    if (kind == moving_value) return 2 * on_wall(ghost.position, ghost.time) - ghost.mirror;
    return kind == mirror ? ghost.mirror : number + 0.5 * ghost.mirror_of(other);
  }
};

class SerialPlaces {
 public:
  /// With `pattern`, from the component `first` on.
  SerialPlaces(const Grid& grid, At at, int components, int first)
      : conditions(components), grid_(grid), at_(at), values_(components) {
    for (int component = 0; component < components; ++component) {
      for (const Cell cell : cells_of(domain(component)))
        values_[component].push_back(pattern<double>(cell, first + component));
    }
  }

  [[nodiscard]] int components() const { return static_cast<int>(values_.size()); }

  /// Whether a component lies on the cells' lower sides along `axis`.
  [[nodiscard]] bool is_off(int component, int axis) const {
    const std::string name = name_of(at_);
    const int own = name[1] == '_' ? name[0] - 'x' : component;
    return axis < grid_.dimension() &&
           (name == "nodes" || (name.ends_with("faces") && axis == own) ||
            (name.ends_with("edges") && axis != own));
  }

  [[nodiscard]] Box domain(int component) const {
    Box box = grid_.domain();
    for (int axis = 0; axis < 3; ++axis)
      box.end[axis] += is_off(component, axis) && !grid_.is_periodic(axis) ? 1 : 0;
    return box;
  }

  double& operator()(Cell cell, int component) {
    return values_[component][index_of(cell, component)];
  }

  /// At any index.
  [[nodiscard]] double at(Cell cell, int component) const {
    const Cell size = domain(component).end;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_.is_periodic(axis)) cell[axis] = (cell[axis] % size[axis] + size[axis]) % size[axis];
    }
    for (int axis = 2; axis >= 0; --axis) {
      if (cell[axis] >= 0 && cell[axis] < size[axis]) continue;
      const Face face = face_of(axis, cell[axis] > 0);
      return conditions[component][static_cast<int>(face)](ghost(cell, component, face));
    }
    return values_[component][index_of(cell, component)];
  }

  void impose() {
    for (const Face face : grid_.walls()) {
      const int wall = is_upper(face) ? grid_.domain().end[axis_of(face)] : 0;
      for (int component = 0; component < components(); ++component) {
        const AnyCondition& condition = conditions[component][static_cast<int>(face)];
        if (!is_off(component, axis_of(face)) || condition.kind <= AnyCondition::gradient) continue;
        for (const Cell cell :
             cells_of(domain(component).with_range(axis_of(face), wall, wall + 1))) {
          const Seen seen = ghost(cell, component, face);
          (*this)(cell, component) = condition.kind == AnyCondition::moving_value
                                         ? condition.on_wall(seen.position, time)
                                         : condition(seen);
        }
      }
    }
  }

  /// Collective.
  [[nodiscard]] ::testing::AssertionResult equals(const Field<double>& field) const {
    if (field.step() != step || field.time() != time) {
      return ::testing::AssertionFailure()
             << field.name() << " is at step " << field.step() << " and time " << field.time()
             << ", not " << step << " and " << time;
    }
    for (int component = 0; component < components(); ++component) {
      const std::vector<double> values = gather(field, domain(component), component);
      const auto [got, wanted] = std::ranges::mismatch(values, values_[component]);
      if (got == values.end()) continue;
      return ::testing::AssertionFailure()
             << field.name() << " at the " << name_of(at_) << ", component " << component << " of "
             << text_of(domain(component).cell(got - values.begin())) << " is " << *got
             << " and not " << *wanted;
    }
    return ::testing::AssertionSuccess();
  }

  /// What a kernel sees.
  struct Around {
    const SerialPlaces* field;
    Cell center;
    double now;
    double length;
    int component = 0;

    double operator()(int dx = 0, int dy = 0, int dz = 0) const {
      return field->at({center.x + dx, center.y + dy, center.z + dz}, component);
    }
    Around operator[](int other) const { return {field, center, now, length, other}; }
    [[nodiscard]] Cell cell() const { return center; }
    [[nodiscard]] std::int64_t step() const { return field->step; }
    [[nodiscard]] double time() const { return now; }
    [[nodiscard]] double dt() const { return length; }
  };

  std::vector<std::array<AnyCondition, 6>> conditions;  ///< by component and Face
  std::int64_t step = 0;
  double time = 0;

 private:
  struct Seen {
    const SerialPlaces* field;
    Cell image;
    int layer;
    Point position;
    double distance;
    std::int64_t step;
    double time;
    double mirror;

    [[nodiscard]] double mirror_of(int other) const { return field->at(image, other); }
  };

  [[nodiscard]] std::size_t index_of(Cell cell, int component) const {
    const Cell size = domain(component).end;
    return (cell.z * size.y + cell.y) * size.x + cell.x;
  }

  [[nodiscard]] int reflected(int index, int component, int axis, bool upper) const {
    return (upper ? 2 * grid_.domain().end[axis] : 0) - index - (is_off(component, axis) ? 0 : 1);
  }

  [[nodiscard]] Seen ghost(Cell cell, int component, Face face) const {
    const Geometry& geometry = grid_.geometry();
    const int axis = axis_of(face);
    Cell image = cell;
    image[axis] = reflected(cell[axis], component, axis, is_upper(face));
    const int apart = std::abs(cell[axis] - image[axis]);
    Point position;
    for (int a = 0; a < grid_.dimension(); ++a)
      position[a] =
          geometry.origin[a] + (cell[a] + (is_off(component, a) ? 0 : 0.5)) * geometry.spacing[a];
    position[axis] = geometry.origin[axis] + (is_upper(face) ? geometry.size[axis] : 0);
    const double mirror = at(image, component);
    for (int a = 0; (at_ == At::faces || at_ == At::edges) && a < 3; ++a) {
      if (image[a] < 0 || image[a] >= domain(component).end[a])
        image[a] = reflected(image[a], component, a, image[a] > 0);
      image[a] = std::min(image[a], grid_.domain().end[a] - 1);
    }
    return {this,
            image,
            apart == 0 ? -1 : (apart - 1) / 2,
            position,
            apart * geometry.spacing[axis],
            step,
            time,
            mirror};
  }

  Grid grid_;
  At at_;
  std::vector<std::vector<double>> values_;
};

}  // namespace cartwright::testing
