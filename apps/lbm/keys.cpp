#include <cartwright/driver/shapes.hpp>

#include "heat/solids.hpp"
#include "heat/thermal_walls.hpp"
#include "lbm/case.hpp"

namespace cartwright::app {
namespace {

Form formulas() { return takes::list(takes::formula()); }

Form lattice_keys() {
  return takes::keys({
      {"stencil", takes::word({"D2Q9", "D3Q19", "D3Q27"}), "by default `D2Q9` or `D3Q19`"},
      {"collision", takes::word(collision_names),
       "by default `trt`, or `cumulant` [where that would not be stable](flow.md#the-collision)"},
      {"precision", takes::word({"double", "float"}), "default `double`; `float` is twice as fast"},
      {"velocity", takes::positive(),
       "the reference velocity in cells a step; by default [at most "
       "0.05](flow.md#the-time-step)"},
      {"tau", takes::number(),
       "the relaxation time, in place of `velocity`. One of the two from `--set` replaces the "
       "other"},
      {"magic", takes::positive(), "TRT's (tau - 1/2)(odd tau - 1/2); default 3/16"},
      {"smagorinsky", takes::number(),
       "the constant of the eddy viscosity; default 0, or [more where no collision is named and "
       "the grid is coarse](flow.md#the-collision)"},
      {"outlets", takes::word({"quiet", "fixed"}),
       "whether pressure openings [let sound leave](flow.md#openings), the default, or have their "
       "pressure at every step"},
      {"stored", takes::word({"all", "fluid"}),
       "the [cells that take memory and time](porous.md#only-the-fluid-is-stored); by default the "
       "fluid, if it is under 60% of them",
       Key::changeable},
      {"extrapolates", takes::boolean(),
       "whether a creeping flow may take [short cuts](porous.md#short-cuts-to-the-steady-state) to "
       "its steady state; default `true`"},
  });
}

Form reference_keys() {
  return takes::keys({
      {"velocity", takes::positive(),
       "m/s. It may be left out if `lattice.tau` is given, or for a [permeability](porous.md)"},
      {"length", takes::positive(), "m"},
      {"area", takes::positive(),
       "m², for coefficients; by default the length squared, or in 2-D times 1 m"},
      {"temperature_difference", takes::positive(),
       "K, for Nusselt numbers; by default between the hottest and the coldest boundary"},
  });
}

Form boundary_keys() {
  const Form boundary = takes::one_of({
      {"wall", takes::keys({{"velocity", formulas(), "of a wall that moves along itself"}})},
      {"slip", takes::keys({})},
      {"velocity", formulas(), "m/s through an opening"},
      {"flow_rate", takes::formula(),
       "m³/s into the domain, through the part of the face that is fluid. It may depend on `t`"},
      {"pressure", takes::formula(), "Pa at an opening"},
  });
  return takes::faces(boundary.or_just(takes::word({"wall", "slip"})).called("BOUNDARY"));
}

Form obstacle_keys() {
  const Form rotation = takes::keys({
      {"center", takes::point(), "a point on the axis", Key::required},
      {"axis", takes::list(takes::number()).or_just(takes::word({"x", "y", "z"})),
       "its direction; by default z"},
      {"rate", takes::number(), "rad/s, right-handed", Key::required},
  });
  const Form motion = takes::one_of({
      {"velocity", takes::point(), "m/s along a straight line"},
      {"rotation", rotation},
  });
  return takes::keys({
      {"shape", takes::shape(), "[where it is](shapes.md) at the time 0", Key::required},
      {"motion", motion, "how it [moves](flow_parts.md#moving-bodies); by default it is at rest"},
      {"temperature", takes::formula(),
       "of its surface. Without this or a conductivity it is insulated"},
      {"conductivity", takes::list(takes::positive()).or_just(takes::positive()),
       "W/(m K), with which it [conducts](flow_parts.md#heat): one number for all axes, or one for "
       "each"},
      {"density", takes::positive(), "kg/m³. A steady state seldom needs it"},
      {"heat_capacity", takes::positive(), "J/(kg K), needed where the density is"},
      {"power", takes::formula(), "W in the whole part, spread evenly. It may depend on `t`"},
  });
}

Form thermal_keys() {
  // The heat program's form works too.
  const Form initial = takes::one_of({{"temperature", takes::formula(), "the same"}});
  return takes::keys({
      {"diffusivity", takes::positive(), "m²/s", Key::required},
      {"heat_capacity", takes::positive(),
       "J/(kg K), needed for a flux or a convection. Without it the results have Nusselt numbers, "
       "but no watts"},
      {"conductivity", takes::nothing(),
       "give thermal.diffusivity, which is the conductivity over the density and the heat "
       "capacity; water has 1.43e-7 m^2/s"},
      {"expansion", takes::number(), "1/K, for Boussinesq's buoyancy"},
      {"gravity", takes::point(), "m/s². It acts on nothing but the buoyancy"},
      {"reference_temperature", takes::number(),
       "where the buoyancy is zero; by default the initial mean"},
      {"initial", initial.or_just(takes::formula()),
       "the temperature at the start; by default the reference temperature, or 0"},
      {"boundaries", takes::faces(insulated_or(takes::one_of(thermal_wall_keys())).called("WALL")),
       "[as for heat](heat.md#keys). An opening takes a `temperature`; without one, fluid enters "
       "at the initial temperature and leaves with its own"},
  });
}

}  // namespace

std::vector<Key> flow_keys() {
  const Form fluid = takes::keys({
      {"density", takes::positive(), "kg/m³", Key::required},
      {"viscosity", takes::positive(), "kinematic, in m²/s", Key::required},
  });
  const Form initial = takes::keys({
      {"velocity", formulas(), "m/s; by default at rest"},
      {"pressure", takes::formula(), "Pa; by default that of the openings"},
  });
  return {
      {"lattice", lattice_keys()},
      {"fluid", fluid, "", Key::required},
      {"reference", reference_keys(),
       "the scales of the time step, the Reynolds number and the coefficients"},
      {"initial", initial},
      {"acceleration", formulas(), "a body force per mass, in m/s²"},
      {"boundaries", boundary_keys(), "`x_min` to `z_max`, or `default`. Other faces are walls"},
      {"obstacles", takes::named(obstacle_keys()), "where two overlap, the first counts"},
      contacts_key(),
      {"thermal", thermal_keys(), "turns on the transport of heat"},
  };
}

std::vector<Key> flow_output_keys() {
  return {{"average",
           takes::keys(
               {{"from", takes::number(), "the time at which they begin, in s", Key::required}}),
           "keeps [averages](flow_parts.md#averages) of the fields and the forces"}};
}

std::vector<Key> flow_time_keys() {
  return {
      {"steady", takes::positive(),
       "the distance from the [steady state](flow.md#steady-flows) at which to stop. Else the run "
       "stops at the first step that reaches `end`",
       Key::changeable},
      {"steps_per_pass", takes::count(1, Blocking::max_depth),
       "steps in one [pass over memory](blocking.md#flows), of which 10 at most are used; by "
       "default chosen",
       Key::changeable},
      {"ramp", takes::number(),
       "the seconds in which constant [openings](flow.md#openings) go from the initial state to "
       "their values. The default, three periods of the slowest sound wave, leaves no wave "
       "ringing; 0 starts at once"},
      {"step", takes::nothing(),
       "the time step follows from lattice.velocity or lattice.tau; set one of those"},
  };
}

}  // namespace cartwright::app
