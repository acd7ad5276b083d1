#include "common/measurement.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <cmath>

namespace cartwright::app {

std::string Measurement::label() const {
  return (group.empty() ? "" : group + '.' + name + '.') + quantity +
         (axis ? fmt::format(".{}", "xyz"[*axis]) : "");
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
