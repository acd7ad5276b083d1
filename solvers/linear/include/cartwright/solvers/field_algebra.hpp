#pragma once

// Arithmetic on whole fields of one component. Collective, with the same bits on any ranks.

#include <cartwright/grid/field.hpp>

#include <cmath>

namespace cartwright {

/// The sum over the cells of a * b.
double inner_product(const Field<double>& a, const Field<double>& b);

/// The maximum norm.
double largest_magnitude(const Field<double>& a);

/// to = keep * to + factor * from.
void combine(const Field<double>& to, double keep, double factor, const Field<double>& from);

/// to = to * factor, cell by cell.
void multiply(const Field<double>& to, const Field<double>& factor);

/// to = to + constant.
void add_constant(const Field<double>& to, double constant);

/// to = from, but no less than `low` and no more than `high`. Both may be the same field.
void assign(const Field<double>& to, const Field<double>& from, double low = -HUGE_VAL,
            double high = HUGE_VAL);

}  // namespace cartwright
