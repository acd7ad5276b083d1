#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "bench/catalog.hpp"
#include "bench/pattern.hpp"
#include "bench/plain_mpi.hpp"

#include <fmt/format.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace cartwright::bench {
namespace {

template <class Data>
using HostView = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>;

constexpr std::int64_t element_bytes = sizeof(double);
constexpr std::int64_t most_elements = std::numeric_limits<int>::max() - 2;  // ghosts must fit too

/// A strided message is a column of a matrix in 1-D, and otherwise a block without its ghosts.
Subarray place_message(int elements, int dimension, bool strided) {
  const std::vector<int> extents = balanced_factors(elements, dimension);
  if (!strided) return {extents, std::vector(dimension, 0), extents};
  if (dimension == 1) return {{elements, 2}, {0, 0}, {elements, 1}};
  std::vector<int> whole = extents;
  for (int& extent : whole) extent += 2;
  return {whole, std::vector(dimension, 1), extents};
}

std::size_t product(const std::vector<int>& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies{});
}

bool contains(const Subarray& box, std::size_t index) {
  for (std::size_t axis = box.whole.size(); axis-- > 0; index /= box.whole[axis]) {
    const int step = static_cast<int>(index % box.whole[axis]) - box.start[axis];
    if (step < 0 || step >= box.extents[axis]) return false;
  }
  return true;
}

/// Two arrays of one shape, with a message at the same place in each.
struct Arrays : Payload {
  Arrays(int own_rank, const Subarray& message)
      : rank(own_rank),
        box(message),
        sent("cartwright::bench::sent", product(box.whole)),
        received("cartwright::bench::received", sent.size()) {}

  void prepare(int stamp) override {
    const Pattern own(stamp, rank);
    for (std::size_t i = 0; i < sent.size(); ++i) received(i) = sent(i) = own.number(i);
  }

  [[nodiscard]] bool is_right(int stamp) const override {
    const Pattern own(stamp, rank);
    const Pattern other(stamp, rank < 2 ? 1 - rank : rank);
    for (std::size_t i = 0; i < received.size(); ++i) {
      if (received(i) != (contains(box, i) ? other : own).number(i)) return false;
    }
    return true;
  }

  int rank;
  Subarray box;
  HostView<double*> sent;
  HostView<double*> received;
};

/// Ranks 0 and 1 play, and any others watch.
template <class Send, class Receive>
Loop round_trips(int rank, const Send& send, const Receive& receive) {
  return in_a_loop([=] {
    if (rank == 0) {
      send(1);
      receive(1);
    } else if (rank == 1) {
      receive(0);
      send(0);
    }
  });
}

Variant on_views(const Communicator& comm, const std::shared_ptr<Arrays>& arrays, int dimension) {
  const std::vector<int>& n = arrays->box.whole;
  const auto play = [&](const auto& view_of) -> Variant {
    const auto sent = view_of(arrays->sent.data());
    const auto received = view_of(arrays->received.data());
    return {arrays, round_trips(
                        comm.rank(), [=](int peer) { comm.send(sent, peer); },
                        [=](int peer) { comm.recv(received, peer); })};
  };
  const auto line = [&](double* data) { return HostView<double*>(data, n[0]); };
  const auto matrix = [&](double* data) { return HostView<double**>(data, n[0], n[1]); };
  const auto cube = [&](double* data) { return HostView<double***>(data, n[0], n[1], n[2]); };
  if (arrays->box.extents == n) {
    return dimension == 1 ? play(line) : dimension == 2 ? play(matrix) : play(cube);
  }
  const auto inner = [&](int axis) { return std::pair(1, n[axis] - 1); };
  if (dimension == 1) {
    return play([&](double* data) { return Kokkos::subview(matrix(data), Kokkos::ALL, 0); });
  }
  if (dimension == 2) {
    return play([&](double* data) { return Kokkos::subview(matrix(data), inner(0), inner(1)); });
  }
  return play(
      [&](double* data) { return Kokkos::subview(cube(data), inner(0), inner(1), inner(2)); });
}

Variant on_plain_mpi(MPI_Comm comm, const std::shared_ptr<Arrays>& arrays) {
  const bool strided = arrays->box.extents != arrays->box.whole;
  const auto derived = strided ? commit(arrays->box) : nullptr;
  MPI_Datatype type = strided ? *derived : MPI_DOUBLE;
  const int count = strided ? 1 : static_cast<int>(arrays->sent.size());
  const double* sent = arrays->sent.data();
  double* received = arrays->received.data();
  const auto send = [=, keep = derived](int peer) { MPI_Send(sent, count, type, peer, 0, comm); };
  const auto receive = [=](int peer) {
    MPI_Recv(received, count, type, peer, 0, comm, MPI_STATUS_IGNORE);
  };
  return {arrays, round_trips(arrays->rank, send, receive)};
}

int elements_in(std::int64_t bytes) {
  return static_cast<int>(std::clamp<std::int64_t>(bytes / element_bytes, 1, most_elements));
}

void check_whole_elements(std::int64_t bytes) {
  if (bytes == element_bytes * elements_in(bytes)) return;
  throw InputError(
      fmt::format("--bytes {}: pingpong sends 1 to {} doubles; give a multiple of 8, such as {}",
                  bytes, most_elements, element_bytes * elements_in(bytes)));
}

}  // namespace

Benchmark pingpong_benchmark(const Communicator& world, const Options& options) {
  const int dimension = options.dimension.value_or(1);
  const bool strided = options.strided;
  const auto memory = [=](std::int64_t bytes) {
    const Subarray box = place_message(elements_in(bytes), dimension, strided);
    const auto array = static_cast<double>(product(box.whole) * element_bytes);
    const auto message = static_cast<double>(bytes);
    return 2 * std::max(array, message) + (strided ? 2 * message : 0);  // with the packed copies
  };
  const auto set_up = [=](std::int64_t bytes) {
    const Subarray box = place_message(elements_in(bytes), dimension, strided);
    const auto arrays = std::make_shared<Arrays>(world.rank(), box);
    const auto make_variant = [=](const std::string& name) {
      return name == "mpi" ? on_plain_mpi(world.handle(), arrays)
                           : on_views(world, arrays, dimension);
    };
    return Trial{format_extents(std::span(box.extents).first(dimension)), bytes, make_variant,
                 /*trips=*/2};
  };
  return {
      .title = fmt::format("half a round trip of a {} {}-D View of doubles, between ranks 0 and 1",
                           strided ? "strided" : "contiguous", dimension),
      .default_sizes = {512, 2048, 8192, 32768, 262144, 2097152, 16777216},
      .memory = memory,
      .set_up = set_up,
      .check_size = check_whole_elements};
}

}  // namespace cartwright::bench
