#include "heat/case.hpp"

#include <cartwright/driver/shapes.hpp>

#include "heat/output_fields.hpp"
#include "heat/solids.hpp"
#include "heat/thermal_walls.hpp"

#include <algorithm>

namespace cartwright::app {
namespace {

using Method = HeatSolver::Method;

Material read_void(const CaseNode& node) {
  for (const CaseNode& entry : node.children) {
    if (!entry.is("void") && !entry.is("name") && !entry.is("shape"))
      entry.fail("a void is not solved, so it takes only a name and a shape; take this out");
  }
  return {.void_surface = read_thermal_wall(node.at("void"))};
}

Material read_solid(const CaseNode& node, const Job& job, Method method) {
  const CaseNode& conductivity = node.at("conductivity");
  if (conductivity.kind != CaseNode::Kind::list) {
    if (const Property given = conductivity.property(); given.is_constant() && given(0) == 0) {
      conductivity.fail(
          "expected a positive number, not '0'; for a phase that does not conduct, write "
          "'void: insulated' in place of its properties");
    }
  }
  Material material{read_conductivity(conductivity, job.dimension())};
  // The solver asks for them if a steady state depends on them.
  const auto is_wanted = [&](const char* key) {
    return method != Method::steady_state || node.find(key) != nullptr;
  };
  if (is_wanted("density")) material.density = node.at("density").number();
  if (is_wanted("heat_capacity")) material.heat_capacity = read_positive(node.at("heat_capacity"));
  if (const CaseNode* melting = node.find("melting")) {
    material.melting = {melting->at("from").number(), melting->at("to").number(),
                        melting->at("latent_heat").number()};
  }
  material.power = node.expression("power").value_or(0);
  material.source = node.expression("source").value_or(0);
  return material;
}

std::vector<Material> read_materials(const Job& job, Method method) {
  const std::vector<CaseNode> nodes = job.root.at("materials").items();
  std::vector<Material> materials;
  for (const CaseNode& node : nodes) {
    Material& material = materials.emplace_back(
        node.find("void") != nullptr ? read_void(node) : read_solid(node, job, method));
    if (const CaseNode* shape = node.find("shape")) material.shape = read_shape(*shape, job);
    const CaseNode* name = node.find("name");
    if (name == nullptr) continue;
    material.name = name->name();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (material.name == std::to_string(i) && nodes[i].find("name") == nullptr)
        name->fail(
            "the results call another material so, by its place in the list; name that one too");
    }
  }
  return materials;
}

/// Only a case in which something melts has that field.
void choose_fields(Job& job, const HeatProblem& problem) {
  if (std::ranges::any_of(problem.materials, [](const Material& each) { return !!each.melting; }))
    return;
  leave_out(job, "molten", "nothing melts in this case; add melting to a material");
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
  problem.contacts = read_contacts(root.find("contacts"));
  if (const CaseNode* unit = root.find("temperature_unit")) {
    problem.temperature_unit =
        unit->word() == "kelvin" ? TemperatureUnit::kelvin : TemperatureUnit::celsius;
  }
  choose_fields(job, problem);
  return {std::move(problem), method, step, blocking};
}

}  // namespace cartwright::app
