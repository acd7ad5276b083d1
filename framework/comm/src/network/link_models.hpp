#pragma once

#include <cartwright/comm/prediction.hpp>

#include "network/network.hpp"
#include "network/traffic.hpp"

namespace cartwright::detail {

/// By P-LogP. Messages queue at their ranks, at each node's port and on the links between sites.
double seconds_on(const Traffic& traffic, const Network& network);

/// Messages go through the axes in turn, the short way round those that are periodic.
double seconds_on(const Traffic& traffic, const LinearModel& model, const CartesianNaming& torus);

}  // namespace cartwright::detail
