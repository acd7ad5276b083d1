#pragma once

// The extension cartwright._core. It hands calls on to the library; the package's Python files
// check the arguments and give the calls their documented form. _core.pyi declares it.

#include <cartwright/comm/communicator.hpp>

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

namespace cartwright::python {

namespace py = pybind11;

void bind_job(py::module_& module);
void bind_mapping(py::module_& module);
void bind_fields(py::module_& module);
void bind_terms(py::module_& module);
void bind_steps(py::module_& module);
void bind_cases(py::module_& module);

/// Lets Python handle its signals. If that raises on any rank, as Ctrl-C does, all ranks raise.
/// Collective.
void stop_if_interrupted(const Communicator& comm);

}  // namespace cartwright::python
