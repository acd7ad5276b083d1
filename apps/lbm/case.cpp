#include "lbm/case.hpp"

#include <cartwright/driver/shapes.hpp>

#include "heat/output_fields.hpp"
#include "heat/solids.hpp"
#include "heat/thermal_walls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::app {
namespace {

/// Zero if there is no node.
VectorExpression read_vector(const CaseNode* node, int dimension) {
  VectorExpression vector;
  if (node == nullptr) return vector;
  std::ranges::transform(node->items(dimension), vector.begin(),
                         [](const CaseNode& item) { return item.expression(); });
  return vector;
}

Stencil read_stencil(const CaseNode* node, int dimension) {
  if (node == nullptr) return dimension == 2 ? Stencil(D2Q9) : Stencil(D3Q19);
  Stencil stencil = Stencil::named(node->word());
  if (stencil.dimension() != dimension) {
    node->fail(fmt::format("{} has {} axes and the domain has {}; use {}", stencil.name(),
                           stencil.dimension(), dimension,
                           dimension == 2 ? "D2Q9" : "D3Q19 or D3Q27"));
  }
  return stencil;
}

LatticeModel read_model(const CaseNode& lattice) {
  LatticeModel model;
  if (const CaseNode* collision = lattice.find("collision")) {
    model.collision = static_cast<Collision>(std::ranges::find(collision_names, collision->word()) -
                                             collision_names.begin());
  }
  if (const CaseNode* precision = lattice.find("precision"))
    model.precision = precision->word() == "float" ? Precision::float32 : Precision::float64;
  if (const CaseNode* magic = lattice.find("magic")) {
    if (model.collision.value_or(Collision::trt) != Collision::trt)
      magic->fail("only the collision trt has this number; take it out");
    model.collision = Collision::trt;
  }
  if (const CaseNode* outlets = lattice.find("outlets"))
    model.outlets = outlets->word() == "fixed" ? Outlets::fixed : Outlets::quiet;
  if (const CaseNode* stored = lattice.find("stored"))
    model.stored = stored->word() == "all" ? Stored::all : Stored::fluid;
  if (const CaseNode* extrapolates = lattice.find("extrapolates"))
    model.extrapolates = extrapolates->boolean();
  model.magic = lattice.number("magic").value_or(model.magic);
  model.smagorinsky = lattice.number("smagorinsky").value_or(0);
  model.velocity = lattice.number("velocity");
  model.tau = lattice.number("tau");
  if (!model.velocity || !model.tau) return model;

  // One from the command line replaces one from the file.
  const auto is_set = [&](const char* key) { return lattice.at(key).where.starts_with("--set"); };
  if (is_set("velocity") == is_set("tau"))
    lattice.at("tau").fail("give velocity or tau, not both, as each sets the time step");
  if (is_set("velocity")) model.tau.reset();
  return model;
}

FlowBoundary read_boundary(const CaseNode& face, int dimension) {
  if (face.kind == CaseNode::Kind::scalar)
    return face.word() == "wall" ? FlowBoundary(NoSlipWall{}) : SlipWall{};
  const CaseNode& node = face.only();
  if (node.is("velocity")) return VelocityOpening{read_vector(&node, dimension)};
  if (node.is("flow_rate")) return FlowRateOpening{node.expression()};
  if (node.is("pressure")) return PressureOpening{node.expression()};
  if (node.is("slip")) return SlipWall{};
  return NoSlipWall{read_vector(node.find("velocity"), dimension)};
}

Motion read_motion(const CaseNode& node, int dimension) {
  if (node.is("velocity")) return Translation{node.point(dimension)};
  Rotation rotation{.center = node.at("center").point(dimension), .rate = node.at("rate").number()};
  const CaseNode* axis = node.find("axis");
  if (axis == nullptr) return rotation;
  rotation.axis = axis->kind == CaseNode::Kind::list ? axis->point(3) : Point{};
  if (axis->kind != CaseNode::Kind::list) rotation.axis[axis->word().front() - 'x'] = 1;
  return rotation;
}

Obstacle read_obstacle(const CaseNode& node, const Job& job) {
  Obstacle obstacle{node.key, read_shape(node.at("shape"), job), node.expression("temperature")};
  if (const CaseNode* motion = node.find("motion"))
    obstacle.motion = read_motion(motion->only(), job.dimension());
  if (const CaseNode* conductivity = node.find("conductivity")) {
    obstacle.solid = {read_conductivity(*conductivity, job.dimension()),
                      node.number("density").value_or(0), node.number("heat_capacity").value_or(0),
                      node.expression("power").value_or(0)};
    return obstacle;
  }
  for (const char* key : {"power", "density", "heat_capacity"}) {
    if (const CaseNode* given = node.find(key))
      given->fail("only an obstacle that conducts heat has this; give it a conductivity too");
  }
  return obstacle;
}

Thermal read_thermal(const CaseNode& node, const Job& job) {
  Thermal thermal{.diffusivity = node.at("diffusivity").number()};
  thermal.heat_capacity = node.number("heat_capacity");
  if (node.find("expansion") != nullptr || node.find("gravity") != nullptr) {
    thermal.expansion = node.at("expansion").number();
    thermal.gravity = node.at("gravity").point(job.dimension());
  }
  thermal.reference_temperature = node.number("reference_temperature");
  if (const CaseNode* initial = node.find("initial"))
    thermal.initial = initial->only().expression();
  thermal.boundaries = read_thermal_walls(node.find("boundaries"), job.grid);
  return thermal;
}

void choose_fields(Job& job, const FlowProblem& problem) {
  if (job.root.find("output.fields") == nullptr) std::erase(job.output.fields, "vorticity");
  if (!problem.thermal) leave_out(job, "temperature", "this case has no temperature; add thermal");
  for (const char* field : {"average_velocity", "average_pressure", "rms_velocity"}) {
    if (!problem.average_from)
      leave_out(job, field, "this case keeps no averages; add output.average");
  }
}

}  // namespace

std::optional<double> reference_area(const FlowReference& reference, int dimension) {
  if (reference.area || !reference.length) return reference.area;
  return std::pow(*reference.length, dimension - 1);
}

FlowProblem read_flow_case(Job& job) {
  const CaseNode& root = job.root;
  const int dimension = job.dimension();
  if (dimension == 1) root.nearest("domain.cells").fail("a flow needs 2 or 3 axes, as in [64, 64]");
  const CaseNode* voxel = root.find("domain.image.voxel_size");
  if (voxel != nullptr && std::ranges::any_of(voxel->children, [&](const CaseNode& length) {
        return std::abs(length.number() / voxel->children.front().number() - 1) > 1e-5;
      }))
    voxel->fail("a flow needs voxels that are cubes; resample the image to one length");
  job.grid.stencil = read_stencil(root.find("lattice.stencil"), dimension);

  FlowProblem problem{{root.at("fluid.density").number(), root.at("fluid.viscosity").number()}};
  problem.reference = {root.number("reference.velocity"), root.number("reference.length"),
                       root.number("reference.area"),
                       root.number("reference.temperature_difference")};
  if (const CaseNode* lattice = root.find("lattice")) problem.lattice = read_model(*lattice);
  problem.boundaries = read_walls(root.find("boundaries"), job.grid, [&](const CaseNode& face) {
    return read_boundary(face, dimension);
  });
  if (const CaseNode* obstacles = root.find("obstacles")) {
    for (const CaseNode& node : obstacles->entries())
      problem.obstacles.push_back(read_obstacle(node, job));
  }
  problem.initial_velocity = read_vector(root.find("initial.velocity"), dimension);
  problem.initial_pressure = root.expression("initial.pressure");
  problem.acceleration = read_vector(root.find("acceleration"), dimension);
  problem.ramp = root.number("time.ramp");
  if (const CaseNode* thermal = root.find("thermal")) problem.thermal = read_thermal(*thermal, job);
  if (const CaseNode* contacts = root.find("contacts")) {
    if (!problem.thermal)
      contacts->fail("contacts resist heat, and this case has none; add thermal");
    problem.thermal->contacts = read_contacts(contacts);
  }
  problem.average_from = root.number("output.average.from");
  choose_fields(job, problem);
  return problem;
}

}  // namespace cartwright::app
