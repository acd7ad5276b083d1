#include <cartwright/mapping/reorder.h>
#include <cartwright/error.hpp>
#include <cartwright/mapping/process_grid.hpp>

#include "bindings.hpp"

namespace cartwright::python {
namespace {

py::dict place_ranks(const std::vector<int>& dims, const std::vector<int>& cells,
                     const Stencil& stencil, const std::vector<bool>& periodic,
                     const std::string& nodes, const std::string& method,
                     const std::string& objective_name, int bytes_per_cell) {
  const Machine machine = Machine::parse(nodes);
  const Objective objective = objective_named(objective_name);
  const ProcessGraph graph =
      cells.empty() ? ProcessGraph(CartesianNaming(dims, periodic), stencil)
                    : ProcessGraph(decompose(cells, stencil, machine, periodic, dims, objective),
                                   stencil, bytes_per_cell);
  const Placement placement = place(graph, machine, method, objective);
  py::dict result;
  result["method"] = placement.method;
  result["dims"] = py::tuple(py::cast(graph.naming().dims()));
  result["j_sum"] = placement.cost.j_sum;
  result["j_max"] = placement.cost.j_max;
  result["j_site"] = placement.cost.j_site;
  result["blocked_j_sum"] = placement.blocked_cost.j_sum;
  result["lower_bound"] = j_sum_lower_bound(graph, machine.node_sizes());
  result["description"] = describe(placement, /*in_bytes=*/!cells.empty());
  result["node_of"] = placement.node_of;
  result["rank_at"] = placement.rank_at;
  return result;
}

MPI_Fint cart_create(MPI_Fint comm, const std::vector<int>& dims, const std::vector<int>& periods,
                     const std::string& stencil) {
  MPI_Comm cart = MPI_COMM_NULL;
  if (cartwright_cart_create(MPI_Comm_f2c(comm), static_cast<int>(dims.size()), dims.data(),
                             periods.data(), stencil.c_str(), &cart) != MPI_SUCCESS)
    throw InputError(cartwright_last_error());
  return MPI_Comm_c2f(cart);
}

}  // namespace

void bind_mapping(py::module_& module) {
  py::class_<Stencil>(module, "Stencil")
      .def(py::init<std::vector<Offset>>())
      .def_static("named", &Stencil::named)
      .def_property_readonly("name", &Stencil::name)
      .def_property_readonly("offsets", &Stencil::offsets);
  module.def("place", place_ranks);
  module.def("cart_create", cart_create);
}

}  // namespace cartwright::python
