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

class CallBlocks : public Payload {
 public:
  CallBlocks(int rank, std::size_t bytes) : sent(bytes), received(bytes), rank_(rank) {}

  void prepare(int stamp) override {
    Pattern(stamp, rank_).write(std::as_writable_bytes(std::span(sent)));
    Pattern(stamp, no_rank).write(std::as_writable_bytes(std::span(received)));
  }
  [[nodiscard]] bool is_right(int /*stamp*/) const override {
    return rank_ != 0 || received == sent;
  }

  Block sent;
  Block received;

 private:
  int rank_;
};

class RemoteCall : public Benchmark {
 public:
  RemoteCall(const Communicator& world, const Options& /*options*/) : group_(world) {}

  [[nodiscard]] std::string title() const override {
    return "a call from rank 0 to rank 1 that takes a vector and returns it";
  }
  [[nodiscard]] std::vector<std::int64_t> default_sizes() const override {
    return {8, 64, 1024, 16384, 1048576};
  }
  [[nodiscard]] double memory(std::int64_t bytes) const override {
    return 6 * static_cast<double>(bytes);
  }

  [[nodiscard]] Trial set_up(std::int64_t bytes) const override {
    const auto blocks = std::make_shared<CallBlocks>(group_.rank(), bytes);
    return {std::to_string(bytes), bytes, [this, blocks, bytes](const std::string& name) {
              return Variant{blocks,
                             name == "mpi" ? round_trips(*blocks, Message(bytes)) : calls(*blocks)};
            }};
  }

 private:
  [[nodiscard]] std::function<void(int)> calls(CallBlocks& blocks) const {
    if (group_.rank() == 0) {
      return in_a_loop([&blocks, answer = group_.stub<&Echo::answer>().on(1)] {
        blocks.received = answer(blocks.sent);
      });
    }
    if (group_.rank() > 1) return [](int /*count*/) {};
    return [this](int count) {
      const Echo& echo = group_.object();
      group_.serve_until([&echo, end = echo.calls + count] { return echo.calls == end; });
    };
  }

  [[nodiscard]] std::function<void(int)> round_trips(CallBlocks& blocks, Message block) const {
    return in_a_loop([&blocks, block, comm = group_.comm().handle(), rank = group_.rank()] {
      if (rank > 1) return;
      if (rank == 0) MPI_Send(blocks.sent.data(), block.count, block.type, 1, 0, comm);
      MPI_Recv(blocks.received.data(), block.count, block.type, 1 - rank, 0, comm,
               MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(blocks.received.data(), block.count, block.type, 0, 0, comm);
    });
  }

  Group<Echo> group_;
};

}  // namespace

CatalogEntry group_entry() {
  return {.name = "group",
          .summary = "a remote call on a Group, against a round trip by MPI_Send and MPI_Recv",
          .variants = {"auto", "mpi"},
          .fewest_ranks = 2,
          .make = construct<RemoteCall>};
}

}  // namespace cartwright::bench
