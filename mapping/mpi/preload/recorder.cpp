#include "recorder.hpp"

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/mapping/mpi.hpp>
#include <cartwright/mapping/traffic_record.hpp>

#include "gather_edges.hpp"
#include "interpose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

namespace cartwright::preload {
namespace {

// One all-to-all would otherwise make the record grow with the square of the ranks.
constexpr std::size_t most_partners = 1024;

/// The record is gathered by all ranks, so one that knows nothing of it would leave the others
/// waiting at the very end. All leave MPI_Init at about the same time.
void check_that_all_ranks_record() {
  using namespace std::chrono_literals;
  const auto patience = 20s + 5ms * size_of(MPI_COMM_WORLD);
  // Rank 0 speaks first, so that there is one message if it is among those that wait.
  const auto deadline =
      std::chrono::steady_clock::now() + patience + (rank_in(MPI_COMM_WORLD) == 0 ? 0s : 10s);
  MPI_Request all_here = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &all_here);
  for (int done = 0; MPI_Test(&all_here, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(100us);
    if (std::chrono::steady_clock::now() < deadline) continue;
    fmt::print(stderr,
               "cartwright: error: CARTWRIGHT_RECORD or LD_PRELOAD has not reached all ranks; have "
               "the launcher pass on both, as with 'mpirun -x CARTWRIGHT_RECORD -x LD_PRELOAD'\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
}

/// Passes on the `status` of MPI's start.
int start_recording(int status) {
  const char* path = std::getenv("CARTWRIGHT_RECORD");
  if (status != MPI_SUCCESS || path == nullptr || *path == '\0' || recorder != nullptr)
    return status;
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) return status;  // a spawned job would overwrite its parent's record
  check_that_all_ranks_record();
  recorder = new Recorder(path);
  return status;
}

}  // namespace

void end_recording() {
  const std::unique_ptr<const Recorder> ended(std::exchange(recorder, nullptr));
  if (ended) ended->write();
}

Recorder::Recorder(const char* path) : bytes_to_(size_of(MPI_COMM_WORLD)) {
  std::error_code no_folder;                                // then writing fails, with the reason
  path_ = std::filesystem::current_path(no_folder) / path;  // the program may move on from here
}

void Recorder::remember(MPI_Request request, std::vector<Message> messages) {
  const std::scoped_lock lock(mutex_);
  persistent_[request] = std::move(messages);
}

void Recorder::forget(MPI_Request request) {
  const std::scoped_lock lock(mutex_);
  persistent_.erase(request);
}

void Recorder::count_starts(std::span<const MPI_Request> before, const MPI_Request* after) {
  const std::scoped_lock lock(mutex_);
  std::vector<decltype(persistent_)::node_type> renamed;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto found = persistent_.find(before[i]);
    if (found == persistent_.end()) continue;
    for (const Message& message : found->second) count(message);
    if (after[i] != before[i]) renamed.emplace_back(persistent_.extract(found)).key() = after[i];
  }
  for (auto& entry : renamed) persistent_.insert(std::move(entry));
}

std::vector<GraphEdge> Recorder::heaviest_edges() const {
  const int from = rank_in(MPI_COMM_WORLD);
  std::vector<GraphEdge> edges;
  for (int to = 0; to < std::ssize(bytes_to_); ++to) {
    if (to != from && bytes_to_[to] > 0) edges.push_back({from, to, bytes_to_[to]});
  }
  std::ranges::stable_sort(edges, std::greater{}, &GraphEdge::weight);
  edges.resize(std::min(edges.size(), most_partners));
  std::ranges::sort(edges, {}, &GraphEdge::to);
  return edges;
}

void Recorder::write() const {
  const TrafficRecord record{size_of(MPI_COMM_WORLD),
                             detail::gather_edges(MPI_COMM_WORLD, heaviest_edges())};
  if (rank_in(MPI_COMM_WORLD) != 0) return;
  try {
    // A slip in the name must not cost the user an input, or the system /dev/null.
    const std::string start = first_bytes(path_, traffic_record_mark.size());
    if (is_other(path_) || !traffic_record_mark.starts_with(start))
      throw Error(fmt::format("'{}' exists and is no record, so it is kept", path_.string()));
    replace_file(path_, text_of(record));
  } catch (const std::exception& failure) {
    std::fprintf(stderr,
                 "cartwright: warning: CARTWRIGHT_RECORD: %s; the traffic is not recorded\n",
                 failure.what());
  }
}

}  // namespace cartwright::preload

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they differ between MPIs
CARTWRIGHT_INTERPOSE(MPI_Init, (int* argc, char*** argv),
                     cartwright::preload::start_recording(next(argc, argv)))

CARTWRIGHT_INTERPOSE(MPI_Init_thread, (int* argc, char*** argv, int required, int* provided),
                     cartwright::preload::start_recording(next(argc, argv, required, provided)))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
