#pragma once

#include <cartwright/comm/communicator.hpp>

namespace cartwright::testing {

/// All ranks of the test job. Between collective calls use EXPECT, not ASSERT: a rank that returns
/// early leaves the others waiting.
const Communicator& world();

}  // namespace cartwright::testing
