#include "load_record.hpp"

#include <cartwright/solvers/space.hpp>

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

constexpr int bins_per_octave = 8;

}  // namespace

// Welford's sums, which keep their digits.
void LoadRecord::add(const Load& load, double smoothing) {
  if (++count_ == 1) smoothing = 1;
  const Point before = load.force - mean_.force;
  mean_.force = mean_.force + 1 / count_ * before;
  mean_.torque = mean_.torque + 1 / count_ * (load.torque - mean_.torque);
  for (int axis = 0; axis < 3; ++axis)
    squares_[axis] += before[axis] * (load.force[axis] - mean_.force[axis]);
  half_smooth_ += (load.force.y - half_smooth_) / smoothing;
  smooth_ += (half_smooth_ - smooth_) / smoothing;
  follow_swing(smooth_ - mean_.force.y);
}

/// A swing leads from well below the mean to well above it, so ripples do not count.
void LoadRecord::follow_swing(double lift) {
  constexpr int unsure_swings = 2;  // until the mean has settled
  smooth_squares_ += lift * lift;
  const double margin =
      std::max(std::sqrt(smooth_squares_ / count_) / 2, std::sqrt(squares_.y / count_) / 10);
  if (last_lift_ <= 0 && lift > 0) crossing_ = count_ - lift / (lift - last_lift_);
  last_lift_ = lift;
  if (lift < -margin) was_low_ = 1;
  if (was_low_ == 0 || lift <= margin) return;
  was_low_ = 0;
  const double period = crossing_ - std::exchange(swing_start_, crossing_);
  if (++swings_ <= unsure_swings) return;
  Periods& alike = periods_[static_cast<int>(std::lround(bins_per_octave * std::log2(period)))];
  ++alike.count;
  alike.samples += period;
}

/// The mean of the periods within 40% of each other's middle that together last longest. A swing
/// that was missed or split lies outside.
double LoadRecord::usual_period() const {
  constexpr int reach = bins_per_octave / 2;
  Periods best;
  for (const auto& middle : periods_) {
    Periods near;
    for (const auto& [bin, each] : periods_) {
      if (std::abs(bin - middle.first) > reach) continue;
      near.count += each.count;
      near.samples += each.samples;
    }
    if (near.samples > best.samples) best = near;
  }
  return best.count >= 2 ? best.samples / best.count : HUGE_VAL;
}

MeanLoad LoadRecord::result(double interval, double least) const {
  constexpr double least_swing = 1e-4;  // of the force; less is what is left of sound or rounding
  if (count_ == 0) return {{{NAN, NAN, NAN}, {NAN, NAN, NAN}}, {NAN, NAN, NAN}, NAN};
  const Point rms{std::sqrt(squares_.x / count_), std::sqrt(squares_.y / count_),
                  std::sqrt(squares_.z / count_)};
  return {mean_, rms,
          rms.y > std::max(least, least_swing * length(mean_.force))
              ? 1 / (usual_period() * interval)
              : 0};
}

template <class Self>
auto LoadRecord::numbers_of(Self& self) {
  std::vector all{&self.count_,          &self.half_smooth_, &self.smooth_,
                  &self.smooth_squares_, &self.last_lift_,   &self.crossing_,
                  &self.swing_start_,    &self.swings_,      &self.was_low_};
  for (auto* point : {&self.mean_.force, &self.mean_.torque, &self.squares_})
    all.insert(all.end(), {&point->x, &point->y, &point->z});
  return all;
}

void LoadRecord::store(CheckpointValues& values, const std::string& name) const {
  int index = 0;
  const auto put = [&](double value) { values.set(fmt::format("{}.{}", name, index++), value); };
  for (const double* each : numbers_of(*this)) put(*each);
  put(static_cast<double>(periods_.size()));
  for (const auto& [bin, each] : periods_) {
    for (const double value : {static_cast<double>(bin), each.count, each.samples}) put(value);
  }
}

void LoadRecord::restore(const CheckpointValues& values, const std::string& name) {
  int index = 0;
  const auto next = [&] { return values.number(fmt::format("{}.{}", name, index++)); };
  for (double* each : numbers_of(*this)) *each = next();
  periods_.clear();
  for (auto left = static_cast<int>(next()); left > 0; --left) {
    Periods& each = periods_[static_cast<int>(next())];
    each = {next(), next()};
  }
}

}  // namespace cartwright::detail
