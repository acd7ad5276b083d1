#pragma once

#include <cartwright/solvers/heat.hpp>
#include <cartwright/solvers/space.hpp>

#include <string>
#include <vector>

namespace cartwright::detail {

/// How errors and warnings name a material.
std::string material_setting(std::size_t index);

bool has_varying_conductivity(const Material& material, int dimension = 3);
bool has_varying_storage(const Material& material);

/// Whether any material has either.
bool has_enthalpy(const HeatProblem& problem);

/// Whether some void is not insulated.
bool has_active_voids(const std::vector<Material>& materials);

/// The conditions on the walls and on the voids.
std::vector<const ThermalWall*> surfaces_of(const HeatProblem& problem);

bool radiates(const HeatProblem& problem);

/// Throws an InputError unless all solids have a density and a heat capacity.
void require_capacities(const std::vector<Material>& materials, std::string_view reason);

/// Whether a conductivity, a density or a heat capacity can be so.
inline bool is_in_range(double property) { return property >= 1e-100 && property <= 1e100; }

/// A material at a temperature that is typical of the problem. The cells are laid out for these
/// values, and Laws has the factors for other temperatures.
struct Substance {
  Point conductivity;        // a void has a tiny one, so that it needs no case of its own
  double mean_conductivity;  // over the grid's axes
  double capacity;           // J/(m^3 K)
  bool is_void;
};

/// A problem's materials without their places, checked. If one lacks its capacity, all have 1.
struct Substances {
  Substances(const HeatProblem& problem, const Geometry& geometry);

  [[nodiscard]] int count() const { return static_cast<int>(typical.size()); }
  [[nodiscard]] double contact(int a, int b) const {
    return contacts.empty() ? 0 : contacts[a * typical.size() + b];
  }

  std::vector<Material> materials;
  std::vector<Substance> typical;
  std::vector<double> contacts;  // m^2 K/W for each pair, or none
  Interval conductivities;       // of the solids
  Interval initial;              // temperatures
  Interval expected;             // those, and the ones that surfaces draw toward
  bool has_voids = false;
  bool conduction_varies = false;  // with the temperature
  bool storage_varies = false;
  bool is_heated = false;  // by a source, a flux or radiation
};

}  // namespace cartwright::detail
