#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/network_profile.hpp>

namespace cartwright::bench {

/// Times one pair of ranks after another while the rest sleep. Unless sites are declared, it looks
/// for them in the times. Collective; all ranks get the result.
NetworkProfile measure_network(const Communicator& world);

}  // namespace cartwright::bench
