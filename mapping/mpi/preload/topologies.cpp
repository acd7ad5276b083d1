// Makes reorder=1 take effect in unchanged programs. The calls that this leads to come back here
// with reorder=0.

#include <cartwright/mapping/reorder.h>
#include <cartwright/mapping/mpi.hpp>

#include "interpose.hpp"
#include "recorder.hpp"

#include <fmt/format.h>

#include <memory>
#include <mutex>

namespace {

/// Calls that are wrong in themselves are left to MPI, with the program's own error handler.
bool is_intra(MPI_Comm comm) {
  int is_inter = 1;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &is_inter);
  return is_inter == 0;
}

std::atomic<bool> has_reordered = false;

/// A record shows the program as it runs without us, which is how it is then launched.
bool should_reorder(MPI_Comm comm, int reorder) {
  if (reorder == 0 || cartwright::preload::recorder != nullptr || !is_intra(comm)) return false;
  has_reordered = true;
  return true;
}

void finish() {
  const char* record = std::getenv("CARTWRIGHT_TRAFFIC");
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (record != nullptr && *record != '\0' && is_running != 0 && !has_reordered.exchange(true) &&
      cartwright::rank_in(MPI_COMM_WORLD) == 0) {
    std::fputs(
        cartwright::preload::recorder != nullptr
            ? "cartwright: warning: CARTWRIGHT_TRAFFIC has no effect with CARTWRIGHT_RECORD\n"
            : "cartwright: warning: CARTWRIGHT_TRAFFIC had no effect, as the program made no grid "
              "or "
              "graph that we may reorder; launch it from a file of 'cartwright-map --export'\n",
        stderr);
  }
  cartwright::preload::end_recording();
}

bool fits(MPI_Comm comm, int ndims, const int* dims, const int* periods) {
  if (ndims < 1 || dims == nullptr || periods == nullptr) return false;
  int room = cartwright::size_of(comm);
  for (int axis = 0; axis < ndims; ++axis) room = dims[axis] < 1 ? 0 : room / dims[axis];
  return room > 0;
}

/// The program knows nothing of our settings, so it cannot handle a mistake in them.
int or_end_job(MPI_Comm comm, int status) {
  if (status != MPI_ERR_ARG || *cartwright_last_error() == '\0') return status;
  if (cartwright::rank_in(comm) == 0) {
    fmt::print(stderr, "cartwright: error: {}\n", cartwright_last_error());
    MPI_Abort(comm, 2);
  }
  return MPI_Barrier(comm);  // until rank 0 has spoken and ends the job
}

// Some programs take the ranks that MPI_Cart_shift and MPI_Cart_rank give for ranks of the parent
// communicator, which holds only as long as MPI never reorders. For them, CARTWRIGHT_PARENT_RANKS
// makes it true again: the grid then keeps its parent's group as an attribute.
int parent_key = MPI_KEYVAL_INVALID;

int forget_parent(MPI_Comm /*cart*/, int /*key*/, void* attribute, void* /*state*/) {
  const std::unique_ptr<MPI_Group> group(static_cast<MPI_Group*>(attribute));
  return MPI_Group_free(group.get());
}

void remember_parent(MPI_Comm cart, MPI_Comm parent) {
  static std::once_flag once;
  std::call_once(once, [] {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_parent, &parent_key, nullptr);
  });
  auto group = std::make_unique<MPI_Group>();
  MPI_Comm_group(parent, group.get());
  MPI_Comm_set_attr(cart, parent_key, group.release());
}

/// Passes on the `status` of the call that gave the ranks.
int translate_if_asked(int status, MPI_Comm cart, std::initializer_list<int*> ranks) {
  if (status != MPI_SUCCESS || parent_key == MPI_KEYVAL_INVALID) return status;
  MPI_Group* parent = nullptr;
  int found = 0;
  MPI_Comm_get_attr(cart, parent_key, &parent, &found);
  if (found == 0) return status;
  MPI_Group own = MPI_GROUP_NULL;
  MPI_Comm_group(cart, &own);
  for (int* rank : ranks) {
    const int in_cart = *rank;
    MPI_Group_translate_ranks(own, 1, &in_cart, *parent, rank);
  }
  return MPI_Group_free(&own);
}

template <class Call>
int answer_in_ranks(MPI_Comm cart, std::initializer_list<int*> ranks, const Call& call) {
  const cartwright::preload::Nesting nesting;
  const int status = call();
  return nesting.is_outermost() ? translate_if_asked(status, cart, ranks) : status;
}

int create_placed_cart(MPI_Comm comm, int ndims, const int* dims, const int* periods,
                       MPI_Comm* cart) {
  const int status =
      or_end_job(comm, cartwright_cart_create(comm, ndims, dims, periods, nullptr, cart));
  const bool parent_ranks = cartwright::shared_setting(comm, "CARTWRIGHT_PARENT_RANKS") == "1";
  if (status == MPI_SUCCESS && parent_ranks && *cart != MPI_COMM_NULL) remember_parent(*cart, comm);
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they differ between MPIs
CARTWRIGHT_INTERPOSE(MPI_Cart_create,
                     (MPI_Comm comm, int ndims, const int dims[], const int periods[], int reorder,
                      MPI_Comm* cart),
                     should_reorder(comm, reorder) && fits(comm, ndims, dims, periods)
                         ? create_placed_cart(comm, ndims, dims, periods, cart)
                         : next(comm, ndims, dims, periods, reorder, cart))

CARTWRIGHT_INTERPOSE(MPI_Cart_shift, (MPI_Comm cart, int axis, int steps, int* from, int* to),
                     answer_in_ranks(cart, {from, to},
                                     [&] { return next(cart, axis, steps, from, to); }))

CARTWRIGHT_INTERPOSE(MPI_Cart_rank, (MPI_Comm cart, const int coords[], int* rank),
                     answer_in_ranks(cart, {rank}, [&] { return next(cart, coords, rank); }))

CARTWRIGHT_INTERPOSE(
    MPI_Dist_graph_create_adjacent,
    (MPI_Comm comm, int indegree, const int sources[], const int source_weights[], int outdegree,
     const int targets[], const int target_weights[], MPI_Info info, int reorder, MPI_Comm* graph),
    should_reorder(comm, reorder) && indegree >= 0 && outdegree >= 0
        ? or_end_job(comm, cartwright_dist_graph_create_adjacent(comm, indegree, sources,
                                                                 source_weights, outdegree, targets,
                                                                 target_weights, info, graph))
        : next(comm, indegree, sources, source_weights, outdegree, targets, target_weights, info,
               reorder, graph))

CARTWRIGHT_INTERPOSE(MPI_Finalize, (), (finish(), next()))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
