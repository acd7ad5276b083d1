#include "bench/catalog.hpp"
#include "bench/pattern.hpp"
#include "bench/plain_mpi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

namespace cartwright::bench {
namespace {

constexpr int usual_partners = 32;

/// Other ranks, at random. None comes twice before all have come.
std::vector<int> partners_of(int rank, int ranks, int count) {
  std::mt19937_64 random(rank);
  const int others = std::max(ranks - 1, 1);
  std::vector<int> partners;
  std::set<int> taken;
  while (std::ssize(partners) < count) {
    if (std::ssize(taken) == others) taken.clear();
    const auto step = static_cast<int>(random() % others) + 1;
    if (taken.insert(step).second) partners.push_back((rank + step) % ranks);
  }
  return partners;
}

struct Origin {
  int rank;
  std::size_t block;
};

struct SparseBlocks : Payload {
  SparseBlocks(const Communicator& comm, int partners, std::size_t block_bytes)
      : rank(comm.rank()),
        bytes(block_bytes),
        destinations(partners_of(rank, comm.size(), partners)),
        sent(partners * bytes) {
    for (int other = 0; other < comm.size(); ++other) {
      const std::vector<int> theirs = partners_of(other, comm.size(), partners);
      for (std::size_t block = 0; block < theirs.size(); ++block) {
        if (theirs[block] == rank) origins.push_back({other, block});
      }
    }
  }

  void prepare(int stamp) override {
    for (std::size_t i = 0; i < destinations.size(); ++i)
      Pattern(stamp, rank, i).write(std::span(sent).subspan(i * bytes, bytes));
    sources.clear();
    received.clear();
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    bool right = std::ranges::equal(sources, origins, {}, {}, &Origin::rank) &&
                 received.size() == origins.size() * bytes;
    for (std::size_t i = 0; right && i < origins.size(); ++i) {
      right = Pattern(stamp, origins[i].rank, origins[i].block)
                  .matches(std::span(received).subspan(i * bytes, bytes));
    }
    return right;
  }

  Arrivals exchange(const Communicator& comm) {
    return comm.alltoall_crs(destinations, sent, received);
  }

  int rank;
  std::size_t bytes;
  std::vector<int> destinations;
  std::vector<std::byte> sent;
  std::vector<Origin> origins;  ///< of the blocks that must arrive
  std::vector<int> sources;
  std::vector<std::byte> received;
};

/// The non-blocking algorithm, as a program without Cartwright would have it.
void exchange_by_hand(MPI_Comm comm, SparseBlocks& blocks, Message block) {
  const std::size_t bytes = blocks.bytes;
  static int tag = 0;
  tag = 1 - tag;
  std::vector<MPI_Request> sends(blocks.destinations.size());
  for (std::size_t i = 0; i < sends.size(); ++i) {
    MPI_Issend(blocks.sent.data() + i * bytes, block.count, block.type, blocks.destinations[i], tag,
               comm, &sends[i]);
  }
  std::vector<std::pair<int, std::unique_ptr<std::byte[]>>> arrived;
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int all_sent = 0, all_done = 0; all_done == 0;) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, comm, &found, &status);
    if (found != 0) {
      arrived.emplace_back(status.MPI_SOURCE, std::make_unique_for_overwrite<std::byte[]>(bytes));
      MPI_Recv(arrived.back().second.get(), block.count, block.type, status.MPI_SOURCE, tag, comm,
               MPI_STATUS_IGNORE);
    }
    if (all_sent != 0) {
      MPI_Test(&barrier, &all_done, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(static_cast<int>(sends.size()), sends.data(), &all_sent, MPI_STATUSES_IGNORE);
      if (all_sent != 0) MPI_Ibarrier(comm, &barrier);
    }
  }
  std::ranges::stable_sort(arrived, {}, [](const auto& message) { return message.first; });
  blocks.sources.clear();
  blocks.received.clear();
  for (const auto& [source, data] : arrived) {
    blocks.sources.push_back(source);
    blocks.received.insert(blocks.received.end(), data.get(), data.get() + bytes);
  }
}

Variant sparse_variant(const Communicator& world, const std::shared_ptr<SparseBlocks>& blocks,
                       Message block, const std::string& name) {
  if (name == "mpi")
    return {blocks,
            in_a_loop([=, comm = world.handle()] { exchange_by_hand(comm, *blocks, block); })};
  const Communicator comm = world.with_algorithm(name);
  return {blocks, in_a_loop([=] { blocks->sources = blocks->exchange(comm).sources; })};
}

}  // namespace

Benchmark sparse_benchmark(const Communicator& world, const Options& options) {
  const int partners = options.partners.value_or(std::clamp(world.size() - 1, 1, usual_partners));
  const auto set_up = [=](std::int64_t bytes) {
    const auto blocks = std::make_shared<SparseBlocks>(world, partners, bytes);
    return Trial{fmt::format("{}x{}", partners, bytes), bytes,
                 std::bind_front(sparse_variant, world, blocks, message_of(bytes))};
  };
  const auto explain = [=](std::int64_t bytes) {
    return fmt::format("auto runs {}",
                       SparseBlocks(world, partners, bytes).exchange(world).algorithm);
  };
  return {.title = fmt::format("alltoall_crs on {} ranks, each with {} random partners",
                               world.size(), partners),
          .default_sizes = {8, 512, 8192, 131072},
          // Twice what is sent, and twice as much for what arrives and may be passed on, with some
          // to spare for ranks that many have picked.
          .memory = [=](double bytes) { return 8 * bytes * partners; },
          .set_up = set_up,
          .explain = explain};
}

}  // namespace cartwright::bench
