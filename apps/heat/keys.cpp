#include <cartwright/driver/shapes.hpp>

#include "heat/case.hpp"
#include "heat/solids.hpp"
#include "heat/thermal_walls.hpp"

namespace cartwright::app {
namespace {

Form surface() {
  std::vector<Key> keys = thermal_wall_keys();
  keys.push_back({"radiation", takes::keys({
                                   {"emissivity", takes::formula(), "from 0 to 1", Key::required},
                                   {"ambient", takes::formula(),
                                    "the temperature of the surroundings", Key::required},
                               })});
  return insulated_or(takes::keys(keys)).called("SURFACE");
}

Form material() {
  const Form melting = takes::keys({
      {"from", takes::number(), "the temperature at which it begins to melt", Key::required},
      {"to", takes::number(), "that at which all is molten; it may be the same", Key::required},
      {"latent_heat", takes::number(), "J/kg", Key::required},
  });
  return takes::keys({
      {"name", takes::text(),
       "for `contacts` and the results; by default its place in the list, from 0"},
      {"conductivity", takes::list(takes::property()).or_just(takes::property()),
       "W/(m K): one for all axes, or one for each. Every solid has it"},
      {"density", takes::positive(),
       "kg/m³. A steady solve needs it only where several solids must keep their initial heat"},
      {"heat_capacity", takes::property(), "J/(kg K), needed where the density is"},
      {"melting", melting},
      {"power", takes::formula(), "W in the whole part, spread evenly. It may depend on `t`"},
      {"source", takes::formula(), "W/m³ in this part"},
      {"void", surface(),
       "in place of all properties: the region is [not solved](parts.md#voids), and this holds on "
       "the surfaces that touch it"},
      {"shape", takes::shape(), "[where it is](shapes.md); the first material has none"},
  });
}

}  // namespace

std::vector<Key> heat_keys() {
  return {
      {"materials", takes::list(material()),
       "up to 256. The first fills the domain; later ones cover earlier ones", Key::required},
      contacts_key(),
      {"temperature_unit", takes::word({"kelvin", "celsius"}),
       "of all temperatures in the case, `T` included. Radiation needs it"},
      {"initial", takes::keys({{"temperature", takes::formula(), "default 0"}})},
      {"source", takes::formula(), "W/m³ in all solids; default 0. The plan prints its total in W"},
      {"boundaries", takes::faces(surface()),
       "`x_min` to `z_max`, or `default`. Other faces are insulated"},
  };
}

std::vector<Key> heat_time_keys() {
  return {
      {"steady", takes::positive(),
       "the distance from the [steady state](heat.md#the-steady-state) at which to stop. Alone, it "
       "solves for that state without steps",
       Key::changeable},
      {"step", takes::positive(),
       "in s; by default at most 0.9 of the stability limit. Implicit steps [choose their own "
       "size](heat.md#steps-in-time), or are `end` over `steps` if both are given. `end` is hit "
       "exactly"},
      {"scheme", takes::word({"explicit", "implicit"}),
       "default `explicit`. Implicit steps may be of any size, and by default each has a row in "
       "the history"},
      {"steps_per_pass", takes::count(1, Blocking::max_depth),
       "explicit steps in one [pass over memory](blocking.md); by default chosen", Key::changeable},
  };
}

}  // namespace cartwright::app
