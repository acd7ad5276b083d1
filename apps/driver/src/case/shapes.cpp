#include <cartwright/driver/shapes.hpp>

#include "case/image_keys.hpp"
#include "case/made_at.hpp"

#include <algorithm>
#include <cmath>

namespace cartwright::driver {
namespace {

/// In fewer dimensions it may still have three parts, to point out of the plane.
Point read_vector(const CaseNode& node, int dimension) {
  return node.point(node.children.size() == 3 ? 3 : dimension);
}

/// An axis by its letter, or any direction.
Point read_direction(const CaseNode& node, int dimension) {
  if (node.kind == CaseNode::Kind::list) return read_vector(node, dimension);
  Point direction;
  direction[node.word().front() - 'x'] = 1;
  return direction;
}

Geometry geometry_of(const Job& job) {
  Geometry geometry{.origin = {}, .size = {}, .dimension = job.dimension()};
  for (int axis = 0; axis < geometry.dimension; ++axis) {
    geometry.origin[axis] = job.grid.origin[axis];
    geometry.size[axis] = job.grid.size[axis];
    geometry.spacing[axis] = job.grid.size[axis] / job.grid.cells[axis];
  }
  return geometry;
}

Shape read_round(const CaseNode& node, const Job& job) {
  const Point center = node.at("center").point(job.dimension());
  const double radius = node.at("radius").number();
  if (node.is("sphere")) return made_at(node, job, [&] { return Shape::sphere(center, radius); });
  const Point axis = read_direction(node.at("axis"), job.dimension());
  const std::optional<double> length = node.number("length");
  return made_at(node, job, [&] { return Shape::cylinder(center, axis, radius, length); });
}

Shape read_stl_shape(const CaseNode& node, const Job& job) {
  const CaseNode& file = node.at("file");
  const std::filesystem::path path = job.path_of(file);
  const Geometry geometry = geometry_of(job);
  const double scale = node.number("scale").value_or(1);
  const CaseNode* shift = node.find("translate");
  const Point translate = shift != nullptr ? read_vector(*shift, job.dimension()) : Point{};
  double cell_size = HUGE_VAL;
  for (int axis = 0; axis < job.dimension(); ++axis)
    cell_size = std::min(cell_size, geometry.spacing[axis]);
  return made_at(file, job, [&] { return Shape::stl(path, scale, translate, cell_size); });
}

Shape read_combination(const CaseNode& node, const Job& job) {
  std::vector<Shape> parts;
  parts.reserve(node.children.size());
  for (const CaseNode& part : node.children) parts.push_back(read_shape(part, job));
  return made_at(node, job, [&] {
    return node.is("union") ? Shape::union_of(parts) : Shape::intersection_of(parts);
  });
}

const Form& shape_form() {
  using namespace takes;
  const Form inner{.kind = Form::Kind::one_of, .keys = {}, .title = "SHAPE", .whole = shape_form};
  const Key center{"center", point(), "", Key::required};
  const Key radius{"radius", positive(), "", Key::required};
  static const Form form =
      one_of({
                 {"box", keys({{"min", point(), "its lowest corner", Key::required},
                               {"max", point(), "its highest corner", Key::required}})},
                 {"sphere", keys({center, radius}), "a disk in 2-D"},
                 {"cylinder", keys({center,
                                    {"axis", point().or_just(word({"x", "y", "z"})),
                                     "its direction", Key::required},
                                    radius,
                                    {"length", positive(), "without one it has no ends"}})},
                 {"where", formula(),
                  "an [expression](heat.md#expressions) in `x`, `y` and `z` that is not zero "
                  "inside"},
                 {"stl",
                  keys({{"file", file(), "a closed surface, as text or binary", Key::required},
                        {"scale", positive(), "0.001 for a file in millimeters; default 1"},
                        {"translate", point(),
                         "a point p of the file lands at `scale` p + `translate`; default 0"}})},
                 voxels_key(),
                 {"outside", inner, "all that is not in that shape"},
                 {"union", list(inner), "what is in any of them"},
                 {"intersection", list(inner), "what is in all of them"},
             })
          .called(inner.title);
  return form;
}

}  // namespace

Form takes::shape() { return shape_form(); }

Shape read_shape(const CaseNode& shape, const Job& job) {
  const CaseNode& node = shape.only();
  if (node.is("outside")) return Shape::outside(read_shape(node, job));
  if (node.is("union") || node.is("intersection")) return read_combination(node, job);
  if (node.is("sphere") || node.is("cylinder")) return read_round(node, job);
  if (node.is("voxels")) return read_voxels(node, job, geometry_of(job));
  if (node.is("stl")) return read_stl_shape(node, job);
  if (node.is("where")) {
    const Expression condition = node.expression();
    return made_at(node, job, [&] { return Shape::where(condition); });
  }
  const Point min = node.at("min").point(job.dimension());
  const Point max = node.at("max").point(job.dimension());
  return made_at(node, job, [&] { return Shape::box(min, max); });
}

}  // namespace cartwright::driver
