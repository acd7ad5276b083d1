// The calls whose bytes are recorded. Each is described by what it sends: a function that hands
// every message to its argument.

#include "interpose.hpp"
#include "peers.hpp"
#include "recorder.hpp"

#if MPI_VERSION < 4 && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace cartwright::preload {
namespace {

/// The entry for a destination, where a call takes one value for all or an array.
template <class Value, class Given>
Value entry(Given given, std::size_t index) {
  if constexpr (std::is_convertible_v<Given, Value>) {
    return given;
  } else {
    return given[index];
  }
}

void describe(Peers& peers, int rank, MPI_Count count, MPI_Datatype type, const auto& take) {
  const int to = peers.world_rank(rank);
  if (to == MPI_UNDEFINED || count <= 0) return;
  MPI_Count size = 0;
  MPI_Type_size_x(type, &size);
  take(Message{to, count * size});
}

auto to_one(MPI_Comm comm, int rank, MPI_Count count, MPI_Datatype type) {
  return [=](const auto& take) { describe(Peers::of(comm), rank, count, type, take); };
}

auto to_neighbors(MPI_Comm comm, auto counts, auto types) {
  return [=](const auto& take) {
    Peers& peers = Peers::of(comm);
    for (std::size_t i = 0; i < peers.destinations().size(); ++i) {
      describe(peers, peers.destinations()[i], entry<MPI_Count>(counts, i),
               entry<MPI_Datatype>(types, i), take);
    }
  };
}

auto to_all(MPI_Comm comm, auto counts, auto types) {
  return [=](const auto& take) {
    Peers& peers = Peers::of(comm);
    for (int rank = 0; rank < peers.size(); ++rank)
      describe(peers, rank, entry<MPI_Count>(counts, rank), entry<MPI_Datatype>(types, rank), take);
  };
}

/// Makes the call and, if it is one to record and succeeds, the `note`.
int call_and(const auto& call, const auto& note) {
  if (recorder == nullptr) return call();
  const Nesting nesting;
  const int status = call();
  if (status == MPI_SUCCESS && nesting.is_outermost()) note();
  return status;
}

int send_now(const auto& messages, const auto& call) {
  return call_and(call, [&] { messages([](Message message) { recorder->count(message); }); });
}

int send_at_each_start(const auto& messages, const MPI_Request* request, const auto& call) {
  return call_and(call, [&] {
    std::vector<Message> list;
    messages([&](Message message) { list.push_back(message); });
    recorder->remember(*request, std::move(list));
  });
}

int start(int count, const MPI_Request* requests, const auto& call) {
  if (recorder == nullptr || requests == nullptr || count <= 0) return call();
  static thread_local std::vector<MPI_Request> before;
  const Nesting nesting;
  if (nesting.is_outermost()) before.assign(requests, requests + count);
  const int status = call();
  if (status == MPI_SUCCESS && nesting.is_outermost()) recorder->count_starts(before, requests);
  return status;
}

MPI_Request* forgotten(MPI_Request* request) {
  if (recorder != nullptr && request != nullptr) recorder->forget(*request);
  return request;
}

}  // namespace
}  // namespace cartwright::preload

using namespace cartwright::preload;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
// clang-format off

// A family of calls is a macro that passes a FORM the name, the parameters that all forms share,
// the same as arguments, and the messages. The form adds its own parameters.
#define UNPACK(...) __VA_ARGS__
#define BLOCKING(name, parameters, arguments, messages) \
  CARTWRIGHT_INTERPOSE(name, parameters, send_now(messages, [&] { return next arguments; }))
#define WITH_STATUS(name, parameters, arguments, messages) \
  BLOCKING(name, (UNPACK parameters, MPI_Status* status), (UNPACK arguments, status), messages)
#define IMMEDIATE(name, parameters, arguments, messages) \
  BLOCKING(name, (UNPACK parameters, MPI_Request* request), (UNPACK arguments, request), messages)
#define PERSISTENT(name, parameters, arguments, messages) \
  CARTWRIGHT_INTERPOSE(name, (UNPACK parameters, MPI_Request* request), \
    send_at_each_start(messages, request, [&] { return next(UNPACK arguments, request); }))
#define WITH_INFO(name, parameters, arguments, messages) \
  PERSISTENT(name, (UNPACK parameters, MPI_Info info), (UNPACK arguments, info), messages)

#define SEND(FORM, name, Count) \
  FORM(name, (const void* data, Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm), \
       (data, count, type, to, tag, comm), to_one(comm, to, count, type))
#define SENDRECV(FORM, name, Count) \
  FORM(name, (const void* data, Count count, MPI_Datatype type, int to, int tag, void* in, \
              Count in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm), \
       (data, count, type, to, tag, in, in_count, in_type, from, in_tag, comm), \
       to_one(comm, to, count, type))
#define REPLACE(FORM, name, Count) \
  FORM(name, (void* data, Count count, MPI_Datatype type, int to, int tag, int from, int in_tag, \
              MPI_Comm comm), \
       (data, count, type, to, tag, from, in_tag, comm), to_one(comm, to, count, type))

// An all-to-all in place sends what it receives.
#define SENT(what) (data == MPI_IN_PLACE ? in_##what : what)
#define ALIKE(FORM, name, whom, Count) \
  FORM(name, (const void* data, Count count, MPI_Datatype type, void* in, Count in_count, \
              MPI_Datatype in_type, MPI_Comm comm), \
       (data, count, type, in, in_count, in_type, comm), whom(comm, SENT(count), SENT(type)))
#define GATHERED(FORM, name, whom, Count, Place) \
  FORM(name, (const void* data, Count count, MPI_Datatype type, void* in, const Count in_counts[], \
              const Place in_places[], MPI_Datatype in_type, MPI_Comm comm), \
       (data, count, type, in, in_counts, in_places, in_type, comm), whom(comm, count, type))
#define VARIED(FORM, name, whom, Count, Place, Type) \
  FORM(name, (const void* data, const Count counts[], const Place places[], Type type, void* in, \
              const Count in_counts[], const Place in_places[], Type in_type, MPI_Comm comm), \
       (data, counts, places, type, in, in_counts, in_places, in_type, comm), \
       whom(comm, SENT(counts), SENT(type)))

// `c` is empty, or the ending of the calls that take large counts.
#define POINT_TO_POINT(c, Count) \
  SEND(BLOCKING, MPI_Send##c, Count) SEND(BLOCKING, MPI_Bsend##c, Count) \
  SEND(BLOCKING, MPI_Rsend##c, Count) SEND(BLOCKING, MPI_Ssend##c, Count) \
  SEND(IMMEDIATE, MPI_Isend##c, Count) SEND(IMMEDIATE, MPI_Ibsend##c, Count) \
  SEND(IMMEDIATE, MPI_Irsend##c, Count) SEND(IMMEDIATE, MPI_Issend##c, Count) \
  SEND(PERSISTENT, MPI_Send_init##c, Count) SEND(PERSISTENT, MPI_Bsend_init##c, Count) \
  SEND(PERSISTENT, MPI_Rsend_init##c, Count) SEND(PERSISTENT, MPI_Ssend_init##c, Count) \
  SENDRECV(WITH_STATUS, MPI_Sendrecv##c, Count) \
  REPLACE(WITH_STATUS, MPI_Sendrecv_replace##c, Count)
#define COLLECTIVES(FORM, Neighbor_, All, end, Count, Place) \
  ALIKE(FORM, Neighbor_##allgather##end, to_neighbors, Count) \
  GATHERED(FORM, Neighbor_##allgatherv##end, to_neighbors, Count, Place) \
  ALIKE(FORM, Neighbor_##alltoall##end, to_neighbors, Count) \
  VARIED(FORM, Neighbor_##alltoallv##end, to_neighbors, Count, Place, MPI_Datatype) \
  VARIED(FORM, Neighbor_##alltoallw##end, to_neighbors, Count, MPI_Aint, const MPI_Datatype*) \
  ALIKE(FORM, All##toall##end, to_all, Count) \
  VARIED(FORM, All##toallv##end, to_all, Count, Place, MPI_Datatype) \
  VARIED(FORM, All##toallw##end, to_all, Count, Place, const MPI_Datatype*)

POINT_TO_POINT(, int)
COLLECTIVES(BLOCKING, MPI_Neighbor_, MPI_All, , int, int)
COLLECTIVES(IMMEDIATE, MPI_Ineighbor_, MPI_Iall, , int, int)
CARTWRIGHT_INTERPOSE(MPI_Start, (MPI_Request* request),
                     start(1, request, [&] { return next(request); }))
CARTWRIGHT_INTERPOSE(MPI_Startall, (int count, MPI_Request requests[]),
                     start(count, requests, [&] { return next(count, requests); }))
CARTWRIGHT_INTERPOSE(MPI_Request_free, (MPI_Request* request), next(forgotten(request)))

#if MPI_VERSION >= 4
POINT_TO_POINT(_c, MPI_Count)
SENDRECV(IMMEDIATE, MPI_Isendrecv, int)
SENDRECV(IMMEDIATE, MPI_Isendrecv_c, MPI_Count)
REPLACE(IMMEDIATE, MPI_Isendrecv_replace, int)
REPLACE(IMMEDIATE, MPI_Isendrecv_replace_c, MPI_Count)
COLLECTIVES(BLOCKING, MPI_Neighbor_, MPI_All, _c, MPI_Count, MPI_Aint)
COLLECTIVES(IMMEDIATE, MPI_Ineighbor_, MPI_Iall, _c, MPI_Count, MPI_Aint)
COLLECTIVES(WITH_INFO, MPI_Neighbor_, MPI_All, _init, int, int)
COLLECTIVES(WITH_INFO, MPI_Neighbor_, MPI_All, _init_c, MPI_Count, MPI_Aint)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
COLLECTIVES(WITH_INFO, MPIX_Neighbor_, MPIX_All, _init, int, int)
#endif

// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
