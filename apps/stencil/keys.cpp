#include "stencil/case.hpp"

namespace cartwright::app {
namespace {

Form field_form() {
  const Form file = takes::keys({
      {"file", takes::file(),
       "in place of a formula: [a `.npy` file, a TIFF image, a snapshot or an HDF5 "
       "file](equations.md#initial-values)"},
      {"dataset", takes::text(),
       "a field of the snapshot, or a path in the HDF5 file such as `/run/u`; by default the "
       "field's own name"},
  });
  const Form wall = takes::one_of({
      {"value", takes::term(), "on the wall; it may depend on the place and the time"},
      {"gradient", takes::term(),
       "the same for the derivative along the outward normal, which may also have the field's own "
       "value"},
      {"convection", takes::nothing(),
       "write it as a gradient with the field's own value, as in {gradient: -h/k*(u - 20)}"},
  });
  return takes::keys({
      {"initial", file.or_just(takes::term()),
       "the values at t = 0; default 0. A formula may read the fields above this one"},
      {"boundaries", takes::faces(wall.or_just(takes::word({"mirror"}))),
       "`x_min` to `z_max`, or `default`. Other faces are mirrors"},
  });
}

}  // namespace

std::vector<Key> stencil_keys() {
  const Form formulas = takes::named(takes::term());
  return {
      {"fields", takes::named(field_form()),
       "each has a number in each cell. One with no rate or update is a coefficient",
       Key::required},
      {"boundaries", takes::nothing(),
       "each field has walls of its own; put this under the field, as in fields: {u: {boundaries: "
       "...}}"},
      {"initial", takes::nothing(),
       "each field has its own; put this under the field, as in fields: {u: {initial: sin(x)}}"},
      {"rates", formulas, "each field's derivative in time"},
      {"updates", formulas.or_just(takes::list(formulas)),
       "in place of `rates`: the stages of a step, each with the fields' new values. A stage sees "
       "what the stages before it wrote"},
      {"stencil", takes::text(),
       "such as `D2Q9`, `moore:2` or `von-neumann`: the cells that `around` adds up. All formulas "
       "must then keep to it. By default it is what they read"},
      {"order", takes::count(2, 8), "of the derivatives in space: 2 (default), 4, 6 or 8"},
      {"seed", takes::count(0), "another one gives other random numbers; default 0"},
  };
}

std::vector<Key> stencil_time_keys() {
  return {
      {"step", takes::positive(),
       "the [length of each step](equations.md#choosing-the-time-step), `dt`. Rates need it; for "
       "updates it is 1 by default"},
      {"scheme", takes::word(scheme_names),
       "the [method](equations.md#methods) that takes a step from the rates; default `rk3`"},
      {"steps_per_pass", takes::count(1, Blocking::max_depth),
       "steps in one [pass over memory](blocking.md); by default chosen", Key::changeable},
  };
}

}  // namespace cartwright::app
