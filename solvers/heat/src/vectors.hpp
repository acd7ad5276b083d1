#pragma once

// Arithmetic on whole fields. Collective.

#include "medium.hpp"

namespace cartwright::detail {

double inner_product(const Field<double>& a, const Field<double>& b);
double largest_magnitude(const Field<double>& a);
Interval extremes_of(const Field<double>& a);

/// Of a + factor * b.
Interval extremes_of(const Field<double>& a, double factor, const Field<double>& b);

/// The sum of the cells' capacity times their value, J.
double heat_in(const Field<double>& a, const CellCapacity& capacity);
double total_capacity(const Grid& grid, const CellCapacity& capacity);

/// to = keep * to + factor * from.
void combine(const Field<double>& to, double keep, double factor, const Field<double>& from);
void add_scaled(const Field<double>& to, double factor, const Field<double>& from);
void add_constant(const Field<double>& to, double constant);

/// to = from, but within `bounds`. Both may be the same field.
void assign(const Field<double>& to, const Field<double>& from,
            Interval bounds = {-HUGE_VAL, HUGE_VAL});

}  // namespace cartwright::detail
