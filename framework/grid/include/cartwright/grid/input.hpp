#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/grid/halo.hpp>

#include <optional>

namespace cartwright {
namespace detail {

struct AnyInput {
  AnyField field;
  std::optional<HaloPlan> plan;  // none: only a cell's own value is read
  bool needs_exchange;
};

/// A field, and how a kernel reads it.
template <class T>
struct Input : AnyInput {
  using value_type = T;
};

/// The same with a plan of the user's, which may list components.
template <class T>
struct PlannedInput : Input<T> {};

template <class T>
Input<T> as_input(const Field<T>& field) {
  return {{field, field.grid().halo(), true}};
}

template <class T>
Input<T> as_input(const Input<T>& input) {
  return input;
}

template <class T>
concept FieldInput = requires(const T& input) { detail::as_input(input); };

/// The grid's plan for `stencil`, which is made when it is first asked for. Collective.
const HaloPlan& plan_for(const Grid& grid, const Stencil& stencil);

}  // namespace detail

/// An input that is read with a stencil of its own, so that only those cells are exchanged.
/// Collective.
template <class T>
detail::Input<T> reading(const Field<T>& field, const Stencil& stencil) {
  return {{field, detail::plan_for(field.grid(), stencil), true}};
}

/// An input of which a kernel reads each cell's own value only. It is not exchanged, and it may be
/// the output too.
template <class T>
detail::Input<T> pointwise(const Field<T>& field) {
  return {{field, std::nullopt, false}};
}

/// An input whose ghost cells are up to date, so that it is not exchanged again.
template <class T>
detail::Input<T> exchanged(const Field<T>& field) {
  return {{field, field.grid().halo(), false}};
}

/// An input that is read with another plan's stencil than the grid's.
template <class T>
detail::PlannedInput<T> with_halo(const Field<T>& field, const HaloPlan& plan) {
  return {{{field, plan, true}}};
}

}  // namespace cartwright
