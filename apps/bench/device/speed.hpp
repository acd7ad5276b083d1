#pragma once

#include <cartwright/comm/communicator.hpp>

#include <functional>
#include <optional>

namespace cartwright::bench {

/// What `work(count)` returns, over the seconds that the slowest rank takes: the best of three runs
/// of half a second or more or, with `repeats`, one run of that count. Collective.
double best_rate(const Communicator& comm, const std::function<double(int count)>& work,
                 std::optional<int> repeats);

/// The bytes a second that all ranks read and write when each copies a cube of doubles within the
/// kernels' memory. Collective.
double copy_bandwidth(const Communicator& comm, int side, std::optional<int> repeats);

}  // namespace cartwright::bench
