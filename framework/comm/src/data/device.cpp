#include "data/device.hpp"

#include <cartwright/detail/backend.hpp>

#include "data/gpu_aware_mpi.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace cartwright::detail {
namespace {

template <class Byte>
using OnDevice = Kokkos::View<Byte*, MemorySpace>;
template <class Byte>
using OnHost = Kokkos::View<Byte*, Kokkos::HostSpace>;

/// Lends blocks of memory, and keeps those that came back last until Kokkos ends.
template <class Space>
class BlockPool {
 public:
  static std::shared_ptr<std::byte> lend(const std::string& label, std::size_t bytes) {
    static BlockPool& pool =
        *new BlockPool;  // never destroyed, as a static object may hold a block
    const Block block = pool.take(label, std::max(bytes, smallest_block));
    return {block.data(), [block](std::byte* /*data*/) { pool.keep(block); }};
  }

 private:
  using Block = Kokkos::View<std::byte*, Space>;

  static constexpr std::size_t smallest_block = 4096;
  static constexpr std::size_t most_idle_bytes = std::size_t{256} << 20U;
  static constexpr std::size_t most_idle_blocks = 256;

  BlockPool() {
    Kokkos::push_finalize_hook([this] {
      idle_.clear();
      has_ended_ = true;
    });
  }

  Block take(const std::string& label, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(idle_, [&](const Block& block) {
      return block.size() >= bytes && block.size() / 2 <= bytes;
    });
    if (found == idle_.end())
      return Block(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), bytes);
    Block block = *found;
    idle_.erase(found);
    idle_bytes_ -= block.size();
    return block;
  }

  void keep(const Block& block) {
    const std::scoped_lock lock(mutex_);
    if (has_ended_ || block.size() > most_idle_bytes) return;
    idle_.push_front(block);
    idle_bytes_ += block.size();
    while (idle_bytes_ > most_idle_bytes || idle_.size() > most_idle_blocks) {
      idle_bytes_ -= idle_.back().size();
      idle_.pop_back();
    }
  }

  std::mutex mutex_;
  std::list<Block> idle_;  // the latest first
  std::size_t idle_bytes_ = 0;
  bool has_ended_ = false;
};

#if defined(KOKKOS_ENABLE_CUDA)
constexpr GpuRuntime gpu_runtime = GpuRuntime::cuda;
#elif defined(KOKKOS_ENABLE_HIP)
constexpr GpuRuntime gpu_runtime = GpuRuntime::hip;
#else
constexpr GpuRuntime gpu_runtime = GpuRuntime::other;
#endif

}  // namespace

bool has_device() { return on_gpu; }

bool mpi_is_gpu_aware() {
  if (!has_device_memory) return on_gpu;  // any MPI reads a CPU that stands in for a GPU
  return mpi_takes_addresses_of(gpu_runtime);
}

std::shared_ptr<std::byte> allocate_on_device(std::size_t bytes) {
  return BlockPool<MemorySpace>::lend("cartwright::comm::packed", bytes);
}

std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) {
  return BlockPool<PinnedSpace>::lend("cartwright::comm::pinned", bytes);
}

void fence_device() { open_overlaps > 0 ? wait_for_queue() : Kokkos::fence(); }

void wait_for_queue() { wait_for(ExecutionSpace(), "cartwright::comm::wait"); }

// Without an instance, a copy would also wait for the work that is meant to overlap with it.

void queue_copy_to_host(std::byte* host, const std::byte* device, std::size_t bytes) {
  Kokkos::deep_copy(ExecutionSpace(), OnHost<std::byte>(host, bytes),
                    OnDevice<const std::byte>(device, bytes));
}

void queue_copy_to_device(std::byte* device, const std::byte* host, std::size_t bytes) {
  Kokkos::deep_copy(ExecutionSpace(), OnDevice<std::byte>(device, bytes),
                    OnHost<const std::byte>(host, bytes));
}

void copy_to_host(std::byte* host, const std::byte* device, std::size_t bytes) {
  fence_device();
  queue_copy_to_host(host, device, bytes);
  wait_for_queue();
}

void copy_to_device(std::byte* device, const std::byte* host, std::size_t bytes) {
  fence_device();
  queue_copy_to_device(device, host, bytes);
  wait_for_queue();
}

}  // namespace cartwright::detail
