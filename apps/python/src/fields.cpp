#include <cartwright/error.hpp>
#include <cartwright/grid/sample.hpp>
#include <cartwright/io/arrays.hpp>
#include <cartwright/io/checkpoint.hpp>
#include <cartwright/io/hdf5.hpp>
#include <cartwright/io/picture.hpp>

#include "bindings.hpp"

#include <array>

namespace cartwright::python {
namespace {

using Path = std::filesystem::path;
using RealField = Field<double>;

template <class T>
std::array<T, 3> as_array(const Triple<T>& triple) {
  return {triple.x, triple.y, triple.z};
}

auto corners_of(const Box& box) { return std::pair(as_array(box.begin), as_array(box.end)); }

/// Indexed by z, y, x and the component. Only the array holds the view, since a field that has one
/// cannot take the fastest steps.
py::array_t<double> values_of(const RealField& field) {
  if (!Kokkos::SpaceAccessibility<Kokkos::HostSpace,
                                  Kokkos::DefaultExecutionSpace::memory_space>::accessible) {
    throw Error("the field '" + field.name() +
                "' lies on a GPU, where NumPy cannot reach it; use gather() for a copy, and "
                "fill or load to set it");
  }
  const Box box = field.owned();
  auto owner = std::make_unique<FieldView<double>>(field.view());
  const FieldView<double>& view = *owner;
  const py::capsule base(owner.release(),
                         [](void* kept) { delete static_cast<FieldView<double>*>(kept); });
  constexpr auto bytes = static_cast<py::ssize_t>(sizeof(double));
  return {{box.extent(2), box.extent(1), box.extent(0), field.components()},
          {bytes * view.stride(2), bytes * view.stride(1), bytes, bytes * view.component_stride()},
          &view(box.begin),
          base};
}

/// Indexed by the component, z, y and x. It goes in pieces, as `gather` lists each cell.
py::array_t<double> whole_of(const RealField& field) {
  constexpr int cells_at_once = 1 << 18;
  const Box all = field.domain();
  py::array_t<double> whole({field.components(), all.extent(2), all.extent(1), all.extent(0)});
  double* next = whole.mutable_data();
  const int rows = std::max(1, cells_at_once / all.extent(0));
  for (int component = 0; component < field.components(); ++component) {
    for (int z = 0; z < all.end.z; ++z) {
      for (int y = 0; y < all.end.y; y += rows) {
        const Box piece{{0, y, z}, {all.end.x, std::min(y + rows, all.end.y), z + 1}};
        next = std::ranges::copy(gather(field, piece, component), next).out;
      }
    }
  }
  return whole;
}

py::array_t<double> samples_of(const RealField& field,
                               const py::array_t<double, py::array::c_style>& coordinates) {
  std::vector<Point> points(coordinates.size() / 3);
  const double* next = coordinates.data();
  for (Point& point : points) {
    point = {next[0], next[1], next[2]};
    next += 3;
  }
  const std::vector<double> values = sample(field, points);
  return py::array_t<double>(std::ssize(values), values.data());
}

void bind_grid(py::module_& module) {
  py::class_<Grid>(module, "Grid")
      .def(py::init([](const Communicator& comm, std::vector<int> cells, Stencil stencil,
                       std::vector<bool> periodic, std::vector<double> size,
                       std::vector<double> origin, std::vector<int> dims, std::string mapping) {
        return Grid(comm,
                    {std::move(cells), std::move(stencil), std::move(periodic), std::move(size),
                     std::move(origin), std::move(dims), std::move(mapping)});
      }))
      .def_property_readonly("comm", [](const Grid& grid) { return grid.comm(); })
      .def_property_readonly("size", [](const Grid& g) { return as_array(g.geometry().size); })
      .def_property_readonly("origin", [](const Grid& g) { return as_array(g.geometry().origin); })
      .def_property_readonly("spacing",
                             [](const Grid& g) { return as_array(g.geometry().spacing); })
      .def_property_readonly("dims",
                             [](const Grid& g) { return g.decomposition().naming().dims(); })
      .def_property_readonly("owned", [](const Grid& g) { return corners_of(g.owned()); })
      .def("make_cartesian", [](const Grid& g) { return MPI_Comm_c2f(g.make_cartesian()); });
}

void bind_files(py::module_& module) {
  using Fields = std::vector<RealField>;
  module.def("write_npy", [](const Path& path, const RealField& u) { write_npy(path, u); });
  module.def("read_npy", [](const Path& path, const RealField& u) { read_npy(path, u); });
  module.def("write_hdf5", [](const Path& path, const Fields& fields) {
    write_hdf5(path, {fields.begin(), fields.end()}, {fields.at(0).step(), fields.at(0).time()});
  });
  module.def("read_hdf5", [](const Path& path, const RealField& u, const std::string& name) {
    read_hdf5(path, u, name);
  });
  module.def("write_checkpoint", [](const Path& path, const Fields& fields) {
    write_checkpoint(path, {fields.begin(), fields.end()});
  });
  module.def("read_checkpoint", [](const Path& path, const Fields& fields) {
    read_checkpoint(path, {fields.begin(), fields.end()});
  });
  module.def("write_png", [](const Path& path, const RealField& u, std::optional<int> component,
                             int normal, std::optional<double> at, std::string title,
                             bool is_signed, std::optional<std::pair<double, double>> range) {
    write_png(path, u, {component, normal, at, std::move(title), is_signed, range});
  });
}

}  // namespace

void bind_fields(py::module_& module) {
  bind_grid(module);
  py::class_<RealField>(module, "Field")
      .def(py::init([](std::string name, const Grid& grid, int components, int at) {
        return RealField(std::move(name), grid,
                         {.components = components, .at = static_cast<At>(at)});
      }))
      .def("like", [](const RealField& u, std::string name) { return u.like(std::move(name)); })
      .def_property("step", &RealField::step, &RealField::set_step)
      .def_property("time", &RealField::time, &RealField::set_time)
      .def_property_readonly("owned", [](const RealField& u) { return corners_of(u.owned()); })
      .def_property_readonly("domain", [](const RealField& u) { return corners_of(u.domain()); })
      .def("values", values_of)
      .def("gather", whole_of)
      .def("sample", samples_of)
      .def("set_mirror", [](const RealField& u, int face, int component) {
        u.set_boundary(static_cast<Face>(face), component, Mirror{});
      });
  bind_files(module);
}

}  // namespace cartwright::python
