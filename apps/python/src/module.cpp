#include <cartwright/error.hpp>
#include <cartwright/version.hpp>

#include "bindings.hpp"

namespace cartwright::python {
namespace {

/// A message may quote a file's bytes, which need not be UTF-8.
void raise_as(const char* type, const std::string_view message) {
  const auto text = py::reinterpret_steal<py::object>(
      PyUnicode_DecodeUTF8(message.data(), static_cast<Py_ssize_t>(message.size()), "replace"));
  PyErr_SetObject(py::module_::import("cartwright._errors").attr(type).ptr(), text.ptr());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is pybind11's
void translate(std::exception_ptr failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const InputError& error) {
    raise_as("InputError", error.what());
  } catch (const Error& error) {
    raise_as("Error", error.what());
  }
}

}  // namespace
}  // namespace cartwright::python

PYBIND11_MODULE(_core, module) {
  using namespace cartwright::python;
  py::register_local_exception_translator(translate);
  module.def("version", cartwright::version);
  bind_job(module);
  bind_mapping(module);
  bind_fields(module);
  bind_terms(module);
  bind_steps(module);
  bind_cases(module);
}
