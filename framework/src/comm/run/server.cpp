#include "comm/run/server.hpp"

#include "comm/run/operation.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// Unlike its handle, the number is never that of another communicator.
std::uintptr_t serial_number_of(MPI_Comm comm) {
  static int key = MPI_KEYVAL_INVALID;
  static std::uintptr_t last = 0;
  if (key == MPI_KEYVAL_INVALID)
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  void* number = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, static_cast<void*>(&number), &found);
  if (found != 0) return reinterpret_cast<std::uintptr_t>(number);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): MPI keeps attributes as pointers
  MPI_Comm_set_attr(comm, key, reinterpret_cast<void*>(++last));
  return last;
}

/// Brings the ranks of a communicator to a point where none is inside a call that it serves, while
/// ranks outside may go on calling. A barrier would not do: a rank that has entered it may start a
/// call that needs one that has left. So they vote until all have promised to start no more. A rank
/// that is inside a call votes against from there, so no promise binds for long.
class Truce {
 public:
  explicit Truce(MPI_Comm comm) : comm_(comm), outer_(innermost) {}

  template <class Serve>
  void reach(const Serve& serve) {
    innermost = this;
    vote(/*promises=*/false);  // the others may not come before their calls have run
    for (unsigned polls = 1; !is_agreed(); ++polls) {
      if (!has_promised_) serve();
      if (request_ == MPI_REQUEST_NULL) vote(/*promises=*/true);
      object_to(outer_);
      Operation::pause_without_serving(polls);
    }
    innermost = outer_;
  }

  /// From any wait inside a call.
  static void object() { object_to(innermost); }

 private:
  static void object_to(Truce* truce) {
    for (; truce != nullptr; truce = truce->outer_) {
      if (is_done(truce->request_)) truce->vote(/*promises=*/false);
    }
  }

  void vote(bool promises) {
    has_promised_ = promises;
    all_promise_ = promises ? 1 : 0;
    MPI_Iallreduce(MPI_IN_PLACE, &all_promise_, 1, MPI_INT, MPI_MIN, comm_, &request_);
  }

  bool is_agreed() {
    if (!is_done(request_)) return false;
    has_promised_ = false;
    return all_promise_ != 0;
  }

  static inline Truce* innermost = nullptr;

  MPI_Comm comm_;
  Truce* outer_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  int all_promise_ = 0;
  bool has_promised_ = false;
};

}  // namespace

void Server::open(MPI_Comm ranks) {
  ranks_ = ranks;
  open_servers.push_back(this);
}

void Server::close() { std::erase(open_servers, this); }

// Here and below the list may change under the loop, as what is served may open or close servers.
// NOLINTBEGIN(modernize-loop-convert)
void Server::serve_each() {
  for (std::size_t i = 0; i < open_servers.size(); ++i) open_servers[i]->serve();
}

void Server::serve_all() {
  Truce::object();
  serve_each();
}

void Server::prepare_to_block(MPI_Comm comm) {
  bool has_outsiders = false;
  for (std::size_t i = 0; i < open_servers.size(); ++i) {
    const auto [has_all, is_inside] = open_servers[i]->overlap_with(comm);
    has_outsiders = has_outsiders || (has_all && !is_inside);
    if (is_inside) open_servers[i]->settle();
  }
  if (has_outsiders) Truce(comm).reach(serve_each);
}
// NOLINTEND(modernize-loop-convert)

bool Server::all_serve(MPI_Comm comm) {
  return std::ranges::any_of(open_servers,
                             [&](Server* server) { return server->overlap_with(comm).has_all; });
}

Server::Overlap Server::overlap_with(MPI_Comm comm) {
  const auto [known, is_new] = overlaps_.try_emplace(serial_number_of(comm));
  if (!is_new) return known->second;
  MPI_Group groups[3] = {};
  int sizes[3] = {};
  MPI_Comm_group(comm, &groups[0]);
  MPI_Comm_group(ranks_, &groups[1]);
  MPI_Group_intersection(groups[0], groups[1], &groups[2]);
  for (int i = 0; i < 3; ++i) {
    MPI_Group_size(groups[i], &sizes[i]);
    MPI_Group_free(&groups[i]);
  }
  // The two groups of an inter-communicator would come to different answers.
  int is_inter = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  return known->second = {is_inter == 0 && sizes[2] == sizes[0], sizes[2] == sizes[1]};
}

}  // namespace cartwright::detail
