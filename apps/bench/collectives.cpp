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

Loop our_loop(const Communicator& comm, const MovedBytes& data) {
  const HostVector<std::uint8_t> out = data.sent;
  const HostVector<std::uint8_t> in = data.received;
  const int root = data.party.root;
  if (data.party.kind == Kind::bcast) return in_a_loop([=] { comm.bcast(in, root); });
  if (data.party.kind == Kind::scatter) return in_a_loop([=] { comm.scatter(out, in, root); });
  if (data.party.kind == Kind::gather) return in_a_loop([=] { comm.gather(out, in, root); });
  if (data.party.kind == Kind::allgather) return in_a_loop([=] { comm.allgather(out, in); });
  return in_a_loop([=] { comm.alltoall(out, in); });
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
  const Message block = message_of(data.bytes);
  std::uint8_t* in = data.received.data();
  const int root = data.party.root;
  if (data.party.kind == Kind::bcast)
    return in_a_loop([=] { MPI_Bcast(in, block.count, block.type, root, comm); });
  const auto loop = [&, out = data.sent.data()](auto call, auto... any_root) {
    return in_a_loop([=] {
      call(out, block.count, block.type, in, block.count, block.type, any_root..., comm);
    });
  };
  if (data.party.kind == Kind::scatter) return loop(MPI_Scatter, root);
  if (data.party.kind == Kind::gather) return loop(MPI_Gather, root);
  return loop(data.party.kind == Kind::allgather ? MPI_Allgather : MPI_Alltoall);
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

template <class Data>
Trial trial_on(const Communicator& comm, const Party& party, std::int64_t bytes) {
  const auto data = std::make_shared<Data>(party, bytes);
  return {fmt::to_string(bytes), bytes, [=](const std::string& name) {
            return Variant{data, name == "mpi" ? plain_loop(comm.handle(), *data)
                                               : our_loop(comm.with_algorithm(name), *data)};
          }};
}

Benchmark collective_benchmark(const Communicator& world, const Options& options) {
  const Communicator torus = world.with_naming(torus_for(options, world.size()));
  const std::string name = options.benchmark->name;
  const auto kind = static_cast<Kind>(std::ranges::find(names, name) - names.begin());
  const Party party{kind, world.rank(), world.size(), checked_root(options, world.size())};
  // With the room that the hungriest algorithm takes.
  const double copies = kind == Kind::bcast ? 3 : reduces(kind) ? party.ranks + 7 : 7 * party.ranks;
  const auto check_size = [=](std::int64_t bytes) {
    message_of(bytes);
    if (!reduces(kind) || bytes % 8 == 0) return;
    throw InputError(fmt::format("--bytes {}: {} sums doubles; give a multiple of 8, such as {}",
                                 bytes, name, bytes / 8 * 8 + 8));
  };
  const auto explain = [=](std::size_t bytes) {
    return text_of(torus.explain({name, bytes, party.root}));
  };
  return {.title = fmt::format("contiguous Views on {} ranks", world.size()),
          .default_sizes = collective_sizes,
          .memory = [=](double bytes) { return copies * bytes; },
          .set_up = std::bind_front(reduces(kind) ? trial_on<Summands> : trial_on<MovedBytes>,
                                    torus, party),
          .check_size = check_size,
          .explain = explain};
}

}  // namespace

std::vector<CatalogEntry> collective_entries() {
  std::vector<CatalogEntry> entries;
  for (const std::string name : names) {
    std::vector<std::string> variants = algorithms_for(name);
    variants.insert(variants.begin(), "auto");
    variants.emplace_back("mpi");
    std::vector<std::string> options{"--bytes",   "--dims",  "--explain", "--predict",
                                     "--profile", "--model", "--ts",      "--tw"};
    if (name == "bcast" || name == "reduce" || name == "scatter" || name == "gather")
      options.insert(options.begin() + 1, "--root");
    entries.push_back({.name = name,
                       .summary = fmt::format("{} of Views, against MPI's", name),
                       .variants = variants,
                       .options = options,
                       .make = collective_benchmark});
  }
  return entries;
}

}  // namespace cartwright::bench
