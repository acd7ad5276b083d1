#pragma once

#include <cartwright/comm/communicator.hpp>

#include "bench/benchmark.hpp"

namespace cartwright::bench {

/// Throws an InputError if some node has no room for the benchmark at `size`, which is a value of
/// `size_option`. Collective.
void require_memory(const Communicator& world, const Benchmark& benchmark,
                    const std::string& size_option, std::int64_t size);

}  // namespace cartwright::bench
