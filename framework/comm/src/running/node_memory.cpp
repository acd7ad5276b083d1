#include "running/node_memory.hpp"

#include <cartwright/mapping/mpi.hpp>

#include "system/new_communicator.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <filesystem>
#include <map>
#include <new>

namespace cartwright::detail {
namespace {

constexpr std::size_t line_bytes = NodeMemory::line_bytes;
constexpr std::size_t least_window_bytes = std::size_t{1} << 16U;
constexpr std::size_t most_bytes_per_rank = std::size_t{1} << 28U;

std::size_t whole_lines(std::size_t bytes) {
  return (bytes + line_bytes - 1) / line_bytes * line_bytes;
}

/// Containers often have a small /dev/shm, and a process that overdraws it is killed.
bool node_has_room(std::uint64_t bytes) {
  std::error_code no_such_folder;
  const std::filesystem::space_info space = std::filesystem::space("/dev/shm", no_such_folder);
  return no_such_folder || 2 * bytes <= space.available;
}

}  // namespace

/// The windows of one set of processes. Freeing a window is collective and requests are destroyed
/// whenever a rank sees fit, so windows live until MPI ends and all groups share them.
class NodeWindows {
 public:
  /// Takes over `node`.
  static NodeWindows& of(MPI_Comm node);

  explicit NodeWindows(MPI_Comm node) : node_(node) {}

  [[nodiscard]] std::byte* address(int owner, SharedPlace place) const {
    return windows_[place.window].starts[owner] + place.offset;
  }

  std::vector<SharedPlace> allocate(std::span<const std::size_t> sizes) {
    reclaim();
    std::vector<SharedPlace> places(sizes.size());
    const auto place_the_rest = [&] {
      std::size_t lacking = 0;
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (places[i].window == SharedPlace::nowhere) places[i] = first_fit(whole_lines(sizes[i]));
        if (places[i].window == SharedPlace::nowhere) lacking += whole_lines(sizes[i]);
      }
      return lacking;
    };
    if (grow(place_the_rest())) place_the_rest();
    return places;
  }

 private:
  struct Window {
    std::vector<std::byte*> starts;           // by rank
    std::size_t bytes;                        // of this rank's part
    std::map<std::size_t, std::size_t> used;  // its blocks' sizes, by offset
  };

  struct Registry {
    std::deque<NodeWindows> sets;
    std::vector<MPI_Win> handles;  // in the order of their making, which cannot deadlock
  };
  static Registry& registry();

  void reclaim() {
    for (Window& window : windows_) {
      std::erase_if(window.used, [&](const auto& block) {
        return reinterpret_cast<NodeMemory::Lease*>(window.starts[rank_] + block.first)->users == 0;
      });
    }
  }

  SharedPlace first_fit(std::size_t bytes) {
    for (std::int64_t index = 0; index < std::ssize(windows_); ++index) {
      Window& window = windows_[index];
      std::size_t offset = 0;
      for (const auto& [begin, length] : window.used) {
        if (begin - offset >= bytes) break;
        offset = begin + length;
      }
      if (window.bytes - offset < bytes) continue;
      window.used[offset] = bytes;
      new (window.starts[rank_] + offset) NodeMemory::Lease;
      return {index, offset};
    }
    return {};
  }

  [[nodiscard]] bool all_agree(bool vote) const {
    int all = vote ? 1 : 0;  // Cray's MPICH has releases without the types of C++
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, node_);
    return all != 0;
  }

  /// Not every set-up of MPI has windows, so this is the one call that may fail.
  bool try_to_allocate(std::size_t bytes, MPI_Win& handle) const {
    MPI_Info apart = MPI_INFO_NULL;
    MPI_Info_create(&apart);
    MPI_Info_set(apart, "alloc_shared_noncontig", "true");
    const ScopedErrorHandler lenient(node_, MPI_ERRORS_RETURN);
    void* start = nullptr;
    const int outcome = MPI_Win_allocate_shared(static_cast<MPI_Aint>(bytes), 1, apart, node_,
                                                static_cast<void*>(&start), &handle);
    MPI_Info_free(&apart);
    return outcome == MPI_SUCCESS;
  }

  bool grow(std::size_t lacking) {
    std::size_t bytes = lacking == 0 ? 0 : std::max({lacking, least_window_bytes, own_bytes_ / 2});
    bytes = own_bytes_ + bytes > most_bytes_per_rank ? 0 : whole_lines(bytes);
    std::uint64_t on_node = bytes;
    MPI_Allreduce(MPI_IN_PLACE, &on_node, 1, MPI_UINT64_T, MPI_SUM, node_);
    if (on_node == 0 || !has_windows_ || !all_agree(node_has_room(on_node))) return false;

    MPI_Win handle = MPI_WIN_NULL;
    has_windows_ = all_agree(try_to_allocate(bytes + line_bytes, handle));
    if (!has_windows_) return false;

    registry().handles.push_back(handle);
    Window& window = windows_.emplace_back(Window{{}, bytes, {}});
    for (int rank = 0; rank < size_; ++rank) {
      MPI_Aint length = 0;
      int unit = 0;
      void* start = nullptr;
      MPI_Win_shared_query(handle, rank, &length, &unit, static_cast<void*>(&start));
      // Open MPI aligns to 8 bytes only. Within a page, all processes see the same address.
      const auto address = reinterpret_cast<std::uintptr_t>(start);
      window.starts.push_back(static_cast<std::byte*>(start) + (whole_lines(address) - address));
    }
    std::memset(window.starts[rank_], 0, bytes);
    own_bytes_ += bytes;
    return true;
  }

  MPI_Comm node_;
  int rank_ = rank_in(node_);
  int size_ = size_of(node_);
  bool has_windows_ = true;
  std::size_t own_bytes_ = 0;
  std::vector<Window> windows_;
};

NodeWindows::Registry& NodeWindows::registry() {
  // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
  static Registry* const made = [] {
    const auto free_all = [](MPI_Comm /*self*/, int /*key*/, void* value, void* /*state*/) {
      const std::unique_ptr<Registry> ending(static_cast<Registry*>(value));
      for (MPI_Win& handle : ending->handles) MPI_Win_free(&handle);
      for (NodeWindows& set : ending->sets) MPI_Comm_free(&set.node_);
      return int{MPI_SUCCESS};
    };
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_all, &key, nullptr);
    auto* fresh = new Registry;
    MPI_Comm_set_attr(MPI_COMM_SELF, key, fresh);
    MPI_Comm_free_keyval(&key);
    return fresh;
  }();
  return *made;
}

NodeWindows& NodeWindows::of(MPI_Comm node) {
  for (NodeWindows& set : registry().sets) {
    int likeness = MPI_UNEQUAL;
    MPI_Comm_compare(set.node_, node, &likeness);
    if (likeness != MPI_CONGRUENT) continue;
    MPI_Comm_free(&node);
    return set;
  }
  return registry().sets.emplace_back(node);
}

NodeMemory& NodeMemory::of(RankGroup& group) {
  if (!group.node_memory) group.node_memory = std::make_shared<NodeMemory>(group.library.get());
  return *group.node_memory;
}

NodeMemory::NodeMemory(MPI_Comm comm) {
  const int rank = rank_in(comm);
  MPI_Comm node = new_communicator(comm, [&](MPI_Comm* made) {
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, rank_in(MPI_COMM_WORLD), MPI_INFO_NULL, made);
  });
  ranks_.resize(size_of(node));
  MPI_Allgather(&rank, 1, MPI_INT, ranks_.data(), 1, MPI_INT, node);
  windows_ = &NodeWindows::of(node);
}

bool NodeMemory::is_shared_with(int rank) const {
  return std::ranges::find(ranks_, rank) != ranks_.end();
}

std::vector<SharedPlace> NodeMemory::allocate(std::span<const std::size_t> sizes) {
  return windows_->allocate(sizes);
}

std::byte* NodeMemory::address(int owner, SharedPlace place) const {
  return windows_->address(static_cast<int>(std::ranges::find(ranks_, owner) - ranks_.begin()),
                           place);
}

}  // namespace cartwright::detail
