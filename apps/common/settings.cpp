#include "common/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::app {
namespace {

int dimension_of(const GridSpec& grid) { return static_cast<int>(grid.cells.size()); }

int read_axis(const CaseNode& node, int dimension) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(dimension);
  return node.word(names).front() - 'x';
}

void check_inside(const CaseNode& node, const GridSpec& grid, int axis, double coordinate) {
  const Geometry line{.origin = {grid.origin[axis]}, .size = {grid.size[axis]}, .dimension = 1};
  if (line.contains({coordinate})) return;
  node.fail(fmt::format("{0} = {1} is outside the domain, where {0} runs from {2:g} to {3:g}",
                        "xyz"[axis], coordinate, line.origin.x, line.coordinate_of(Face::x_max)));
}

void read_parallel(const CaseNode& parallel, GridSpec& grid) {
  parallel.expect_keys({"mapping", "objective", "dims"});
  if (const CaseNode* objective = parallel.find("objective")) {
    grid.objective = objective->word({"sum", "max"}) == "sum" ? Objective::sum : Objective::max;
  }
  if (const CaseNode* mapping = parallel.find("mapping"))
    grid.mapping = mapping->word(placement_methods());
  if (const CaseNode* dims = parallel.find("dims")) {
    for (const CaseNode& extent : dims->items(dimension_of(grid))) {
      grid.dims.push_back(static_cast<int>(extent.integer(1, max_ranks)));
    }
  }
}

ThermalWall read_wall(const CaseNode& wall) {
  if (wall.kind == CaseNode::Kind::scalar) {
    if (parse_number(wall.text))
      wall.fail(
          fmt::format("say what this is, as in {{temperature: {0}}} or {{flux: {0}}}", wall.text));
    const std::string word = wall.word({"insulated", "temperature", "flux", "convection"});
    if (word == "insulated") return WallFlux{0};
    wall.fail(fmt::format("give its value too, as in {{{}: {}}}", word,
                          word == "convection" ? "{coefficient: 10, ambient: 20}" : "20"));
  }
  const CaseNode& node = wall.one_of({"temperature", "flux", "convection"});
  if (node.is("temperature")) return WallTemperature{node.expression()};
  if (node.is("flux")) return WallFlux{node.expression()};
  node.expect_keys({"coefficient", "ambient"});
  return WallConvection{node.at("coefficient").expression(), node.at("ambient").expression()};
}

std::optional<SlicePlane> read_picture(const CaseNode& picture, const GridSpec& grid,
                                       const std::vector<std::string>& fields) {
  SlicePlane plane{.field = fields.front()};
  if (picture.kind != CaseNode::Kind::map) {
    try {
      return picture.boolean() ? std::optional(plane) : std::nullopt;
    } catch (const InputError&) {
      std::vector<std::string> words = fields;
      words.insert(words.end(), {"true", "false"});
      return SlicePlane{.field = picture.word(words)};
    }
  }
  picture.expect_keys({"field", "normal", "at"});
  if (const CaseNode* field = picture.find("field")) plane.field = field->word(fields);
  if (dimension_of(grid) < 3 &&
      (picture.find("normal") != nullptr || picture.find("at") != nullptr))
    picture.fail("only a 3-D case has planes to choose from; write true");
  if (const CaseNode* normal = picture.find("normal")) plane.normal = read_axis(*normal, 3);
  if (const CaseNode* at = picture.find("at")) {
    plane.at = at->number();
    check_inside(*at, grid, plane.normal, at->number());
  }
  return plane;
}

}  // namespace

GridSpec read_grid(const CaseNode& root) {
  const CaseNode& domain = root.at("domain");
  domain.expect_keys({"size", "cells", "origin", "periodic"});
  const std::vector<CaseNode> cells = domain.at("cells").items();
  const auto dimension = static_cast<int>(cells.size());
  if (dimension < 1 || dimension > 3) {
    domain.at("cells").fail(
        fmt::format("expected 1 to 3 counts, not {}; a comma ends a number", dimension));
  }
  GridSpec grid{.cells = {},
                .stencil = von_neumann(dimension),
                .periodic = std::vector<bool>(dimension),
                .origin = std::vector<double>(dimension)};
  for (const CaseNode& count : cells)
    grid.cells.push_back(static_cast<int>(count.integer(1, max_cells_per_axis)));
  for (const CaseNode& length : domain.at("size").items(dimension))
    grid.size.push_back(length.positive());
  if (const CaseNode* origin = domain.find("origin")) {
    std::ranges::transform(origin->items(dimension), grid.origin.begin(), &CaseNode::number);
  }
  if (const CaseNode* periodic = domain.find("periodic")) {
    for (const CaseNode& axis : periodic->items()) grid.periodic[read_axis(axis, dimension)] = true;
  }
  if (const CaseNode* parallel = root.find("parallel")) read_parallel(*parallel, grid);
  return grid;
}

std::map<Face, const CaseNode*> read_walls(const CaseNode* boundaries, const GridSpec& grid) {
  std::map<Face, const CaseNode*> walls;
  if (boundaries == nullptr) return walls;
  boundaries->expect_keys({"default", "x_min", "x_max", "y_min", "y_max", "z_min", "z_max"});
  for (int index = 0; index < 6; ++index) {
    const auto face = static_cast<Face>(index);
    const int axis = axis_of(face);
    const CaseNode* named = boundaries->find(name_of(face));
    if (axis < dimension_of(grid) && !grid.periodic[axis]) {
      const CaseNode* entry = named != nullptr ? named : boundaries->find("default");
      if (entry != nullptr) walls[face] = entry;
    } else if (named != nullptr) {
      named->fail(fmt::format("there is no such face, as the domain {} {}; take this entry out",
                              axis < dimension_of(grid) ? "is periodic in" : "has no axis",
                              "xyz"[axis]));
    }
  }
  return walls;
}

std::map<Face, ThermalWall> read_thermal_walls(const CaseNode* boundaries, const GridSpec& grid) {
  return read_faces(boundaries, grid, read_wall);
}

std::vector<Probe> read_probes(const CaseNode* probes, const GridSpec& grid) {
  std::vector<Probe> result;
  if (probes == nullptr) return result;
  for (const CaseNode& probe : probes->entries()) {
    const Point point = probe.point(dimension_of(grid));
    for (int axis = 0; axis < dimension_of(grid); ++axis)
      check_inside(probe, grid, axis, point[axis]);
    result.push_back({probe.key, point});
  }
  return result;
}

Stop read_stop(const CaseNode& time) {
  Stop stop;
  if (const CaseNode* end = time.find("end")) stop.end = end->positive();
  if (const CaseNode* steps = time.find("steps")) stop.steps = steps->integer(0);
  if (const CaseNode* steady = time.find("steady")) {
    stop.steady = steady->positive();
    if (steady->number() >= 1) steady->fail("expected a tolerance below 1, such as 1e-8");
  }
  if (!stop.end && !stop.steps && !stop.steady)
    time.fail("say when to stop: give end, steps or steady");
  return stop;
}

OutputSettings read_output(const CaseNode* output, const GridSpec& grid,
                           const std::vector<std::string>& known_fields,
                           const std::vector<std::string>& pictures) {
  OutputSettings settings;
  settings.fields = known_fields;
  if (output == nullptr) return settings;
  output->expect_keys({"every", "every_steps", "fields", "picture", "history_steps"});
  if (const CaseNode* every = output->find("every")) settings.every = every->positive();
  if (const CaseNode* steps = output->find("every_steps")) {
    if (settings.every) steps->fail("give every or every_steps, not both");
    settings.every_steps = steps->integer(1);
  }
  if (const CaseNode* fields = output->find("fields")) {
    std::vector<std::string> wanted;
    for (const CaseNode& field : fields->items()) wanted.push_back(field.word(known_fields));
    std::erase_if(settings.fields,
                  [&](const std::string& name) { return std::ranges::count(wanted, name) == 0; });
  }
  if (const CaseNode* picture = output->find("picture"))
    settings.picture = read_picture(*picture, grid, pictures);
  if (const CaseNode* steps = output->find("history_steps"))
    settings.history_steps = steps->integer(1);
  return settings;
}

std::optional<CheckpointSettings> read_checkpoint_settings(const CaseNode* checkpoint) {
  if (checkpoint == nullptr) return std::nullopt;
  checkpoint->expect_keys({"every_steps", "every_minutes"});
  CheckpointSettings settings;
  if (const CaseNode* steps = checkpoint->find("every_steps"))
    settings.every_steps = steps->integer(1);
  if (const CaseNode* minutes = checkpoint->find("every_minutes"))
    settings.every_minutes = minutes->positive();
  return settings;
}

std::string in_keys(std::string text, std::map<std::string, std::string> keys) {
  keys.insert({{"cells", "domain.cells"},
               {"size", "domain.size"},
               {"origin", "domain.origin"},
               {"dims", "parallel.dims"},
               {"mapping", "parallel.mapping"},
               {"GridSpec::", "domain."}});
  if (keys.contains(text)) return keys[text];
  // Backwards, so that a name comes before the names that it begins with.
  for (auto entry = keys.rbegin(); entry != keys.rend(); ++entry) {
    const auto& [name, key] = *entry;
    if (name.find_first_of(":{") == std::string::npos) continue;
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + key.size()))
      text.replace(at, name.size(), key);
  }
  return text;
}

void rethrow_located(const CaseNode& root, const Error& error,
                     const std::map<std::string, std::string>& keys) {
  const std::string message = in_keys(error.what(), keys);
  const auto* of_input = dynamic_cast<const InputError*>(&error);
  if (of_input == nullptr) throw Error(message);
  if (of_input->setting().empty()) throw InputError(message);
  root.nearest(in_keys(of_input->setting(), keys)).fail(message);
}

}  // namespace cartwright::app
