#include "report/curve.hpp"

namespace cartwright::driver {
namespace {

constexpr std::size_t most_stretches = 512;

}  // namespace

void Curve::Stretch::include(const Stretch& later) {
  if (std::isnan(least.y) || later.least.y < least.y) least = later.least;
  if (std::isnan(greatest.y) || later.greatest.y > greatest.y) greatest = later.greatest;
}

void Curve::add(double x, double y) {
  last_ = {x, std::isfinite(y) ? y : NAN};
  if (count_ == 0) first_ = last_;
  if (count_++ % stretch_length_ != 0) return stretches_.back().include({last_, last_});
  if (stretches_.size() == most_stretches) {
    for (std::size_t i = 0; i < most_stretches / 2; ++i) {
      stretches_[i] = stretches_[2 * i];
      stretches_[i].include(stretches_[2 * i + 1]);
    }
    stretches_.resize(most_stretches / 2);
    stretch_length_ *= 2;
  }
  stretches_.push_back({last_, last_});
}

std::vector<Curve::Sample> Curve::samples() const {
  if (count_ == 0) return {};
  std::vector<Sample> all{first_};
  const auto append = [&](const Sample& next) {
    if (next.x > all.back().x) all.push_back(next);
  };
  for (const auto& [least, greatest] : stretches_) {
    append(least.x < greatest.x ? least : greatest);
    append(least.x < greatest.x ? greatest : least);
  }
  append(last_);
  return all;
}

}  // namespace cartwright::driver
