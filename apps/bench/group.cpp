#include <cartwright/comm/group.hpp>

#include "bench/catalog.hpp"
#include "bench/pattern.hpp"
#include "bench/plain_mpi.hpp"

namespace cartwright::bench {
namespace {

using Block = std::vector<std::uint8_t>;

struct Echo {
  Block answer(Block block) {
    ++calls;
    return block;
  }

  std::int64_t calls = 0;
};

struct CallBlocks : Payload {
  CallBlocks(int own_rank, std::size_t bytes) : rank(own_rank), sent(bytes), received(bytes) {}

  void prepare(int stamp) override {
    Pattern(stamp, rank).write(std::as_writable_bytes(std::span(sent)));
    Pattern(stamp, no_rank).write(std::as_writable_bytes(std::span(received)));
  }
  [[nodiscard]] bool is_right(int /*stamp*/) const override {
    return rank != 0 || received == sent;
  }

  int rank;
  Block sent;
  Block received;
};

Loop remote_calls(const Group<Echo>& group, CallBlocks& blocks) {
  if (group.rank() == 0) {
    return in_a_loop([&blocks, answer = group.stub<&Echo::answer>().on(1)] {
      blocks.received = answer(blocks.sent);
    });
  }
  if (group.rank() > 1) return [](int /*count*/) {};
  return [&group, &echo = group.object()](int count) {
    group.serve_until([&echo, end = echo.calls + count] { return echo.calls == end; });
  };
}

Loop echoes_by_hand(MPI_Comm comm, CallBlocks& blocks, Message block) {
  return in_a_loop([&blocks, block, comm, rank = blocks.rank] {
    if (rank > 1) return;
    if (rank == 0) MPI_Send(blocks.sent.data(), block.count, block.type, 1, 0, comm);
    MPI_Recv(blocks.received.data(), block.count, block.type, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(blocks.received.data(), block.count, block.type, 0, 0, comm);
  });
}

}  // namespace

Benchmark group_benchmark(const Communicator& world, const Options& /*options*/) {
  const auto group = std::make_shared<Group<Echo>>(world);
  const auto set_up = [=](std::int64_t bytes) {
    const auto blocks = std::make_shared<CallBlocks>(group->rank(), bytes);
    return Trial{std::to_string(bytes), bytes, [=](const std::string& name) -> Variant {
                   if (name != "mpi") return {blocks, remote_calls(*group, *blocks)};
                   return {blocks,
                           echoes_by_hand(group->comm().handle(), *blocks, message_of(bytes))};
                 }};
  };
  return {.title = "a call from rank 0 to rank 1 that takes a vector and returns it",
          .default_sizes = {8, 64, 1024, 16384, 1048576},
          .memory = [](double bytes) { return 6 * bytes; },
          .set_up = set_up};
}

}  // namespace cartwright::bench
