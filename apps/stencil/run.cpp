#include <cartwright/driver/field_solver.hpp>

#include "stencil/case.hpp"
#include "stencil/initial_file.hpp"
#include "stencil/needs.hpp"
#include "stencil/warnings.hpp"

#include <fmt/format.h>

namespace cartwright::app {
namespace {

using Fields = std::vector<Field<double>>;

Fields make_fields(const Grid& grid, const StencilCase& problem) {
  Fields fields;
  for (const DeclaredField& declared : problem.fields) {
    const Field<double>& field = fields.emplace_back(declared.node->key, grid);
    field.set_blocking(problem.blocking);
    for (const auto& [face, wall] : declared.walls) {
      if (wall) set_wall(field, face, wall->what, wall->formula);
    }
  }
  return fields;
}

void set_initial_values(const Job& job, const StencilCase& problem, const Fields& fields) {
  for (const Field<double>& field : fields) {
    field.set_step(0);
    field.set_time(0);
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const DeclaredField& declared = problem.fields[i];
    if (declared.source != nullptr) {
      read_initial_file(job, *declared.source, fields[i]);
    } else {
      sweep({{fields[i], {declared.initial}}}, fields);
    }
    if (const auto place = where_not_finite(fields[i]))
      declared.node->at("initial").fail(
          fmt::format("this is not finite {}; give each cell a number", *place));
  }
}

Stages stages_of(const StencilCase& problem, const Fields& fields) {
  Stages stages;
  for (const Equations& equations : problem.stages) {
    std::vector<Assignment> outputs;
    outputs.reserve(equations.fields.size());
    for (std::size_t i = 0; i < equations.fields.size(); ++i)
      outputs.push_back({fields[equations.fields[i]], {equations.terms[i]}});
    if (problem.scheme) return runge_kutta(*problem.scheme, outputs, fields);
    stages.push_back(stage(outputs, fields));
  }
  return stages;
}

std::string advice_on_blowup(const Job& job, const StencilCase& problem) {
  constexpr const char* formulas =
      "look for a division by 0, or a root or logarithm of a negative number";
  if (job.root.find("time.step") == nullptr)
    return fmt::format("if the values grew, make the updates' changes smaller. Else {}", formulas);
  return fmt::format(
      "if the values grew, time.step is too long: try {:g} in place of {:g}{}. Else {}",
      problem.time_step / 4, problem.time_step,
      problem.scheme.value_or(Scheme::rk4) < Scheme::ssp_rk3
          ? ", and for waves or transport the scheme rk3"
          : "",
      formulas);
}

FieldSolver make_solver(const Job& job, const StencilCase& problem, const Grid& grid) {
  const Fields fields = make_fields(grid, problem);
  const auto rewind = [&job, &problem, fields] { set_initial_values(job, problem, fields); };
  if (!job.options.restart) rewind();
  const double dt = problem.time_step;
  const Stages stages = stages_of(problem, fields);
  const auto first_amplitude = std::make_shared<std::optional<double>>();
  const auto advance = [=, &problem](std::int64_t steps) {
    if (!*first_amplitude) *first_amplitude = amplitude_of(problem, fields);
    iterate({steps, dt}, stages);
  };
  const auto review = [=, &problem](const Console& console) {
    if (*first_amplitude) warn_of_instability(problem, fields, **first_amplitude, console);
  };
  return {.fields = {fields.begin(), fields.end()},
          .time_step = dt,
          .advance = advance,
          .rewind = rewind,
          .advice = advice_on_blowup(job, problem),
          .review = review};
}

}  // namespace

void run_stencil(Job& job) {
  const StencilCase problem = read_stencil_case(job);
  fit_to_reads(job.grid, problem);
  const auto describe = [&](const Grid& grid, const Console& console) {
    describe_needs(grid, problem, console);
    warn_of_likely_slips(job, problem, console);
  };
  run_fields(
      job, FieldSetup{
               .time_step = problem.time_step,
               .bytes_per_rank = [&](const Grid& grid) { return bytes_for_fields(grid, problem); },
               .make = [&](const Grid& grid) { return make_solver(job, problem, grid); },
               .describe = describe});
}

}  // namespace cartwright::app
