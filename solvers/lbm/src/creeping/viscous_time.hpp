#pragma once

#include <cartwright/grid/field.hpp>

#include <cstdint>

namespace cartwright::detail {

/// A bound on the time constant with which a viscosity of 1 damps any motion between the solid
/// cells, in steps; infinite if their spaces are too wide to tell. Collective.
double viscous_time(const Field<std::uint8_t>& solid);

}  // namespace cartwright::detail
