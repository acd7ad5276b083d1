// The collectives over all ranks, on contiguous Views.

#include <cartwright/comm/prediction.hpp>
#include <cartwright/error.hpp>

#include "bench/catalog.hpp"
#include "bench/pattern.hpp"
#include "bench/plain_mpi.hpp"
#include "bench/prediction.hpp"

#include <fmt/format.h>
#include <Kokkos_Core.hpp>

namespace cartwright::bench {
namespace {

template <class T>
using HostVector = Kokkos::View<T*, Kokkos::HostSpace>;

enum class Kind { bcast, reduce, allreduce, scan, scatter, gather, allgather, alltoall };
constexpr std::array names{"bcast",   "reduce", "allreduce", "scan",
                           "scatter", "gather", "allgather", "alltoall"};

bool reduces(Kind kind) { return kind >= Kind::reduce && kind <= Kind::scan; }

/// Who takes part in a call.
struct Party {
  Kind kind;
  int rank;
  int ranks;
  int root;
};

/// A broadcast has only the buffer that receives.
struct MovedBytes : Payload {
  MovedBytes(const Party& who, std::int64_t block_bytes)
      : party(who),
        bytes(block_bytes),
        sent("cartwright::bench::sent",
             bytes * (who.kind == Kind::bcast ? 0 : blocks(Kind::scatter))),
        received("cartwright::bench::received", bytes * blocks(Kind::gather)) {}

  /// On the side on which the root of `rooted` has one for each rank.
  [[nodiscard]] int blocks(Kind rooted) const {
    if (party.kind == rooted) return party.rank == party.root ? party.ranks : 0;
    return party.kind == Kind::alltoall || (party.kind == Kind::allgather && rooted == Kind::gather)
               ? party.ranks
               : 1;
  }
  [[nodiscard]] std::span<std::byte> block(const HostVector<std::uint8_t>& view, int index) const {
    return std::as_writable_bytes(std::span(view.data() + index * bytes, bytes));
  }

  void prepare(int stamp) override {
    for (int i = 0; i < blocks(Kind::gather); ++i)
      Pattern(party.kind == Kind::bcast ? stamp : -stamp, party.rank).write(block(received, i));
    for (int i = 0; party.kind != Kind::bcast && i < blocks(Kind::scatter); ++i)
      Pattern(stamp, party.rank, i).write(block(sent, i));
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    const bool from_root = party.kind == Kind::bcast || party.kind == Kind::scatter;
    const bool is_personal = party.kind == Kind::scatter || party.kind == Kind::alltoall;
    for (int i = 0; i < blocks(Kind::gather); ++i) {
      const Pattern expected(stamp, from_root ? party.root : i, is_personal ? party.rank : 0);
      if (!expected.matches(block(received, i))) return false;
    }
    return true;
  }

  Party party;
  std::int64_t bytes;
  HostVector<std::uint8_t> sent;
  HostVector<std::uint8_t> received;
};

/// Whole numbers, whose sums have a closed form and no rounding.
struct Summands : Payload {
  Summands(const Party& who, std::int64_t bytes)
      : party(who),
        sent("cartwright::bench::sent", bytes / sizeof(double)),
        received("cartwright::bench::received", sent.size()) {}

  static double sum_below(double ranks, std::size_t index, int stamp) {
    return ranks * static_cast<double>((index + stamp) % 1009) +
           ranks * (ranks + 1) / 2 * static_cast<double>(index % 7 + 1);
  }

  void prepare(int stamp) override {
    for (std::size_t i = 0; i < sent.size(); ++i) {
      sent(i) = sum_below(party.rank + 1, i, stamp) - sum_below(party.rank, i, stamp);
      received(i) = -1;
    }
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    if (party.kind == Kind::reduce && party.rank != party.root) return true;
    const int ranks = party.kind == Kind::scan ? party.rank + 1 : party.ranks;
    for (std::size_t i = 0; i < received.size(); ++i) {
      if (received(i) != sum_below(ranks, i, stamp)) return false;
    }
    return true;
  }

  Party party;
  HostVector<double> sent;
  HostVector<double> received;
};

using Loop = std::function<void(int)>;

Loop our_loop(const Communicator& comm, const MovedBytes& data) {
  const auto loop = [&](auto call) {
    return in_a_loop([=, out = data.sent, in = data.received, root = data.party.root] {
      call(comm, out, in, root);
    });
  };
  switch (data.party.kind) {
    case Kind::bcast:
      return loop([](auto& on, auto&, auto& in, int root) { on.bcast(in, root); });
    case Kind::scatter:
      return loop([](auto& on, auto& out, auto& in, int root) { on.scatter(out, in, root); });
    case Kind::gather:
      return loop([](auto& on, auto& out, auto& in, int root) { on.gather(out, in, root); });
    case Kind::allgather:
      return loop([](auto& on, auto& out, auto& in, int) { on.allgather(out, in); });
    default:
      return loop([](auto& on, auto& out, auto& in, int) { on.alltoall(out, in); });
  }
}

Loop our_loop(const Communicator& comm, const Summands& data) {
  const HostVector<double> out = data.sent;
  const HostVector<double> in = data.received;
  if (data.party.kind == Kind::reduce)
    return in_a_loop([=, root = data.party.root] { comm.reduce(out, in, op::sum, root); });
  if (data.party.kind == Kind::scan) return in_a_loop([=] { comm.scan(out, in, op::sum); });
  return in_a_loop([=] { comm.allreduce(out, in, op::sum); });
}

Loop plain_loop(MPI_Comm comm, const MovedBytes& data) {
  const Message block(data.bytes);
  const auto loop = [&, out = data.sent.data(), in = data.received.data()](auto call,
                                                                           auto... root) {
    return in_a_loop(
        [=] { call(out, block.count, block.type, in, block.count, block.type, root..., comm); });
  };
  switch (data.party.kind) {
    case Kind::bcast:
      return in_a_loop([=, in = data.received.data(), root = data.party.root] {
        MPI_Bcast(in, block.count, block.type, root, comm);
      });
    case Kind::scatter:
      return loop(MPI_Scatter, data.party.root);
    case Kind::gather:
      return loop(MPI_Gather, data.party.root);
    case Kind::allgather:
      return loop(MPI_Allgather);
    default:
      return loop(MPI_Alltoall);
  }
}

Loop plain_loop(MPI_Comm comm, const Summands& data) {
  const auto loop = [&](auto call, auto... root) {
    return in_a_loop([=, out = data.sent.data(), in = data.received.data(),
                      count = static_cast<int>(data.sent.size())] {
      call(out, in, count, MPI_DOUBLE, MPI_SUM, root..., comm);
    });
  };
  if (data.party.kind == Kind::reduce) return loop(MPI_Reduce, data.party.root);
  return loop(data.party.kind == Kind::scan ? MPI_Scan : MPI_Allreduce);
}

class OverAllRanks : public Benchmark {
 public:
  OverAllRanks(const Communicator& world, const Options& options)
      : world_(world.with_naming(torus_for(options, world.size()))),
        name_(options.benchmark->name),
        party_{static_cast<Kind>(std::ranges::find(names, name_) - names.begin()), world.rank(),
               world.size(), checked_root(options, world.size())} {}

  [[nodiscard]] std::string title() const override {
    return fmt::format("contiguous Views on {} ranks", world_.size());
  }
  [[nodiscard]] std::vector<std::int64_t> default_sizes() const override {
    return collective_sizes;
  }
  void check_size(std::int64_t bytes) const override {
    static_cast<void>(Message(bytes));
    if (reduces(party_.kind) && bytes % 8 != 0) {
      throw InputError(fmt::format("--bytes {}: {} sums doubles; give a multiple of 8, such as {}",
                                   bytes, name_, bytes / 8 * 8 + 8));
    }
  }

  // With the room that the hungriest algorithm takes.
  [[nodiscard]] double memory(std::int64_t bytes) const override {
    const double ranks = party_.ranks;
    return static_cast<double>(bytes) * (party_.kind == Kind::bcast ? 3
                                         : reduces(party_.kind)     ? ranks + 7
                                                                    : 7 * ranks);
  }

  [[nodiscard]] Trial set_up(std::int64_t bytes) const override {
    return reduces(party_.kind) ? trial_on<Summands>(bytes) : trial_on<MovedBytes>(bytes);
  }

  [[nodiscard]] std::string explain(std::int64_t bytes) const override {
    return text_of(world_.explain({name_, static_cast<std::size_t>(bytes), party_.root}));
  }

 private:
  template <class Data>
  [[nodiscard]] Trial trial_on(std::int64_t bytes) const {
    const auto data = std::make_shared<Data>(party_, bytes);
    return {fmt::to_string(bytes), bytes, [this, data](const std::string& name) {
              return Variant{data, name == "mpi" ? plain_loop(world_.handle(), *data)
                                                 : our_loop(world_.with_algorithm(name), *data)};
            }};
  }

  Communicator world_;
  std::string name_;
  Party party_;
};

}  // namespace

std::vector<CatalogEntry> collective_entries() {
  std::vector<CatalogEntry> entries;
  for (const std::string name : names) {
    std::vector<std::string> variants = algorithms_for(name);
    variants.insert(variants.begin(), "auto");
    variants.emplace_back("mpi");
    std::vector<std::string> options{"--dims",  "--explain", "--predict", "--profile",
                                     "--model", "--ts",      "--tw"};
    if (name == "bcast" || name == "reduce" || name == "scatter" || name == "gather")
      options.insert(options.begin(), "--root");
    entries.push_back({.name = name,
                       .summary = fmt::format("{} of Views, against MPI's", name),
                       .variants = variants,
                       .other_options = options,
                       .make = construct<OverAllRanks>});
  }
  return entries;
}

}  // namespace cartwright::bench
