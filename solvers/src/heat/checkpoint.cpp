#include <cartwright/io/checkpoint.hpp>
#include <cartwright/solvers/heat.hpp>

#include "implicit.hpp"
#include "state.hpp"

#include <fmt/format.h>

namespace cartwright {

void HeatSolver::write_checkpoint(const std::filesystem::path& path,
                                  CheckpointValues values) const {
  check_finite();
  values.set("heat.time", time());
  values.set("heat.iterations", iterations());
  if (const std::optional<TimeSteps>& steps = state_->steps) {
    values.set("heat.time_step", steps->size());
    values.set("heat.first_step", steps->first_step());
    values.set("heat.first_time", steps->first_time());
  }
  cartwright::write_checkpoint(path, std::vector<FieldSource>(1, temperature()), values);
}

CheckpointValues HeatSolver::read_checkpoint(const std::filesystem::path& path) {
  detail::HeatState& state = *state_;
  CheckpointValues values =
      cartwright::read_checkpoint(path, std::vector<AnyField>(1, temperature()));
  if (!values.contains("heat.time_step")) return values;
  if (!state.steps) throw InputError("call set_time_steps before read_checkpoint");

  const double size = values.number("heat.time_step");
  if (!state.implicit) check_time_step(size, stability_limit());
  const TimeSteps earlier(size, {}, values.integer("heat.first_step"),
                          values.number("heat.first_time"));
  state.use_steps(earlier.resumed(steps_taken(), values.number("heat.time"), state.steps->end()));
  if (state.implicit) state.implicit->set_iterations(values.integer("heat.iterations"));
  return values;
}

}  // namespace cartwright
