#pragma once

#include "network/network.hpp"
#include "schedules/wide_area.hpp"

namespace cartwright::detail {

struct TunedShape {
  WideAreaShape shape;
  double seconds;
};

/// The segment size, the trees and the exchange with the least T = (k - 1) gamma + lambda_w +
/// lambda_l: k segments follow each other at the gap gamma of the busiest link or rank, and the
/// last has the latencies lambda between the sites and within one.
TunedShape tune_wide_area(const Network& network, const Hierarchy& hierarchy, const Outline& call);

}  // namespace cartwright::detail
