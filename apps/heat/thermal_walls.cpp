#include "heat/thermal_walls.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <cmath>

namespace cartwright::app {

using namespace driver;

Form thermal_walls() {
  const Form convection = takes::keys({
      {"coefficient", takes::formula(), "W/(m² K)", Key::required},
      {"ambient", takes::formula(), "the temperature outside", Key::required},
  });
  const Form wall = takes::one_of({
      {"temperature", takes::formula(), "on the face"},
      {"flux", takes::formula(), "W/m² into the domain"},
      {"convection", convection},
  });
  return takes::faces(wall.or_just(takes::word({"insulated"})).called("WALL"));
}

std::map<Face, ThermalWall> read_thermal_walls(const CaseNode* faces, const GridSpec& grid) {
  return read_walls(faces, grid, [](const CaseNode& wall) -> ThermalWall {
    if (wall.kind == CaseNode::Kind::scalar) return WallFlux{0};
    const CaseNode& node = wall.only();
    if (node.is("temperature")) return WallTemperature{node.expression()};
    if (node.is("flux")) return WallFlux{node.expression()};
    return WallConvection{node.at("coefficient").expression(), node.at("ambient").expression()};
  });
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
