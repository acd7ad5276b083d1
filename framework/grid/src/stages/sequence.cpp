#include "sequence.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {

Sequence::Sequence(std::vector<StageState> stages, double dt)
    : stages_(std::move(stages)),
      grid_(first_field_of(stages_.front()).grid()),
      dt_(dt),
      watch_(stages_) {
  find_roles();
  passes_.reserve(stages_.size());
  int inputs = 0;
  for (StageState& stage : stages_) {
    for (AnyInput& input : stage.inputs) {
      if (input.plan && role_of(input.field).is_written) input.needs_exchange = true;
    }
    passes_.emplace_back(stage, grid_, inputs);
    inputs += static_cast<int>(stage.inputs.size());
  }
  check_traded_buffers();
  choose_lead();
}

const Sequence::Role& Sequence::role_of(const AnyField& field) const {
  return *std::ranges::find_if(roles_,
                               [&](const Role& role) { return same_field(role.field, field); });
}

Sequence::Role& Sequence::add_role(const AnyField& field) {
  for (Role& role : roles_) {
    if (same_field(role.field, field)) return role;
  }
  return roles_.emplace_back(Role{.field = field, .home = field.state().values.data()});
}

void Sequence::add_trade(const AnyField& field, const AnyField& spare) {
  for (const auto& [kept, keeper] : trades_) {
    if (!same_field(keeper, spare)) continue;
    if (same_field(kept, field)) return;
    throw InputError(fmt::format(
        "the field '{}' cannot keep the values of both '{}' and '{}'; make one like each",
        spare.name(), kept.name(), field.name()));
  }
  trades_.emplace_back(field, spare);
}

void Sequence::find_roles() {
  for (const StageState& stage : stages_) {
    for (const Output& output : stage.outputs) add_role(output.field);
  }
  for (int i = 0; i < std::ssize(stages_); ++i) {
    const StageState& stage = stages_[i];
    for (const AnyInput& input : stage.inputs) {
      Role& role = add_role(input.field);
      if (!role.is_written) role.is_carried = true;
      if (!stage.read_shares.empty())
        role.read_share = stage.read_shares[&input - stage.inputs.data()];
    }
    for (const auto& [field, spare] : stage.outputs) {
      Role& role = add_role(field);
      if (stage.moment == 0.0 && stage.fraction) rewind(field, i);
      if (stage.color && !role.is_written) role.is_carried = true;
      if (!stage.is_sparse || !role.is_written || stages_[role.last_write].is_sparse)
        role.last_write = i;
      role.is_written = true;
      if (!spare) continue;
      role.is_traded = true;
      Role& older = add_role(*spare);
      older.is_written = older.is_older = older.is_traded = true;
      older.last_write = i;
      add_trade(field, *spare);
    }
  }
}

/// What a stage asks of a field, it asks of each buffer that the field will have.
void Sequence::check_traded_buffers() const {
  for (const auto& [field, spare] : trades_) {
    for (const Pass& pass : passes_) {
      for (std::size_t i = 0; i < pass.stage().inputs.size(); ++i) {
        const AnyField& input = pass.stage().inputs[i].field;
        if (pass.refreshed_by(i) == nullptr ||
            (!same_field(input, field) && !same_field(input, spare)))
          continue;
        for (const AnyField& either : {field, spare})
          check_fit(*pass.refreshed_by(i), either, pass.extension());
      }
    }
  }
}

/// In a split step, each Runge-Kutta method takes the field through the whole of it.
void Sequence::rewind(const AnyField& field, int before) {
  for (int i = before - 1; i >= 0; --i) {
    StageState& stage = stages_[i];
    if (!stage.moment || !stage.fraction || stage.outputs.empty() ||
        !same_field(stage.outputs.front().field, field))
      continue;
    stage.fraction = 0;
    return;
  }
}

void Sequence::choose_lead() {
  const auto ends_the_step = [&](const Role& role) {
    return role.is_written && !role.is_older && !role.field.state().is_scratch &&
           stages_[role.last_write].fraction.value_or(1) == 1;
  };
  auto lead = std::ranges::find_if(
      roles_, [&](const Role& role) { return role.is_carried && ends_the_step(role); });
  if (lead == roles_.end()) lead = std::ranges::find_if(roles_, ends_the_step);
  if (lead == roles_.end())
    throw InputError(
        "no stage takes a field to the end of the step; iterate needs one that writes a field, "
        "without `at`");
  lead->is_carried = true;
  lead_ = lead - roles_.begin();
}

void Sequence::begin() {
  for (const auto& [field, spare] : trades_) {
    if (!spare.state().is_scratch) spare.state().boundaries = field.state().boundaries;
  }
  for (const Role& role : roles_) impose_walls(role.field.state());
  for (const Pass& pass : passes_) {
    for (std::size_t i = 0; i < pass.stage().inputs.size(); ++i) {
      const AnyField& field = pass.stage().inputs[i].field;
      if (pass.refreshed_by(i) == nullptr || role_of(field).is_written) continue;
      const Refresh refresh{Walls(field.state(), pass.refreshed_by(i), pass.extension()),
                            field.state().values};
      if (!fresh_.add(refresh.walls)) continue;
      refresh.walls.fill(grid_.owned());
      if (refresh.has_messages()) refresh.start().wait();
    }
  }
}

/// A carried field reaches the end of the step when it is last written. Any other belongs to the
/// time of the state that it is made from.
Clock Sequence::clock_after(const Role& role, const Clock& lead) const {
  const StageState& stage = stages_[next_];
  Clock clock = role.field.state().clock;
  if (role.is_older) return clock;
  if (role.is_carried && next_ == role.last_write) clock = role.start.after(dt_);
  if (!role.is_carried && !stage.is_sparse) clock = lead;
  if (stage.fraction) clock.given_time = roles_[lead_].start.time() + *stage.fraction * dt_;
  return clock;
}

KernelCall Sequence::next() {
  if (next_ == 0) {
    for (Role& role : roles_) role.start = role.field.state().clock;
  }
  const StageState& stage = stages_[next_];
  const Role& lead = roles_[lead_];
  const Clock now = stage.moment ? Clock{lead.start.step, lead.start.time() + *stage.moment * dt_}
                                 : lead.field.state().clock;
  const bool moves_lead = std::ranges::any_of(
      stage.outputs, [&](const Output& output) { return same_field(output.field, lead.field); });
  std::vector<Clock> clocks;
  clocks.reserve(stage.outputs.size());
  for (const Output& output : stage.outputs)
    clocks.push_back(clock_after(role_of(output.field), moves_lead ? clock_after(lead, now) : now));

  KernelCall call = passes_[next_].bind(clocks, fresh_);
  for (std::size_t i = 0; i < call.sources.size(); ++i) {
    call.sources[i].dt = dt_;
    if (!role_of(stage.inputs[i].field).is_written) call.sources[i].time = now.time();
  }
  call.start = {lead.start.step, stage.moment ? now.time() : lead.start.time(), dt_};
  if (stage.begin) call.ticket = stage.begin(call.sources.front().time);

  for (std::size_t i = 0; i < clocks.size(); ++i) {
    if (stage.outputs[i].spare) {
      held_.emplace_back(&stage.outputs[i], clocks[i]);
    } else {
      stage.outputs[i].field.state().clock = clocks[i];
    }
  }
  if (!stage.holds_trades) {
    for (const auto& [output, clock] : held_) {
      FieldState& field = output->field.state();
      FieldState& spare = output->spare->state();
      trade_buffers(field, spare);
      spare.clock = std::exchange(field.clock, clock);
    }
    held_.clear();
  }
  next_ = (next_ + 1) % static_cast<int>(stages_.size());
  return call;
}

void Sequence::go_home() {
  for (const Role& role : roles_) {
    FieldState& field = role.field.state();
    if (!role.is_traded || field.is_scratch || field.values.data() == role.home) continue;
    FieldState& other =
        std::ranges::find(roles_, role.home, [](const Role& each) -> const std::byte* {
          return each.field.state().values.data();
        })->field.state();
    const Box owned = extended(grid_, grid_.owned(), joint_extension(field));
    const bool is_needed = !other.is_scratch || next_ != 0;
    is_needed ? other.values.swap_cells(field.values, owned)
              : other.values.copy_cells(field.values, owned);
    Kokkos::fence();
    trade_buffers(field, other);
    fresh_.spoil(field.values.data());
    fresh_.spoil(other.values.data());
  }
}

void Sequence::allocate_spares() {
  for (Role& role : roles_) {
    FieldState& field = role.field.state();
    if (field.values.data() != nullptr) continue;
    field.ghosts = field.asked_ghosts;
    field.values = allocate_like(field);
    role.home = field.values.data();
  }
}

void Sequence::spoil_ghosts() {
  for (const Role& role : roles_) {
    if (role.is_written) fresh_.spoil(role.field.state().values.data());
  }
}

}  // namespace cartwright::detail
