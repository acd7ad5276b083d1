#include "bench/catalog.hpp"
#include "bench/pattern.hpp"
#include "bench/plain_mpi.hpp"
#include "bench/rank_grid.hpp"
#include "bench/timing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::bench {
namespace {

constexpr std::int64_t largest_default_buffer = 1 << 25;

struct Buffers {
  explicit Buffers(std::size_t bytes) : sent(bytes), received(bytes) {}

  std::vector<std::byte> sent;
  std::vector<std::byte> received;
};

/// What becomes of the block of a neighbor beyond an open edge.
enum class Gaps { kept, closed };

class Blocks : public Payload {
 public:
  Blocks(const Communicator& graph, std::shared_ptr<Buffers> buffers, Gaps gaps)
      : rank_(graph.rank()),
        neighbors_(graph.neighborhood()),
        buffers_(std::move(buffers)),
        gaps_(gaps) {}

  void prepare(int stamp) override {
    for_each_block(buffers_->sent, neighbors_.destinations,
                   [&](auto block, std::size_t edge) { Pattern(stamp, rank_, edge).write(block); });
    for_each_block(buffers_->received, neighbors_.sources, [&](auto block, std::size_t edge) {
      Pattern(stamp, no_rank, edge).write(block);
    });
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    bool right = true;
    for_each_block(buffers_->received, neighbors_.sources, [&](auto block, std::size_t edge) {
      right = right && Pattern(stamp, neighbors_.sources[edge], edge).matches(block);
    });
    return right;
  }

 private:
  template <class Visit>
  void for_each_block(std::span<std::byte> buffer, const std::vector<int>& peers,
                      const Visit& visit) const {
    const std::size_t bytes = buffer.size() / peers.size();
    std::size_t slot = 0;
    for (std::size_t edge = 0; edge < peers.size(); ++edge) {
      if (peers[edge] == no_rank && gaps_ == Gaps::closed) continue;
      visit(buffer.subspan(slot++ * bytes, bytes), edge);
    }
  }

  int rank_;
  Neighborhood neighbors_;
  std::shared_ptr<Buffers> buffers_;
  Gaps gaps_;
};

Variant neighbor_variant(const Communicator& graph, const std::shared_ptr<Buffers>& buffers,
                         Message block, const std::string& name) {
  const auto blocks =
      std::make_shared<Blocks>(graph, buffers, name == "mpi" ? Gaps::closed : Gaps::kept);
  const std::span<const std::byte> sent = buffers->sent;
  const std::span<std::byte> received = buffers->received;
  if (name == "mpi") {
    const DistGraph plain = make_dist_graph(graph.base().handle(), graph.neighborhood());
    const auto exchange = [=] {
      MPI_Neighbor_alltoall(sent.data(), block.count, block.type, received.data(), block.count,
                            block.type, *plain.comm);
    };
    return {blocks, in_a_loop(exchange), plain.known_fault};
  }
  if (name == "persistent") {
    const auto request = std::make_shared<Request>(graph.alltoall_init(sent, received));
    return {blocks, in_a_loop([request] {
              request->start();
              request->wait();
            })};
  }
  return {blocks, in_a_loop([=, on = graph.with_algorithm(name)] { on.alltoall(sent, received); })};
}

}  // namespace

Benchmark neighbor_alltoall_benchmark(const Communicator& world, const Options& options) {
  const RankGrid grid(world.size(), options);
  const Communicator graph = world.with_naming(grid.naming).make_graph(grid.stencil);
  pass_first_checks(graph);
  const std::int64_t edges = std::ssize(grid.stencil.neighbors());
  std::vector<std::int64_t> sizes{4, 32, 256, 1024, 4096, 16384, 131072, 1048576};
  std::erase_if(sizes, [&](std::int64_t size) { return size * edges > largest_default_buffer; });
  // Combining may hold a block twice at each hop, and so may shared memory at its only one.
  const auto hops = std::ranges::count(options.variants, "combining") * grid.naming.dimension() +
                    std::ranges::count(options.variants, "persistent");
  const auto set_up = [=](std::int64_t bytes) {
    const auto buffers = std::make_shared<Buffers>(bytes * edges);
    return Trial{fmt::format("{}x{}", edges, bytes), bytes,
                 std::bind_front(neighbor_variant, graph, buffers, message_of(bytes))};
  };
  return {
      .title = fmt::format("{}; one block for each of {} neighbors", grid.describe(), edges),
      .default_sizes = sizes,
      .memory = [=](double bytes) { return bytes * static_cast<double>(edges * (2 + 2 * hops)); },
      .set_up = set_up};
}

}  // namespace cartwright::bench
