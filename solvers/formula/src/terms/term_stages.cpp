#include <cartwright/solvers/term_stages.hpp>

#include <cartwright/error.hpp>
#include <cartwright/grid/runge_kutta.hpp>

#include "term_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

using detail::Leaf;
using detail::StageState;
using detail::TermKernel;

/// Assignments whose fields may be a step's own.
struct Equations {
  std::vector<AnyField> inputs;
  std::vector<AnyField> outputs = {};
  std::vector<Term> values = {};  // for each component of each output

  explicit Equations(const std::vector<Field<double>>& fields)
      : inputs(fields.begin(), fields.end()) {}

  Equations(const std::vector<Assignment>& assignments, const std::vector<Field<double>>& fields)
      : Equations(fields) {
    if (assignments.empty()) throw InputError("a stage needs a field to write");
    for (const auto& [field, terms] : assignments) {
      if (std::ssize(terms) != field.components()) {
        throw InputError(
            fmt::format("the field '{}' has {} components, and there are {} formulas for it",
                        field.name(), field.components(), terms.size()));
      }
      outputs.push_back(field);
      values.insert(values.end(), terms.begin(), terms.end());
    }
  }

  /// Makes `field` an input.
  Term own_value(const AnyField& field, int component) {
    inputs.push_back(field);
    return Term::input(static_cast<int>(inputs.size()) - 1, component);
  }
};

auto is(const AnyField& field) {
  return [&field](const AnyField& other) { return &other.state() == &field.state(); };
}

void check_read(const TermSummary::Read& read, const std::vector<AnyField>& inputs) {
  if (read.input >= std::ssize(inputs)) {
    throw InputError(fmt::format("a formula reads the input {}, counted from 0, and there are {}",
                                 read.input, inputs.size()));
  }
  const AnyField& field = inputs[read.input];
  const Grid& grid = field.grid();
  if (read.component >= field.components()) {
    throw InputError(fmt::format("a formula reads the component {} of the field '{}', which has {}",
                                 read.component, field.name(), field.components()));
  }
  for (int axis = grid.dimension(); axis < 3; ++axis) {
    if (read.offset[axis] == 0) continue;
    throw InputError(fmt::format("a formula reads {}, and the grid has no axis {}",
                                 detail::describe_read(field.name(), read.offset, axis + 1),
                                 "xyz"[axis]));
  }
  if (read.offset == Cell{} ||
      grid.stencil().index_of(detail::offset_of(read.offset, grid.dimension())))
    return;
  throw InputError(fmt::format(
      "a formula reads {}, which is outside the grid's stencil {}; give the grid a stencil that "
      "has it",
      detail::describe_read(field.name(), read.offset, grid.dimension()), grid.stencil().name()));
}

/// With the grid's own plan if the field needs all of that, which saves making another.
detail::AnyInput input_for(const AnyField& field, const std::optional<Stencil>& stencil) {
  if (!stencil) return {field, std::nullopt, false};
  const Grid& grid = field.grid();
  const bool needs_all = stencil->size() == std::ssize(grid.stencil().neighbors());
  return {field, needs_all ? grid.halo() : detail::plan_for(grid, *stencil), true};
}

/// A stage without its update, and the kernel for that.
struct Compiled {
  StageState stage;
  std::shared_ptr<const TermKernel> kernel;
};

/// The stage's inputs are the fields that are read, each once. `lead` comes first if it is one of
/// them, and always in a reduction.
Compiled compile(const Equations& equations, const AnyField& lead) {
  const auto& [inputs, outputs, values] = equations;
  TermSummary summary = summarize(values);
  for (const TermSummary::Read& read : summary.reads) check_read(read, inputs);

  std::vector<AnyField> used;
  const auto reads_lead = [&](const TermSummary::Read& read) {
    return is(lead)(inputs[read.input]);
  };
  if (outputs.empty() || std::ranges::any_of(summary.reads, reads_lead)) used.push_back(lead);
  std::vector<int> aliases(inputs.size());
  for (TermSummary::Read& read : summary.reads) {
    const AnyField& field = inputs[read.input];
    if (std::ranges::none_of(used, is(field))) used.push_back(field);
    aliases[read.input] = static_cast<int>(std::ranges::find_if(used, is(field)) - used.begin());
    read.input = aliases[read.input];
  }

  const Grid& grid = lead.grid();
  Compiled compiled;
  for (int i = 0; i < std::ssize(used); ++i)
    compiled.stage.inputs.push_back(
        input_for(used[i], summary.stencil(used[i].grid().dimension(), i)));
  detail::Lowering lowering(TermKernel::way, &grid.geometry(), aliases);
  const Term* value = values.data();
  for (std::uint32_t i = 0; i < outputs.size(); ++i) {
    compiled.stage.outputs.push_back({outputs[i]});
    for (int component = 0; component < outputs[i].components(); ++component) {
      lowering.add(*value++, {Leaf::Kind::output, i, component},
                   detail::staggered_axes(outputs[i].at(), component));
    }
  }
  if (outputs.empty()) {
    const bool is_over_cells = lead.at() >= At::faces && lead.components() > 1;
    lowering.add(*value, {Leaf::Kind::output},
                 is_over_cells ? 0 : detail::staggered_axes(lead.at(), 0));
  }
  compiled.stage.fingerprint = lowering.fingerprint();
  compiled.kernel = std::make_shared<TermKernel>(lowering, values, grid);
  return compiled;
}

StageState pass_of(const Equations& equations) {
  Compiled compiled = compile(equations, equations.outputs.front());
  compiled.stage.update = [kernel = compiled.kernel](const detail::KernelOperands& operands,
                                                     const Box& box,
                                                     const detail::LoopTuning& tuning) {
    kernel->update(operands, box, tuning);
  };
  return std::move(compiled.stage);
}

/// The same, with a second buffer for each output whose neighbors are read.
StageState stage_of(const Equations& equations) {
  StageState stage = pass_of(equations);
  for (detail::Output& output : stage.outputs) {
    for (const detail::AnyInput& input : stage.inputs) {
      if (input.plan && is(output.field)(input.field))
        output.spare = detail::spare_of(output.field);
    }
  }
  return stage;
}

void refuse_dt(const Equations& equations) {
  if (!summarize(equations.values).has_dt) return;
  throw InputError(
      "a sweep or a reduction is no step, so it has no dt; write the number, or make a stage for "
      "iterate");
}

/// Copies of the state that a Runge-Kutta step keeps, by output.
struct KeptStates {
  std::vector<AnyField> starts;
  std::vector<AnyField> sums;
};

/// With the arithmetic of runge_kutta.hpp. Euler's method is the first substep of any.
Equations substep_of(const Equations& rates, const KeptStates& kept, std::size_t order,
                     std::size_t substep) {
  Equations next = rates;
  const Term dt = Term::dt();
  std::size_t index = 0;
  for (std::size_t i = 0; i < rates.outputs.size(); ++i) {
    const AnyField& field = rates.outputs[i];
    const bool adds_up = order == 4 && substep < 3;
    if (adds_up) next.outputs.push_back(kept.sums[i]);
    for (int component = 0; component < field.components(); ++component, ++index) {
      const Term& slope = rates.values[index];
      const Term now = next.own_value(field, component);
      const Term start = substep == 0 ? now : next.own_value(kept.starts[i], component);
      if (order == 4) {
        const Term sum = substep == 0 ? now : next.own_value(kept.sums[i], component);
        next.values[index] = (adds_up ? start : sum) + detail::classic_ahead[substep] * dt * slope;
        if (adds_up) next.values.push_back(sum + detail::classic_weights[substep] * dt * slope);
      } else if (substep == 0) {
        next.values[index] = now + dt * slope;
      } else {
        next.values[index] =
            start + detail::ssp_weight(order, substep) * ((now - start) + dt * slope);
      }
    }
  }
  return next;
}

}  // namespace

Stage stage(const std::vector<Assignment>& outputs, const std::vector<Field<double>>& inputs) {
  return Stage(stage_of({outputs, inputs}));
}

void sweep(const std::vector<Assignment>& outputs, const std::vector<Field<double>>& inputs) {
  const Equations equations(outputs, inputs);
  refuse_dt(equations);
  detail::run_once(pass_of(equations));
}

Stages runge_kutta(Scheme scheme, const std::vector<Assignment>& rates,
                   const std::vector<Field<double>>& inputs, const Stages& before) {
  const Equations equations(rates, inputs);
  for (const TermSummary::Read& read : summarize(equations.values).reads)
    check_read(read, equations.inputs);
  if (scheme == Scheme::euler) {
    Stages step = before;
    step.emplace_back(stage_of(substep_of(equations, {}, 1, 0)));
    return step;
  }
  const int order = static_cast<int>(scheme) + 1;
  KeptStates kept;
  for (const AnyField& field : equations.outputs) {
    kept.starts.push_back(detail::scratch_like(field));
    if (order == 4) kept.sums.push_back(detail::scratch_like(field));
  }
  detail::Substeps substeps(order);
  substeps.add(before);
  for (int substep = 0; substep < order; ++substep) {
    StageState stage = stage_of(substep_of(equations, kept, order, substep));
    for (std::size_t i = 0; substep == 0 && i < rates.size(); ++i)
      stage.outputs[i].spare = kept.starts[i];
    substeps.add_rates(substep, rates.size(), std::move(stage));
  }
  return substeps.joined();
}

int copies_for(Scheme scheme) {
  return scheme == Scheme::euler ? 1 : scheme == Scheme::rk4 ? 3 : 2;
}

double detail::reduce_term(OpCode code, const Term& term,
                           const std::vector<Field<double>>& inputs) {
  if (inputs.empty()) throw InputError("a reduction needs an input, whose places it runs over");
  Equations equations(inputs);
  equations.values = {term};
  refuse_dt(equations);
  const auto [stage, kernel] = cartwright::compile(equations, inputs.front());
  return kernel->reduce(code, stage, inputs.front().grid().comm());
}

}  // namespace cartwright
