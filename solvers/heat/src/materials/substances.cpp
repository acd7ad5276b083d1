#include "substances.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cartwright {
namespace detail {
namespace {

bool is_absent(const Property& property) { return property.is_constant() && property(0) == 0; }

bool lacks_capacity(const Material& material) {
  return !material.void_surface && (material.density == 0 || is_absent(material.heat_capacity));
}

void check_void(const Material& material, const std::string& setting) {
  if (is_absent(material.conductivity.along(0)) && material.density == 0 &&
      is_absent(material.heat_capacity) && !material.melting && material.power.is_zero() &&
      material.source.is_zero())
    return;
  throw InputError("a void is not solved, so it takes no properties and no source; take them out",
                   setting);
}

void check_solid(const Material& material, const std::string& setting) {
  if (is_absent(material.conductivity.along(0))) {
    throw InputError(
        "a solid's conductivity must be positive, not 0; for a phase that does not conduct, give "
        "an insulated void_surface in place of its properties",
        setting);
  }
  if (material.power.depends_on_place()) {
    throw InputError(
        "a power is spread evenly over the part, so it takes no x, y or z; give a source in W/m^3",
        setting + ".power");
  }
  if (!material.melting) return;
  const auto [from, to, latent_heat] = *material.melting;
  if (!(from <= to && std::max(-from, to) < 1e6)) {
    throw InputError(fmt::format("melting runs from a lower temperature to a higher one or the "
                                 "same, not from {} to {}",
                                 from, to),
                     setting + ".melting");
  }
  if (!(latent_heat == 0 || is_in_range(latent_heat))) {
    throw InputError(fmt::format("the latent heat must be 0 or more, not {}", latent_heat),
                     setting + ".melting");
  }
}

void check_materials(const std::vector<Material>& materials) {
  if (materials.empty() || materials.size() > HeatProblem::max_materials) {
    throw InputError(fmt::format("a problem has 1 to {} materials, not {}",
                                 HeatProblem::max_materials, materials.size()),
                     "HeatProblem::materials");
  }
  for (std::size_t i = 0; i < materials.size(); ++i) {
    const Material& material = materials[i];
    const std::string setting = material_setting(i);
    material.void_surface ? check_void(material, setting) : check_solid(material, setting);
    if (material.shape.has_value() != (i > 0)) {
      throw InputError(i == 0 ? "the first material fills the domain, so it takes no shape"
                              : "every material after the first needs a shape",
                       setting);
    }
    const auto first = std::ranges::find(materials, material.name, &Material::name);
    if (!material.name.empty() && &*first != &material) {
      throw InputError(fmt::format("'{}' is the name of {} too; give each its own, or join their "
                                   "shapes in a union",
                                   material.name, material_setting(first - materials.begin())),
                       setting + ".name");
    }
  }
  if (std::ranges::all_of(materials, [](const Material& each) { return !!each.void_surface; }))
    throw InputError("all materials are voids; add a solid", "HeatProblem::materials");
}

int solid_named(const std::string& name, const std::vector<Material>& materials,
                const std::string& setting) {
  const auto found = std::ranges::find(materials, name, &Material::name);
  if (found == materials.end() || name.empty()) {
    std::vector<std::string> names;
    for (const Material& each : materials) {
      if (!each.name.empty() && !each.void_surface) names.push_back(each.name);
    }
    throw InputError(
        fmt::format("no material has the name '{}'; {}", name,
                    names.empty() ? "give the two solids a name"
                                  : fmt::format("the solids are {}", fmt::join(names, ", "))),
        setting);
  }
  if (found->void_surface) {
    throw InputError(fmt::format("'{}' is a void, and a contact lies between two solids; give the "
                                 "void convection with a coefficient of 1 over the resistance",
                                 name),
                     setting);
  }
  return static_cast<int>(found - materials.begin());
}

std::vector<double> table_of_contacts(const HeatProblem& problem) {
  if (problem.contacts.empty()) return {};
  const std::size_t count = problem.materials.size();
  std::vector<double> table(count * count, -1);
  for (std::size_t i = 0; i < problem.contacts.size(); ++i) {
    const auto& [between, resistance] = problem.contacts[i];
    const std::string setting = fmt::format("HeatProblem::contacts[{}]", i);
    const int a = solid_named(between[0], problem.materials, setting);
    const int b = solid_named(between[1], problem.materials, setting);
    if (a == b) throw InputError("a contact lies between two different solids", setting);
    if (!(resistance >= 0 && resistance <= 1e10)) {
      throw InputError(
          fmt::format("the resistance must be from 0 to 1e10 m^2 K/W, not {}", resistance),
          setting);
    }
    if (table[a * count + b] >= 0) {
      throw InputError(fmt::format("an earlier contact is between '{}' and '{}' too; keep one",
                                   between[0], between[1]),
                       setting);
    }
    table[a * count + b] = table[b * count + a] = resistance;
  }
  for (double& resistance : table) resistance = std::max(resistance, 0.0);
  return table;
}

/// About the values of a temperature's formula: only speed depends on them.
Interval temperatures_of(const Expression& formula, const Geometry& geometry) {
  const Scope domain = Scope::of(geometry, {0, 1e15});
  if (formula.depends_on_time()) {
    if (const Interval all = formula.range(domain); all.magnitude() < 1e5) return all;
  }
  Interval seen = no_values;
  const Box lattice{{}, {5, 5, 5}};
  for (std::int64_t i = 0; i < lattice.size(); ++i) {
    Point point;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = std::lerp(domain.min[axis], domain.max[axis], lattice.cell(i)[axis] / 4.0);
    if (const double value = formula(point); std::abs(value) < 1e6)
      seen = hull(seen, {value, value});
  }
  return seen;
}

double typical_value(const Property& property, Interval expected, const std::string& setting) {
  for (const double temperature : {std::midpoint(expected.low, expected.high), expected.high,
                                   expected.low, 300.0, 20.0, 1000.0, 1.0}) {
    if (is_in_range(property(temperature))) return property(temperature);
  }
  if (property.is_constant()) {
    throw InputError(fmt::format("conductivity, density and heat capacity must be positive, from "
                                 "1e-100 to 1e100; one is {}",
                                 property(0)),
                     property.setting().empty() ? setting : property.setting());
  }
  throw InputError(fmt::format("'{}' is {:g} at T = {:g}; it must be positive", property.text(),
                               property(expected.high), expected.high),
                   property.setting().empty() ? setting : property.setting());
}

Substance solid_of(const Material& material, Interval expected, int dimension,
                   const std::string& setting) {
  Substance solid{{}, 1, 1, false};
  for (int axis = 0; axis < 3; ++axis) {
    solid.conductivity[axis] =
        typical_value(material.conductivity.along(axis < dimension ? axis : 0), expected, setting);
    if (axis < dimension)
      solid.mean_conductivity *=
          std::pow(solid.conductivity[axis] / solid.conductivity.x, 1.0 / dimension);
  }
  solid.mean_conductivity *= solid.conductivity.x;
  for (const Property& factor : {Property(material.density), material.heat_capacity})
    solid.capacity *= is_absent(factor) ? 1 : typical_value(factor, expected, setting);
  return solid;
}

}  // namespace

bool has_varying_conductivity(const Material& material, int dimension) {
  for (int axis = 0; axis < dimension; ++axis) {
    if (!material.conductivity.along(axis).is_constant()) return true;
  }
  return false;
}

bool has_varying_storage(const Material& material) {
  return !material.heat_capacity.is_constant() || material.melting;
}

bool has_enthalpy(const HeatProblem& problem) {
  return std::ranges::any_of(problem.materials, [](const Material& each) {
    return has_varying_conductivity(each) || has_varying_storage(each);
  });
}

bool has_active_voids(const std::vector<Material>& materials) {
  return std::ranges::any_of(materials, [](const Material& each) {
    return each.void_surface && !each.void_surface->is_insulated();
  });
}

std::string material_setting(std::size_t index) {
  return fmt::format("HeatProblem::materials[{}]", index);
}

std::vector<const ThermalWall*> surfaces_of(const HeatProblem& problem) {
  std::vector<const ThermalWall*> all;
  all.reserve(problem.walls.size());
  for (const auto& [face, wall] : problem.walls) all.push_back(&wall);
  for (const Material& material : problem.materials) {
    if (material.void_surface) all.push_back(&*material.void_surface);
  }
  return all;
}

bool radiates(const HeatProblem& problem) {
  return std::ranges::any_of(surfaces_of(problem),
                             [](const ThermalWall* wall) { return !!wall->radiation; });
}

void require_capacities(const std::vector<Material>& materials, std::string_view reason) {
  const auto lacking = std::ranges::find_if(materials, lacks_capacity);
  if (lacking == materials.end()) return;
  throw InputError(fmt::format("give it a density and a heat_capacity: {}", reason),
                   material_setting(lacking - materials.begin()));
}

Substances::Substances(const HeatProblem& problem, const Geometry& geometry)
    : materials(problem.materials),
      conductivities(no_values),
      initial(temperatures_of(problem.initial_temperature, geometry)),
      is_heated(problem.has_sources()) {
  check_materials(materials);
  contacts = table_of_contacts(problem);
  if (initial == no_values) initial = {};
  expected = initial;
  for (const ThermalWall* wall : surfaces_of(problem)) {
    if (wall->temperature || wall->convection)
      expected = hull(expected, temperatures_of(value_of(*wall), geometry));
    is_heated = is_heated || !wall->flux.is_zero() || wall->radiation;
    if (wall->radiation && !problem.temperature_unit) {
      const std::string& setting = wall->radiation->ambient.setting();
      throw InputError(
          "radiation needs absolute temperatures; set HeatProblem::temperature_unit "
          "to kelvin or celsius",
          setting.empty() ? "HeatProblem::temperature_unit" : setting);
    }
  }

  const bool has_capacities = std::ranges::none_of(materials, lacks_capacity);
  for (Material& material : materials) {
    if (material.void_surface) {
      typical.push_back({{}, 0, 0, has_voids = true});
      continue;
    }
    Substance& solid = typical.emplace_back(
        solid_of(material, expected, geometry.dimension, material_setting(typical.size())));
    if (!has_capacities) material.heat_capacity = material.density = solid.capacity = 1;
    const auto [low, high] =
        std::minmax({solid.conductivity.x, solid.conductivity.y, solid.conductivity.z});
    conductivities = hull(conductivities, {low, high});
    conduction_varies = conduction_varies || has_varying_conductivity(material, geometry.dimension);
    storage_varies = storage_varies || has_varying_storage(material);
  }
  const double tiny = 1e-40 * conductivities.low;
  for (Substance& each : typical) {
    if (each.is_void) each = {{tiny, tiny, tiny}, tiny, 0, true};
  }
}

}  // namespace detail

bool HeatProblem::has_sources() const {
  return !source.is_zero() || std::ranges::any_of(materials, [](const Material& each) {
    return !each.power.is_zero() || !each.source.is_zero();
  });
}

bool HeatProblem::has_changing_sources() const {
  return source.depends_on_time() || std::ranges::any_of(materials, [](const Material& each) {
           return each.power.depends_on_time() || each.source.depends_on_time();
         });
}

bool HeatProblem::changes_in_time() const {
  return has_changing_sources() ||
         std::ranges::any_of(detail::surfaces_of(*this), [](const ThermalWall* wall) {
           return value_of(*wall).depends_on_time() || coefficient_of(*wall).depends_on_time() ||
                  wall->flux.depends_on_time() ||
                  (wall->radiation && (wall->radiation->emissivity.depends_on_time() ||
                                       wall->radiation->ambient.depends_on_time()));
         });
}

bool HeatProblem::is_linear() const {
  return !detail::radiates(*this) && !detail::has_enthalpy(*this);
}

}  // namespace cartwright
