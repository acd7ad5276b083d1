#include "system/node_setup.hpp"

#include <cartwright/mapping/gpus.hpp>
#include <cartwright/mapping/hardware.hpp>
#include <cartwright/mapping/mpi.hpp>

#include <fmt/format.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <climits>
#include <set>

namespace cartwright::detail {
namespace {

using PciAddress = std::array<char, 32>;

/// Prints the first rank's `text` that is not empty.
void warn_once(const std::string& text) {
  const int rank = rank_in(MPI_COMM_WORLD);
  int first = text.empty() ? INT_MAX : rank;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first == rank) std::fputs(fmt::format("warning: {}\n", text).c_str(), stderr);
}

template <class T>
int count_distinct(const std::vector<std::vector<T>>& lists) {
  std::set<T> all;
  for (const std::vector<T>& list : lists) all.insert(list.begin(), list.end());
  return static_cast<int>(all.size());
}

}  // namespace

std::vector<std::string> visible_gpus() {
  std::vector<std::string> gpus;
#ifdef KOKKOS_ENABLE_CUDA
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return gpus;  // Kokkos will say why
  for (int device = 0; device < count; ++device) {
    PciAddress address{};
    cudaDeviceGetPCIBusId(address.data(), static_cast<int>(address.size()), device);
    gpus.emplace_back(address.data());
  }
#endif
  return gpus;
}

NodeSetup::NodeSetup() {
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_);
  MPI_Comm_rank(node_, &rank_);
  MPI_Comm_size(node_, &size_);
}

NodeSetup::~NodeSetup() { MPI_Comm_free(&node_); }

template <class T>
std::vector<std::vector<T>> NodeSetup::gather(const std::vector<T>& mine) const {
  std::vector<std::vector<T>> all(size_, mine);
  for (int rank = 0; rank < size_; ++rank) {
    auto count = static_cast<int>(mine.size());
    MPI_Bcast(&count, 1, MPI_INT, rank, node_);
    all[rank].resize(count);
    MPI_Bcast(all[rank].data(), count * static_cast<int>(sizeof(T)), MPI_BYTE, rank, node_);
  }
  return all;
}

std::optional<int> NodeSetup::choose_gpu(const std::vector<std::string>& gpus) const {
  std::vector<PciAddress> addresses(gpus.size());
  for (std::size_t i = 0; i < gpus.size(); ++i)
    gpus[i].copy(addresses[i].data(), addresses[i].size() - 1);
  const Hardware hardware = Hardware::here_with_devices();
  const auto seen = gather(addresses);
  const auto locations = gather(std::vector{hardware.locate(hardware.binding())});
  const int distinct = count_distinct(seen);
  warn_once(
      distinct == 0 || distinct >= size_
          ? ""
          : fmt::format("{0} ranks on a node share {1} GPU{2}; start one rank a GPU, with `mpirun "
                        "--map-by ppr:{1}:node` or `srun --ntasks-per-node={1}`",
                        size_, distinct, distinct == 1 ? "" : "s"));
  if (gpus.empty()) return std::nullopt;

  // A launcher may show each rank GPUs of its own; then only those that see the same compete.
  std::vector<Location> rivals;
  for (int rank = 0; rank < size_; ++rank) {
    if (seen[rank] == addresses) rivals.push_back(locations[rank].front());
  }
  std::vector<Location> places;
  places.reserve(gpus.size());
  for (const std::string& gpu : gpus) places.push_back(hardware.locate_device(gpu));
  return assign_gpus(rivals, places)[std::count(seen.begin(), seen.begin() + rank_, addresses)];
}

void NodeSetup::check_threads(int threads) const {
  const std::vector<int> processors = Hardware::here().binding();
  const int on_node = count_distinct(gather(processors));
  int all_threads = threads;
  MPI_Allreduce(MPI_IN_PLACE, &all_threads, 1, MPI_INT, MPI_SUM, node_);
  const int room = std::min(static_cast<int>(processors.size()), threads * on_node / all_threads);
  warn_once(
      threads == 1 || room >= threads
          ? ""
          : fmt::format(
                "a rank has {0} threads and cores for only {1}; give it more with `mpirun --map-by "
                "slot:PE={0}` or `srun --cpus-per-task={0}`, or set OMP_NUM_THREADS={1}",
                threads, std::max(room, 1)));
}

}  // namespace cartwright::detail
