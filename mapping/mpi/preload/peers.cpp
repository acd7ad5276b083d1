#include "peers.hpp"

#include <cartwright/mapping/mpi.hpp>

#include <climits>
#include <mutex>

namespace cartwright::preload {
namespace {

constexpr int not_yet_known = INT_MIN;

// MPI reuses the handle of a freed communicator, so this count dates what threads remember.
std::atomic<std::uint64_t> communicators_freed = 0;

int forget_peers(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/) {
  ++communicators_freed;
  delete static_cast<Peers*>(attribute);
  return MPI_SUCCESS;
}

bool is_inter(MPI_Comm comm) {
  int answer = 0;
  MPI_Comm_test_inter(comm, &answer);
  return answer != 0;
}

int remote_size(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_remote_size(comm, &size);
  return size;
}

std::vector<int> destinations_in(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  MPI_Topo_test(comm, &topology);
  std::vector<int> ranks;
  int count = 0;
  if (topology == MPI_CART) {
    MPI_Cartdim_get(comm, &count);
    for (int axis = 0; axis < count; ++axis) {
      int below = MPI_PROC_NULL;
      int above = MPI_PROC_NULL;
      MPI_Cart_shift(comm, axis, 1, &below, &above);
      ranks.insert(ranks.end(), {below, above});
    }
  } else if (topology == MPI_GRAPH) {
    MPI_Graph_neighbors_count(comm, rank_in(comm), &count);
    ranks.resize(count + 1);  // MPI refuses a null pointer even for no ranks
    MPI_Graph_neighbors(comm, rank_in(comm), count, ranks.data());
    ranks.pop_back();
  } else if (topology == MPI_DIST_GRAPH) {
    int sources = 0;
    int is_weighted = 0;
    MPI_Dist_graph_neighbors_count(comm, &sources, &count, &is_weighted);
    std::vector<int> unused(std::max(sources, count) + 1);
    ranks.resize(count + 1);
    MPI_Dist_graph_neighbors(comm, sources, unused.data(), unused.data(), count, ranks.data(),
                             unused.data());
    ranks.pop_back();
  }
  return ranks;
}

}  // namespace

Peers::Peers(MPI_Comm comm)
    : comm_(comm),
      is_inter_(is_inter(comm)),
      world_ranks_(is_inter_ ? remote_size(comm) : size_of(comm)),
      destinations_(is_inter_ ? std::vector<int>() : destinations_in(comm)) {
  for (int rank = 0; rank < size(); ++rank)
    world_ranks_[rank].store(comm == MPI_COMM_WORLD ? rank : not_yet_known,
                             std::memory_order_relaxed);
}

Peers& Peers::of(MPI_Comm comm) {
  static thread_local struct {
    MPI_Comm comm;
    Peers* peers;
    std::uint64_t date;
  } last;
  const std::uint64_t date = communicators_freed;
  if (last.peers != nullptr && last.date == date && last.comm == comm) return *last.peers;

  static std::mutex mutex;
  static int key = MPI_KEYVAL_INVALID;
  const std::scoped_lock lock(mutex);
  if (key == MPI_KEYVAL_INVALID)
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_peers, &key, nullptr);
  Peers* peers = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, &peers, &found);
  if (found == 0) {
    peers = new Peers(comm);
    MPI_Comm_set_attr(comm, key, peers);
  }
  last = {comm, peers, date};
  return *peers;
}

int Peers::world_rank(int rank) {
  if (rank < 0 || rank >= size()) return MPI_UNDEFINED;
  int in_world = world_ranks_[rank].load(std::memory_order_relaxed);
  if (in_world != not_yet_known) return in_world;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  (is_inter_ ? MPI_Comm_remote_group : MPI_Comm_group)(comm_, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_translate_ranks(group, 1, &rank, world, &in_world);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  world_ranks_[rank].store(in_world, std::memory_order_relaxed);
  return in_world;
}

}  // namespace cartwright::preload
