#pragma once

#include "bench/device/checks.hpp"
#include "bench/options.hpp"

namespace cartwright::bench {

/// Runs those of `checks` that the options name, and prints their errors and speeds. Then it throws
/// an Error if any was wrong. Collective.
void run_checks(const Communicator& world, const Options& options,
                const std::vector<DeviceCheck>& checks);

}  // namespace cartwright::bench
