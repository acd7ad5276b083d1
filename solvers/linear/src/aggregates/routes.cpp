#include "routes.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace cartwright::detail {
namespace {

/// Finds ids in a rising list, by a table of where their leading bits begin.
class Directory {
 public:
  explicit Directory(const std::vector<NodeId>& ids) : ids_(ids) {
    if (ids.empty()) return;
    while ((ids.back() - ids.front()) >> shift_ > 2 * std::ssize(ids)) ++shift_;
    starts_.resize(page_of(ids.back()) + 2);
    for (const NodeId id : ids) ++starts_[page_of(id) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  /// Its index, or -1.
  [[nodiscard]] int find(NodeId id) const {
    if (ids_.empty() || id < ids_.front() || id > ids_.back()) return -1;
    const auto found = std::lower_bound(ids_.begin() + starts_[page_of(id)],
                                        ids_.begin() + starts_[page_of(id) + 1], id);
    return *found == id ? static_cast<int>(found - ids_.begin()) : -1;
  }

 private:
  [[nodiscard]] std::size_t page_of(NodeId id) const { return (id - ids_.front()) >> shift_; }

  const std::vector<NodeId>& ids_;
  int shift_ = 0;
  std::vector<int> starts_;
};

}  // namespace

Routes::Routes(const GroupBlocks& blocks, const std::vector<NodeId>& own,
               const std::vector<NodeId>& wanted, std::vector<int>& slots)
    : first_foreign_(own.size() + 1) {
  const Directory directory(own);
  slots.resize(wanted.size());
  std::vector<NodeId> missing;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    slots[i] = wanted[i] == no_node ? static_cast<int>(own.size()) : directory.find(wanted[i]);
    if (slots[i] < 0) missing.push_back(wanted[i]);
  }
  const Communicator comm = blocks.grid().comm().unchecked();
  if (!comm.allreduce(!missing.empty(), op::logical_or)) return;

  // Values arrive by rank.
  std::ranges::sort(missing);
  missing.erase(std::unique(missing.begin(), missing.end()), missing.end());
  std::vector<std::pair<int, std::size_t>> by_holder(missing.size());
  for (std::size_t i = 0; i < missing.size(); ++i) by_holder[i] = {blocks.holder_of(missing[i]), i};
  std::ranges::sort(by_holder);
  std::vector<int> places(missing.size());
  std::vector<int> holders;
  std::vector<NodeId> requests;
  for (const auto& [holder, index] : by_holder) {
    places[index] = static_cast<int>(first_foreign_ + requests.size());
    holders.push_back(holder);
    requests.push_back(missing[index]);
  }
  const Directory others(missing);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (slots[i] < 0) slots[i] = places[others.find(wanted[i])];
  }

  const Arrivals askers = comm.alltoall_crs(holders, requests, requests);
  for (const NodeId id : requests) asked_.push_back(directory.find(id));
  connect(comm, holders, askers.sources);
}

/// Each list has a rank for each value.
void Routes::connect(const Communicator& comm, const std::vector<int>& holders,
                     const std::vector<int>& askers) {
  std::map<int, std::pair<int, int>> counts;
  for (const int rank : holders) ++counts[rank].first;
  for (const int rank : askers) ++counts[rank].second;
  std::vector<int> peers;
  std::vector<int> foreign;
  std::vector<int> lent;
  for (const auto& [rank, both] : counts) {
    peers.push_back(rank);
    foreign.push_back(both.first);
    lent.push_back(both.second);
  }
  foreign_counts_ = foreign;
  lent_counts_ = lent;
  asked_on_device_ = upload(asked_);
  lent_ = NodeValues("cartwright::linear::lent", askers.size());
  foreign_ = NodeValues("cartwright::linear::foreign", holders.size());
  // Shared memory takes longer to set up than it saves before the next matrix comes.
  const Communicator& graph =
      graph_.emplace(comm.make_graph(peers, peers).with_shared_memory(false));
  const Kokkos::View<double*> here = lent_;
  const Kokkos::View<double*> there = foreign_;
  fetching_ = graph.alltoallv_init(here, lent_counts_, there, foreign_counts_);
  storing_ = graph.alltoallv_init(there, foreign_counts_, here, lent_counts_);
}

void Routes::fetch(const NodeValues& values) {
  if (!graph_) return;
  const int* asked = asked_on_device_.data();
  const double* own = values.data();
  double* lent = lent_.data();
  const double* foreign = foreign_.data();
  double* others = values.data() + first_foreign_;
  for_each_cell(
      "cartwright::linear::pack", first_items(lent_.size()),
      KOKKOS_LAMBDA(Cell i) { lent[i.x] = own[asked[i.x]]; });
  fetching_.start();
  fetching_.wait();
  for_each_cell(
      "cartwright::linear::unpack", first_items(foreign_.size()),
      KOKKOS_LAMBDA(Cell i) { others[i.x] = foreign[i.x]; });
}

void Routes::fetch(std::vector<NodeId>& on_host) const {
  on_host.resize(length(), no_node);
  if (!graph_) return;
  std::vector<NodeId> lent;
  lent.reserve(asked_.size());
  for (const int node : asked_) lent.push_back(on_host[node]);
  graph_->alltoallv(lent, lent_counts_, std::span(on_host).subspan(first_foreign_),
                    foreign_counts_);
}

void Routes::store(const NodeValues& values) {
  if (!graph_) return;
  const double* others = values.data() + first_foreign_;
  double* foreign = foreign_.data();
  for_each_cell(
      "cartwright::linear::pack", first_items(foreign_.size()),
      KOKKOS_LAMBDA(Cell i) { foreign[i.x] = others[i.x]; });
  storing_.start();
  storing_.wait();
  const int* asked = asked_on_device_.data();
  const double* lent = lent_.data();
  double* own = values.data();
  for_each_cell(
      "cartwright::linear::unpack", first_items(lent_.size()),
      KOKKOS_LAMBDA(Cell i) { own[asked[i.x]] = lent[i.x]; });
}

}  // namespace cartwright::detail
