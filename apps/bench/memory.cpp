#include "bench/memory.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <cartwright/grid/memory.hpp>

#include <fmt/format.h>

namespace cartwright::bench {

void require_memory(const Communicator& world, const Benchmark& benchmark,
                    const std::string& size_option, std::int64_t size) {
  const int ranks = world.ranks_on_node();
  world.fail_together([&] {
    const double available = available_memory();
    const auto needed = [&](std::int64_t at) { return ranks * benchmark.memory(at); };
    if (needed(size) <= available) return;
    std::int64_t fitting = 1;
    while (needed(2 * fitting) <= available) fitting *= 2;
    throw InputError(fmt::format("{0} {1} needs {2} on a node that has {3} free; {0} {4} would fit",
                                 size_option, size, format_bytes(needed(size)),
                                 format_bytes(available), fitting));
  });
}

}  // namespace cartwright::bench
