#pragma once

// Stages, sweeps, reductions and walls whose kernels are terms. `inputs` holds the fields that
// Term::input counts. Each is exchanged with the offsets at which the terms read it, and a read
// outside the grid's stencil is an InputError.

#include <cartwright/comm/op.hpp>
#include <cartwright/grid/stage.hpp>
#include <cartwright/solvers/term.hpp>

namespace cartwright {

/// A field, and a term for each of its components.
struct Assignment {
  Field<double> field;
  std::vector<Term> values;
};

/// A stage that gives all fields their new values at once, in one pass. What the terms have in
/// common is evaluated once. They may read neighbors in a field that they replace, which then keeps
/// a second buffer. Collective.
Stage stage(const std::vector<Assignment>& outputs, const std::vector<Field<double>>& inputs);

/// The same as one pass that counts no step. A field that it writes can only be read pointwise.
/// Collective.
void sweep(const std::vector<Assignment>& outputs, const std::vector<Field<double>>& inputs = {});

/// A way to take a step from rates: Euler's, or one of runge_kutta.hpp.
enum class Scheme { euler, ssp_rk2, ssp_rk3, rk4 };

/// The stages of a step in which the fields change at these `rates`. Each substep first runs the
/// stages `before`, and then one pass for all fields. Collective.
Stages runge_kutta(Scheme scheme, const std::vector<Assignment>& rates,
                   const std::vector<Field<double>>& inputs, const Stages& before = {});

/// The further copies of each field with a rate that the scheme takes.
int copies_for(Scheme scheme);

namespace detail {
double reduce_term(OpCode code, const Term& term, const std::vector<Field<double>>& inputs);
}

/// Reduces `term` over the places of the first input, with op::sum, op::min or op::max. The bits do
/// not depend on the ranks. Collective.
template <detail::OpCode Code>
  requires(Code == detail::OpCode::sum || Code == detail::OpCode::min ||
           Code == detail::OpCode::max)
double reduce(detail::BuiltinOp<Code> /*op*/, const Term& term,
              const std::vector<Field<double>>& inputs) {
  return detail::reduce_term(Code, term, inputs);
}

/// What a wall prescribes, as FixedValue and FixedGradient do.
enum class Prescribed { value, gradient };

/// Sets the condition at one wall or all, of one component or all. `formula` may have the place on
/// the wall and the time. In a gradient, input 0 is the field's own value on the wall.
void set_wall(const Field<double>& field, std::optional<Face> face, Prescribed what,
              const Term& formula, std::optional<int> component = {});

}  // namespace cartwright
