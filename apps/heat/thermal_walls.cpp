#include "heat/thermal_walls.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <cmath>

namespace cartwright::app {

using namespace driver;

std::vector<Key> thermal_wall_keys() {
  const Form convection = takes::keys({
      {"coefficient", takes::formula(), "W/(m² K)", Key::required},
      {"ambient", takes::formula(), "the temperature outside", Key::required},
  });
  return {
      {"temperature", takes::formula(), "on the surface, which then takes no other key"},
      {"flux", takes::formula(), "W/m² into the domain"},
      {"convection", convection},
  };
}

Form insulated_or(const Form& keys) { return keys.or_just(takes::word({"insulated"})); }

ThermalWall read_thermal_wall(const CaseNode& wall) {
  ThermalWall read;
  if (wall.kind == CaseNode::Kind::scalar) return read;
  if (wall.children.empty())
    wall.fail(
        "this is empty; write insulated, or give a temperature, a flux, convection or radiation");
  read.temperature = wall.expression("temperature");
  if (read.temperature && wall.children.size() > 1) {
    wall.fail(
        "a surface with a temperature takes nothing else; give either that, or any of flux, "
        "convection and radiation");
  }
  for (const CaseNode& node : wall.children) {
    if (node.is("flux")) read.flux = node.expression();
    if (node.is("convection"))
      read.convection = {node.at("coefficient").expression(), node.at("ambient").expression()};
    if (node.is("radiation"))
      read.radiation = {node.at("emissivity").expression(), node.at("ambient").expression()};
  }
  return read;
}

std::map<Face, ThermalWall> read_thermal_walls(const CaseNode* faces, const GridSpec& grid) {
  return read_walls(faces, grid, read_thermal_wall);
}

void check_finite(const Measurements& measurements, double time) {
  for (const Measurement& each : measurements) {
    if (std::isfinite(each.value)) continue;
    const bool of_probe = each.group == "probes";
    throw InputError(
        fmt::format("{} is not finite at t = {:g} s; check the walls' values {}", each.label(),
                    time, of_probe ? "at this point" : "and their units"),
        of_probe ? "probes." + each.name : "boundaries");
  }
}

}  // namespace cartwright::app
