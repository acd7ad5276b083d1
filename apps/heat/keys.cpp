#include <cartwright/driver/shapes.hpp>

#include "heat/case.hpp"
#include "heat/thermal_walls.hpp"

namespace cartwright::app {

std::vector<Key> heat_keys() {
  const Form material = takes::keys({
      {"conductivity", takes::positive(), "W/(m K)", Key::required},
      {"density", takes::positive(),
       "kg/m³. A steady solve needs it only where several materials must keep their initial heat"},
      {"heat_capacity", takes::positive(), "J/(kg K), needed where the density is"},
      {"shape", takes::shape(), "[where it is](shapes.md); the first material has none"},
  });
  return {
      {"materials", takes::list(material),
       "up to 256. The first fills the domain; later ones cover earlier ones", Key::required},
      {"initial", takes::keys({{"temperature", takes::formula(), "default 0"}})},
      {"source", takes::formula(), "W/m³; default 0. The plan prints its total in W"},
      {"boundaries", thermal_walls(),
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
