#include "state/state.hpp"

#include <algorithm>
#include <numeric>

namespace cartwright::detail {
namespace {

/// A communicator that the program will see must not inherit the library's error handler.
void hand_out(MPI_Comm comm, CommHandle::Owner owner) {
  if (owner == CommHandle::Owner::us) MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
}

}  // namespace

RankGroup::RankGroup(MPI_Comm comm, CommHandle::Owner owner)
    : user(comm, owner),
      library(private_copy_without_topology(comm)),
      messages(private_copy(library.get())) {
  hand_out(comm, owner);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  ledger.set_place(rank, size);
  const int* tag_bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&tag_bound), &found);
  largest_tag = *tag_bound;
  lane = std::make_shared<Lane>(library.get(), CommHandle::Owner::user, largest_tag);
}

// Blocking calls follow each other and share a tag. Persistent requests hold theirs for long, so
// they draw from a range that the many non-blocking calls never come round to.
int Lane::next_tag(Form form) {
  if (form == Form::blocking) return 0;
  const int range = form == Form::persistent ? 1 : 0;
  last_tags_[range] = last_tags_[range] % tags_per_form_ + 1;
  return range * tags_per_form_ + last_tags_[range];
}

Neighborhood consecutive_ranks(int first, int count) {
  std::vector<int> ranks(count);
  std::iota(ranks.begin(), ranks.end(), first);
  return {ranks, ranks};
}

const Neighborhood& RankGroup::everyone() {
  if (everyone_.sources.empty()) everyone_ = consecutive_ranks(0, size);
  return everyone_;
}

Links::Links(Topology kind, std::shared_ptr<RankGroup> ranks, MPI_Comm comm,
             CommHandle::Owner owner, Neighborhood ends)
    : topology(kind),
      carrier(std::move(ranks)),
      user(comm, owner),
      messages(private_copy(comm)),
      lane(std::make_shared<Lane>(private_copy(carrier->library.get()), CommHandle::Owner::us,
                                  carrier->largest_tag)),
      peers(std::move(ends)),
      sorted_peers(peers) {
  hand_out(comm, owner);
  ledger.set_place(carrier->rank, carrier->size);
  std::ranges::sort(sorted_peers.sources);
  std::ranges::sort(sorted_peers.destinations);
}

// The group keeps the executions of blocking calls, so those must not keep the group.
Channel::Channel(const CommState& comm, const char* name, Form form)
    : call(name),
      ranks(form == Form::blocking ? nullptr : carrier_of(comm), carrier_of(comm).get()),
      lane(comm.links ? comm.links->lane : ranks->lane),
      tag(lane->next_tag(form)) {}

}  // namespace cartwright::detail
