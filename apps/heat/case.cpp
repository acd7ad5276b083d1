#include "heat/case.hpp"

#include <cartwright/driver/shapes.hpp>

#include "heat/thermal_walls.hpp"

namespace cartwright::app {
namespace {

using Method = HeatSolver::Method;

std::vector<Material> read_materials(const Job& job, Method method) {
  std::vector<Material> materials;
  for (const CaseNode& node : job.root.at("materials").items()) {
    Material& material = materials.emplace_back();
    material.conductivity = node.at("conductivity").number();
    // The solver asks for them if a steady state depends on them.
    const auto storage = [&](const char* key) {
      return method == Method::steady_state ? node.number(key).value_or(0) : node.at(key).number();
    };
    material.density = storage("density");
    material.heat_capacity = storage("heat_capacity");
    if (const CaseNode* shape = node.find("shape")) material.shape = read_shape(*shape, job);
  }
  return materials;
}

Method read_method(const CaseNode& time, const Until& stop) {
  const CaseNode* scheme = time.find("scheme");
  const bool implicit = scheme != nullptr && scheme->word() == "implicit";
  if (!stop.has_end()) return Method::steady_state;
  if (implicit && !stop.end && time.find("step") == nullptr)
    scheme->fail("implicit steps can be of any size; give time.step or time.end");
  return implicit ? Method::implicit_steps : Method::explicit_steps;
}

}  // namespace

HeatCase read_heat_case(Job& job) {
  const CaseNode& root = job.root;
  const Method method = read_method(root.at("time"), job.stop);
  const std::optional<double> step = root.number("time.step");
  if (step && method == Method::steady_state)
    root.at("time.step")
        .fail("steady alone takes no time steps; add end or steps, or take step out");

  Blocking blocking;
  if (const CaseNode* depth = root.find("time.steps_per_pass")) {
    blocking.depth = static_cast<int>(depth->integer());
    if (method != Method::explicit_steps)
      depth->fail("only explicit steps share a pass; take this out");
  }
  // Implicit steps are few, and each costs far more than a row.
  if (method == Method::implicit_steps)
    job.output.history_steps = root.integer("output.history_steps").value_or(1);

  HeatProblem problem{read_materials(job, method)};
  problem.initial_temperature = root.expression("initial.temperature").value_or(0);
  problem.source = root.expression("source").value_or(0);
  problem.walls = read_thermal_walls(root.find("boundaries"), job.grid);
  return {std::move(problem), method, step, blocking};
}

}  // namespace cartwright::app
