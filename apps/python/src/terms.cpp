#include <cartwright/solvers/term_stages.hpp>

#include "bindings.hpp"

namespace cartwright::python {
namespace {

using Inputs = std::vector<Field<double>>;
using Outputs = std::vector<std::pair<Field<double>, std::vector<Term>>>;

std::vector<Assignment> assignments_of(const Outputs& outputs) {
  std::vector<Assignment> all;
  all.reserve(outputs.size());
  for (const auto& [field, values] : outputs) all.push_back({field, values});
  return all;
}

void bind_term(py::module_& module) {
  py::class_<Term>(module, "Term")
      .def(py::init<double>())
      .def_static("parse",
                  [](const std::string& text, std::vector<std::string> fields, int dimension,
                     const Stencil& stencil, std::uint64_t seed) {
                    return Term::parse(text, {.fields = std::move(fields),
                                              .dimension = dimension,
                                              .stencil = stencil,
                                              .seed = seed});
                  })
      .def_static("input", &Term::input)
      .def_static("coordinate", &Term::coordinate)
      .def_static("cell_index", &Term::cell_index)
      .def_static("spacing", &Term::spacing)
      .def_static("time", &Term::time)
      .def_static("step", &Term::step)
      .def_static("dt", &Term::dt)
      .def_static("uniform_random", &Term::uniform_random)
      .def_static("normal_random", &Term::normal_random)
      .def_static("apply",
                  [](const std::string& name, const std::vector<Term>& operands) {
                    return Term::apply(name, operands);
                  })
      .def("looked_up",
           [](const Term& term, const std::vector<std::pair<double, double>>& pairs) {
             std::vector<TableRow> rows;
             rows.reserve(pairs.size());
             for (const auto& [argument, value] : pairs) rows.push_back({argument, value});
             return Term::look_up(Table(std::move(rows)), term);
           })
      .def("negated", [](const Term& term) { return -term; })
      .def("shifted", [](const Term& term, int x, int y, int z) { return term.shifted({x, y, z}); })
      .def("derivative", derivative)
      .def("second_derivative", second_derivative)
      .def("laplace", laplace)
      .def("div_grad", div_grad)
      .def("around", around);
}

}  // namespace

void bind_terms(py::module_& module) {
  bind_term(module);
  py::class_<Stage>(module, "Stage")
      .def(py::init([](const Outputs& outputs, const Inputs& inputs) {
        return stage(assignments_of(outputs), inputs);
      }))
      .def("keeping",
           [](const Stage& own, const Field<double>& older) { return own.keeping(older); })
      .def("at", &Stage::at);
  module.def("sweep", [](const Outputs& outputs, const Inputs& inputs) {
    sweep(assignments_of(outputs), inputs);
  });
  module.def("runge_kutta", [](int scheme, const Outputs& rates, const Inputs& inputs,
                               const Stages& before) {
    return runge_kutta(static_cast<Scheme>(scheme), assignments_of(rates), inputs, before);
  });
  module.def("reduce", [](const std::string& name, const Term& term, const Inputs& inputs) {
    return name == "sum"   ? reduce(op::sum, term, inputs)
           : name == "min" ? reduce(op::min, term, inputs)
                           : reduce(op::max, term, inputs);
  });
  module.def("set_wall", [](const Field<double>& field, int face, bool is_gradient,
                            const Term& formula, int component) {
    set_wall(field, static_cast<Face>(face), is_gradient ? Prescribed::gradient : Prescribed::value,
             formula, component);
  });
}

}  // namespace cartwright::python
