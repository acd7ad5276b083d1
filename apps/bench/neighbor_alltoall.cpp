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

class NeighborAlltoall : public Benchmark {
 public:
  NeighborAlltoall(const Communicator& world, const Options& options)
      : grid_(world.size(), options),
        graph_(world.with_naming(grid_.naming).make_graph(grid_.stencil)),
        edges_(std::ssize(grid_.stencil.neighbors())),
        variants_(options.variants) {
    pass_first_checks(graph_);
  }

  [[nodiscard]] std::string title() const override {
    return fmt::format("{}; one block for each of {} neighbors", grid_.describe(), edges_);
  }

  [[nodiscard]] std::vector<std::int64_t> default_sizes() const override {
    std::vector<std::int64_t> sizes{4, 32, 256, 1024, 4096, 16384, 131072, 1048576};
    std::erase_if(sizes, [&](std::int64_t size) { return size * edges_ > largest_default_buffer; });
    return sizes;
  }

  /// Combining may hold a block twice at each hop, and so may shared memory at its only one.
  [[nodiscard]] double memory(std::int64_t bytes) const override {
    const auto hops = std::ranges::count(variants_, "combining") * grid_.naming.dimension() +
                      std::ranges::count(variants_, "persistent");
    const auto copies = 2 + 2 * hops;
    return static_cast<double>(bytes) * static_cast<double>(edges_ * copies);
  }

  [[nodiscard]] Trial set_up(std::int64_t bytes) const override {
    const auto buffers = std::make_shared<Buffers>(bytes * edges_);
    return {fmt::format("{}x{}", edges_, bytes), bytes,
            [this, buffers, bytes](const std::string& name) {
              return name == "mpi" ? on_plain_mpi(buffers, Message(bytes))
                                   : on_graph(buffers, name);
            }};
  }

 private:
  [[nodiscard]] Variant on_graph(const std::shared_ptr<Buffers>& buffers,
                                 const std::string& name) const {
    const auto blocks = std::make_shared<Blocks>(graph_, buffers, Gaps::kept);
    const std::span<const std::byte> sent = buffers->sent;
    const std::span<std::byte> received = buffers->received;
    if (name == "persistent") {
      const auto request = std::make_shared<Request>(graph_.alltoall_init(sent, received));
      return {blocks, in_a_loop([request] {
                request->start();
                request->wait();
              })};
    }
    const Communicator graph = graph_.with_algorithm(name);
    return {blocks, in_a_loop([=] { graph.alltoall(sent, received); })};
  }

  [[nodiscard]] Variant on_plain_mpi(const std::shared_ptr<Buffers>& buffers, Message block) const {
    const auto graph = std::make_shared<DistGraph>(graph_.base().handle(), graph_.neighborhood());
    const std::byte* sent = buffers->sent.data();
    std::byte* received = buffers->received.data();
    const auto exchange = [=] {
      MPI_Neighbor_alltoall(sent, block.count, block.type, received, block.count, block.type,
                            graph->handle());
    };
    return {std::make_shared<Blocks>(graph_, buffers, Gaps::closed), in_a_loop(exchange),
            graph->known_fault()};
  }

  RankGrid grid_;
  Communicator graph_;
  std::int64_t edges_;
  std::vector<std::string> variants_;
};

}  // namespace

CatalogEntry neighbor_alltoall_entry() {
  return {.name = "neighbor-alltoall",
          .summary = "alltoall on a stencil's graph, against MPI_Neighbor_alltoall",
          .variants = {"auto", "direct", "combining", "persistent", "mpi"},
          .other_options = {"--stencil", "--dimension", "--periodic"},
          .most_dimensions = 12,
          .make = construct<NeighborAlltoall>};
}

}  // namespace cartwright::bench
