#include "bench/memory.hpp"

#include <cartwright/text.hpp>
#include <cartwright/error.hpp>

#include <cartwright/detail/memory.hpp>

#include <fmt/format.h>

namespace cartwright::bench {
namespace {

int count_ranks_on_node(const Communicator& world) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(world.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int ranks = 0;
  MPI_Comm_size(node, &ranks);
  MPI_Comm_free(&node);
  return ranks;
}

}  // namespace

void require_memory(const Communicator& world, const Benchmark& benchmark,
                    const std::string& size_option, std::int64_t size) {
  const int ranks = count_ranks_on_node(world);
  world.fail_together([&] {
    const double available = detail::available_memory();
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
