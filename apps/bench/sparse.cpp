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

class SparseBlocks : public Payload {
 public:
  SparseBlocks(int rank, std::vector<int> partners, std::vector<Origin> origins, std::size_t bytes)
      : destinations(std::move(partners)),
        sent(destinations.size() * bytes),
        rank_(rank),
        origins_(std::move(origins)),
        bytes_(bytes) {}

  void prepare(int stamp) override {
    for (std::size_t i = 0; i < destinations.size(); ++i)
      Pattern(stamp, rank_, i).write(std::span(sent).subspan(i * bytes_, bytes_));
    sources.clear();
    received.clear();
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    bool right = std::ranges::equal(sources, origins_, {}, {}, &Origin::rank) &&
                 received.size() == origins_.size() * bytes_;
    for (std::size_t i = 0; right && i < origins_.size(); ++i) {
      right = Pattern(stamp, origins_[i].rank, origins_[i].block)
                  .matches(std::span(received).subspan(i * bytes_, bytes_));
    }
    return right;
  }

  std::vector<int> destinations;
  std::vector<std::byte> sent;
  std::vector<int> sources;
  std::vector<std::byte> received;

 private:
  int rank_;
  std::vector<Origin> origins_;
  std::size_t bytes_;
};

/// The non-blocking algorithm, as a program without Cartwright would have it.
void exchange_by_hand(MPI_Comm comm, SparseBlocks& blocks, Message block, std::size_t bytes) {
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

class Sparse : public Benchmark {
 public:
  Sparse(Communicator world, const Options& options)
      : world_(std::move(world)),
        partners_(options.partners.value_or(std::clamp(world_.size() - 1, 1, usual_partners))) {
    for (int rank = 0; rank < world_.size(); ++rank) {
      const std::vector<int> partners = partners_of(rank, world_.size(), partners_);
      for (std::size_t block = 0; block < partners.size(); ++block) {
        if (partners[block] == world_.rank()) origins_.push_back({rank, block});
      }
    }
  }

  [[nodiscard]] std::string title() const override {
    return fmt::format("alltoall_crs on {} ranks, each with {} random partners", world_.size(),
                       partners_);
  }

  [[nodiscard]] std::vector<std::int64_t> default_sizes() const override {
    return {8, 512, 8192, 131072};
  }

  /// Twice what is sent, and twice as much for what arrives and may be passed on, with some to
  /// spare for ranks that many have picked.
  [[nodiscard]] double memory(std::int64_t bytes) const override {
    return 8.0 * partners_ * static_cast<double>(bytes);
  }

  [[nodiscard]] Trial set_up(std::int64_t bytes) const override {
    return {fmt::format("{}x{}", partners_, bytes), bytes,
            [this, bytes, blocks = make_blocks(bytes)](const std::string& name) -> Variant {
              if (name == "mpi") {
                return {blocks, in_a_loop([=, comm = world_.handle(), block = Message(bytes)] {
                          exchange_by_hand(comm, *blocks, block, bytes);
                        })};
              }
              return {blocks, in_a_loop([blocks, comm = world_.with_algorithm(name)] {
                        blocks->sources = exchange(comm, *blocks).sources;
                      })};
            }};
  }

  [[nodiscard]] std::string explain(std::int64_t bytes) const override {
    return fmt::format("auto runs {}", exchange(world_, *make_blocks(bytes)).algorithm);
  }

 private:
  static Arrivals exchange(const Communicator& comm, SparseBlocks& blocks) {
    return comm.alltoall_crs(blocks.destinations, blocks.sent, blocks.received);
  }

  [[nodiscard]] std::shared_ptr<SparseBlocks> make_blocks(std::int64_t bytes) const {
    return std::make_shared<SparseBlocks>(
        world_.rank(), partners_of(world_.rank(), world_.size(), partners_), origins_, bytes);
  }

  Communicator world_;
  int partners_;
  std::vector<Origin> origins_;
};

}  // namespace

CatalogEntry sparse_entry() {
  return {.name = "sparse",
          .summary = "alltoall_crs to random ranks, against MPI_Issend and MPI_Ibarrier",
          .variants = {"auto", "personalized", "non-blocking", "locality-personalized",
                       "locality-non-blocking", "mpi"},
          .other_options = {"--partners", "--explain"},
          .make = construct<Sparse>};
}

}  // namespace cartwright::bench
