#include "bindings.hpp"
#include "common/programs.hpp"

#include <csignal>

namespace cartwright::python {
namespace {

driver::Program program_named(const std::string& name) {
  if (name == "stencil") return app::stencil_program();
  return name == "flow" ? app::flow_program() : app::heat_program();
}

/// Returns the name of a signal that came meanwhile, which the interpreter has not seen.
std::optional<std::string> run(const Communicator& comm, const std::string& program,
                               const std::filesystem::path& case_file,
                               const std::optional<std::string>& case_text,
                               const std::vector<std::string>& overrides,
                               const std::filesystem::path& output, bool overwrite, bool restart,
                               std::optional<double> max_minutes, bool quiet) {
  const StopSignals signals;
  // One that the interpreter has noted, but had no time to act on.
  if (PyOS_InterruptOccurred() != 0) std::raise(SIGINT);
  driver::run_case(program_named(program), comm,
                   {.case_file = case_file,
                    .output = output,
                    .overrides = overrides,
                    .max_minutes = max_minutes,
                    .overwrite = overwrite,
                    .restart = restart,
                    .quiet = quiet,
                    .case_text = case_text},
                   &signals);
  return signals.received(comm);
}

}  // namespace

void bind_cases(py::module_& module) { module.def("run", run); }

}  // namespace cartwright::python
