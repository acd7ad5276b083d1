#include "lbm/case.hpp"

#include <cartwright/text.hpp>

#include "common/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::app {
namespace {

std::optional<double> positive_if_given(const CaseNode& parent, const char* key) {
  const CaseNode* node = parent.find(key);
  return node != nullptr ? std::optional(node->positive()) : std::nullopt;
}

VectorExpression read_vector(const CaseNode& node, int dimension) {
  VectorExpression vector;
  std::ranges::transform(node.items(dimension), vector.begin(), &CaseNode::expression);
  return vector;
}

Stencil read_stencil(const CaseNode* lattice, int dimension) {
  const CaseNode* node = lattice != nullptr ? lattice->find("stencil") : nullptr;
  if (node == nullptr) return dimension == 2 ? Stencil(D2Q9) : Stencil(D3Q19);
  Stencil stencil = Stencil::named(node->word({"d2q9", "d3q19", "d3q27"}));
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
    model.collision = static_cast<Collision>(
        std::ranges::find(collision_names, collision->word(collision_names)) -
        collision_names.begin());
  }
  if (const CaseNode* precision = lattice.find("precision"))
    model.precision =
        precision->word({"double", "float"}) == "float" ? Precision::float32 : Precision::float64;
  model.velocity = positive_if_given(lattice, "velocity");
  if (const CaseNode* tau = lattice.find("tau")) model.tau = tau->number();
  if (const CaseNode* magic = lattice.find("magic")) {
    if (model.collision != Collision::trt)
      magic->fail("only the collision trt has this number; take it out");
    model.magic = magic->positive();
  }
  if (const CaseNode* constant = lattice.find("smagorinsky"))
    model.smagorinsky = constant->number();
  return model;
}

/// Both set the time step. One from the command line replaces one from the file.
void choose_time_scale(const CaseNode& lattice, LatticeModel& model) {
  const CaseNode* velocity = lattice.find("velocity");
  const CaseNode* tau = lattice.find("tau");
  if (velocity == nullptr || tau == nullptr) return;
  const auto is_set = [](const CaseNode* node) { return node->where.starts_with("--set"); };
  if (is_set(velocity) == is_set(tau))
    tau->fail("give velocity or tau, not both, as each sets the time step");
  if (is_set(velocity)) model.tau.reset();
}

FlowReference read_reference(const CaseNode& node) {
  node.expect_keys({"velocity", "length", "area", "temperature_difference"});
  return {positive_if_given(node, "velocity"), positive_if_given(node, "length"),
          positive_if_given(node, "area"), positive_if_given(node, "temperature_difference")};
}

FlowBoundary read_boundary(const CaseNode& face, int dimension) {
  if (face.kind == CaseNode::Kind::scalar) {
    const std::string word = face.word({"wall", "slip", "velocity", "pressure"});
    if (word == "wall") return NoSlipWall{};
    if (word == "slip") return SlipWall{};
    face.fail(fmt::format("give its value too, as in {{{}: {}}}", word,
                          word == "pressure" ? "0"
                          : dimension == 2   ? "[1, 0]"
                                             : "[1, 0, 0]"));
  }
  const CaseNode& node = face.one_of({"wall", "slip", "velocity", "pressure"});
  if (node.is("velocity")) return VelocityOpening{read_vector(node, dimension)};
  if (node.is("pressure")) return PressureOpening{node.expression()};
  if (node.is("slip")) {
    if (!node.entries().empty())
      node.fail("a slip wall has no settings; write the word slip alone");
    return SlipWall{};
  }
  node.expect_keys({"velocity"});
  const CaseNode* velocity = node.find("velocity");
  return velocity != nullptr ? NoSlipWall{read_vector(*velocity, dimension)} : NoSlipWall{};
}

std::vector<Obstacle> read_obstacles(const CaseNode& all, const ShapeContext& context) {
  std::vector<Obstacle> obstacles;
  for (const CaseNode& node : all.entries()) {
    node.expect_keys({"shape", "temperature"});
    obstacles.push_back({node.key, read_shape(node.at("shape"), context)});
    if (const CaseNode* temperature = node.find("temperature"))
      obstacles.back().temperature = temperature->expression();
  }
  return obstacles;
}

Thermal read_thermal(const CaseNode& node, const GridSpec& grid) {
  node.expect_keys({"diffusivity", "heat_capacity", "expansion", "gravity", "reference_temperature",
                    "initial", "boundaries"});
  Thermal thermal{.diffusivity = node.at("diffusivity").positive()};
  thermal.heat_capacity = positive_if_given(node, "heat_capacity");
  if (node.find("expansion") != nullptr || node.find("gravity") != nullptr) {
    thermal.expansion = node.at("expansion").number();
    thermal.gravity = node.at("gravity").point(grid.stencil.dimension());
  }
  if (const CaseNode* reference = node.find("reference_temperature"))
    thermal.reference_temperature = reference->number();
  if (const CaseNode* initial = node.find("initial")) {
    // The heat program's form works too.
    const bool nested = initial->kind == CaseNode::Kind::map;
    thermal.initial = (nested ? initial->one_of({"temperature"}) : *initial).expression();
  }
  thermal.boundaries = read_thermal_walls(node.find("boundaries"), grid);
  return thermal;
}

FlowProblem read_problem(const CaseNode& root, const ShapeContext& context) {
  const int dimension = context.grid.stencil.dimension();
  const CaseNode& fluid = root.at("fluid");
  fluid.expect_keys({"density", "viscosity"});
  FlowProblem problem{{fluid.at("density").positive(), fluid.at("viscosity").positive()}};
  if (const CaseNode* reference = root.find("reference"))
    problem.reference = read_reference(*reference);
  if (const CaseNode* lattice = root.find("lattice")) {
    problem.lattice = read_model(*lattice);
    choose_time_scale(*lattice, problem.lattice);
  }
  problem.boundaries = read_faces(root.find("boundaries"), context.grid, [&](const CaseNode& face) {
    return read_boundary(face, dimension);
  });
  if (const CaseNode* obstacles = root.find("obstacles"))
    problem.obstacles = read_obstacles(*obstacles, context);
  if (const CaseNode* initial = root.find("initial")) {
    initial->expect_keys({"velocity", "pressure"});
    if (const CaseNode* velocity = initial->find("velocity"))
      problem.initial_velocity = read_vector(*velocity, dimension);
    if (const CaseNode* pressure = initial->find("pressure"))
      problem.initial_pressure = pressure->expression();
  }
  if (const CaseNode* acceleration = root.find("acceleration"))
    problem.acceleration = read_vector(*acceleration, dimension);
  if (const CaseNode* thermal = root.find("thermal"))
    problem.thermal = read_thermal(*thermal, context.grid);
  if (const CaseNode* ramp = root.at("time").find("ramp")) problem.ramp = ramp->number();
  return problem;
}

}  // namespace

std::optional<double> FlowCase::reference_area() const {
  const FlowReference& reference = problem.reference;
  if (reference.area || !reference.length) return reference.area;
  return std::pow(*reference.length, grid.stencil.dimension() - 1);
}

FlowCase read_flow_case(const CaseNode& root, const Communicator& comm,
                        const std::filesystem::path& folder) {
  root.expect_keys({"domain", "lattice", "fluid", "reference", "initial", "acceleration",
                    "boundaries", "obstacles", "thermal", "time", "probes", "output", "checkpoint",
                    "parallel"});
  GridSpec grid = read_grid(root);
  const int dimension = grid.stencil.dimension();
  if (dimension == 1)
    root.at("domain").at("cells").fail("a flow needs 2 or 3 axes, as in [64, 64]");
  const CaseNode* lattice = root.find("lattice");
  if (lattice != nullptr)
    lattice->expect_keys(
        {"stencil", "collision", "precision", "velocity", "tau", "magic", "smagorinsky"});
  grid.stencil = read_stencil(lattice, dimension);

  const CaseNode& time = root.at("time");
  if (const CaseNode* step = time.find("step"))
    step->fail("the time step follows from lattice.velocity or lattice.tau; set one of those");
  time.expect_keys({"end", "steps", "steady", "ramp"});
  const Stop stop = read_stop(time);

  FlowProblem problem = read_problem(root, {comm, grid, folder});
  std::vector<std::string> fields{"velocity", "pressure", "solid"};
  std::vector<std::string> pictures{"speed", "vorticity", "pressure"};
  if (problem.thermal) {
    fields.emplace_back("temperature");
    pictures.emplace_back("temperature");
  }
  return {grid, std::move(problem), stop, read_probes(root.find("probes"), grid),
          read_output(root.find("output"), grid, fields, pictures)};
}

}  // namespace cartwright::app
