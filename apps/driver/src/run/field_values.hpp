#pragma once

// Reductions over the fields of a FieldSolver. All are collective.

#include <cartwright/driver/field_solver.hpp>

#include <utility>

namespace cartwright::driver {

using RealField = std::variant<Field<double>, Field<float>>;

/// The least value and the greatest.
std::pair<double, double> extremes_of(const RealField& field, int component);

double sum_of(const RealField& field, int component);

}  // namespace cartwright::driver
