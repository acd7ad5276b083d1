#include "bench/catalog.hpp"
#include "bench/pattern.hpp"
#include "bench/plain_mpi.hpp"

#include <fmt/format.h>
#include <Kokkos_Core.hpp>

namespace cartwright::bench {
namespace {

constexpr int root = 0;

struct RootData : Payload {
  RootData(int own_rank, std::int64_t bytes)
      : rank(own_rank), view("cartwright::bench::bcast", bytes) {}

  void prepare(int stamp) override { Pattern(stamp, rank).write(bytes()); }
  [[nodiscard]] bool is_right(int stamp) const override {
    return Pattern(stamp, root).matches(bytes());
  }
  [[nodiscard]] std::span<std::byte> bytes() const {
    return std::as_writable_bytes(std::span(view.data(), view.size()));
  }

  int rank;
  Kokkos::View<std::uint8_t*, Kokkos::HostSpace> view;
};

Variant make_variant(const Communicator& world, const std::shared_ptr<RootData>& data,
                     const std::string& name) {
  if (name != "mpi") {
    return {data, in_a_loop([comm = world.with_algorithm(name), view = data->view] {
              comm.bcast(view, root);
            })};
  }
  const Message message(std::ssize(data->bytes()));
  return {data, in_a_loop([message, address = data->view.data(), comm = world.handle()] {
            MPI_Bcast(address, message.count, message.type, root, comm);
          })};
}

class Bcast : public Benchmark {
 public:
  Bcast(Communicator world, const Options& /*options*/) : world_(std::move(world)) {}

  [[nodiscard]] std::string title() const override {
    return fmt::format("a contiguous View from rank {} of {}", root, world_.size());
  }
  [[nodiscard]] std::vector<std::int64_t> default_sizes() const override {
    return {64, 512, 2048, 8192, 32768, 262144, 2097152, 16777216};
  }
  void check_size(std::int64_t bytes) const override { static_cast<void>(Message(bytes)); }
  [[nodiscard]] double memory(std::int64_t bytes) const override {
    return static_cast<double>(bytes);
  }

  [[nodiscard]] Trial set_up(std::int64_t bytes) const override {
    const auto data = std::make_shared<RootData>(world_.rank(), bytes);
    return {fmt::to_string(bytes), bytes,
            [this, data](const std::string& name) { return make_variant(world_, data, name); }};
  }

 private:
  Communicator world_;
};

}  // namespace

CatalogEntry bcast_entry() {
  return {.name = "bcast",
          .summary = "bcast of a View, against MPI_Bcast",
          .variants = {"auto", "direct", "mpi"},
          .make = construct<Bcast>};
}

}  // namespace cartwright::bench
