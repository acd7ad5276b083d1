#include <cartwright/driver/measurement.hpp>

#include <fmt/format.h>

namespace cartwright::driver {

std::string Measurement::label() const {
  return (group.empty() ? "" : group + '.' + name + '.') + quantity +
         (axis ? fmt::format(".{}", "xyz"[*axis]) : "");
}

}  // namespace cartwright::driver
