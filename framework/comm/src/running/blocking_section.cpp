#include <cartwright/comm/blocking_section.hpp>

#include "running/operation.hpp"
#include "state/state.hpp"

namespace cartwright {
namespace detail {
namespace {

int open_sections = 0;

/// Brings the ranks of a communicator to a point where none is inside a call that it serves. A
/// barrier would not do: a rank that has entered it may start a call that needs one that has left.
/// So they vote until all have promised to start no more. A rank that is inside a call votes
/// against from there, so no promise binds for long.
class Truce {
 public:
  explicit Truce(MPI_Comm comm) : comm_(comm), outer_(innermost) {}

  void reach() {
    innermost = this;
    vote(/*promises=*/false);  // the others may not come before their calls have run
    for (unsigned polls = 1; !is_agreed(); ++polls) {
      if (!has_promised_) Server::serve_all();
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

void Operation::serve_duties() {
  step_those_on_duty();
  if (!Server::any_is_open() || open_sections > 0) return;
  Truce::object();
  Server::serve_all();
}

}  // namespace detail

BlockingSection::BlockingSection(const Communicator& comm)
    : BlockingSection(comm.state().group->library.get(), comm.state().group->may_serve) {}

BlockingSection::BlockingSection(MPI_Comm comm, bool may_serve) : comm_(comm) {
  detail::Operation::finish_duties();
  if (may_serve && detail::open_sections == 0) detail::Truce(comm).reach();
  ++detail::open_sections;
  detail::Operation::finish_duties();  // of requests that the calls served meanwhile have started
}

BlockingSection::~BlockingSection() { --detail::open_sections; }

}  // namespace cartwright
