#include <cartwright/comm/communicator.hpp>

#include <cartwright/error.hpp>

#include "data/parcel.hpp"
#include "data/self_message.hpp"
#include "shortcut.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

using detail::Checks;
using detail::CommState;
using detail::DataRef;
using detail::MpiBytes;
using detail::Operation;
using detail::Parcel;

enum class Way { out, in };

/// A message's peer and tag as MPI takes them.
struct Envelope {
  Envelope(const CommState& state, Way way, int given_peer, int given_tag)
      : comm((state.links ? state.links->messages : state.group->messages).get()),
        peer(given_peer),
        tag(given_tag) {
    if (state.links || peer < 0 || peer >= state.group->size) translate_peer(state, way);
    if (tag < 0 || tag > state.group->largest_tag) translate_tag(state, way);
  }

  MPI_Comm comm;
  int peer;
  int tag;

 private:
  void translate_peer(const CommState& state, Way way) {
    if (peer == no_rank || (peer == any_source && way == Way::in)) {
      peer = peer == no_rank ? MPI_PROC_NULL : MPI_ANY_SOURCE;
      return;
    }
    const char* action = way == Way::out ? "send to" : "receive from";
    const Topology topology = detail::topology_of(state);
    const bool is_remote = topology == Topology::bipartite;
    const auto ranks = is_remote ? std::ssize(state.links->peers.sources) : state.group->size;
    if (peer == MPI_PROC_NULL || peer == MPI_ANY_SOURCE) {
      throw InputError(
          fmt::format("rank {} cannot {} rank {}; for MPI_PROC_NULL pass no_rank, and for "
                      "MPI_ANY_SOURCE any_source",
                      state.group->rank, action, peer));
    }
    if (peer < 0 || peer >= ranks) {
      throw InputError(fmt::format("rank {} cannot {} rank {}: the {}ranks are 0 to {}{}",
                                   state.group->rank, action, peer, is_remote ? "remote " : "",
                                   ranks - 1, is_remote ? "; base() reaches its own group" : ""));
    }
    if (topology != Topology::graph) return;
    const Neighborhood& peers = state.links->sorted_peers;
    if (std::ranges::binary_search(way == Way::out ? peers.destinations : peers.sources, peer)) {
      return;
    }
    throw InputError(
        fmt::format("rank {} cannot {} rank {}: that is no such neighbor in this graph; base() "
                    "reaches all ranks",
                    state.group->rank, action, peer));
  }

  void translate_tag(const CommState& state, Way way) {
    if (tag != any_tag || way == Way::out) {
      throw InputError(
          fmt::format("there is no tag {}; the tags are 0 to {}", tag, state.group->largest_tag));
    }
    tag = MPI_ANY_TAG;
  }
};

bool is_self(const CommState& state, const Envelope& envelope) {
  return envelope.peer == state.group->rank && detail::topology_of(state) != Topology::bipartite;
}

bool goes_as_copy(const CommState& state, const Envelope& out, const DataRef& data) {
  return data.bytes <= detail::eager_bytes && is_self(state, out);
}

Parcel parcel_for(const CommState& state, const Envelope& envelope, const DataRef& data,
                  Parcel::Use use = Parcel::Use::during_call) {
  static constexpr DataRef nothing;
  return {envelope.peer == MPI_PROC_NULL ? nothing : data, state.options,
          state.group->strided_plans, use};
}

/// What a receive buffer can take.
struct Room {
  explicit Room(const DataRef& data)
      : count(data.count), bytes(data.bytes), element_bytes(data.element_bytes), kind(data.kind) {}

  [[nodiscard]] bool takes(std::size_t arrived) const {
    return arrived == bytes || (arrived < bytes && kind->is_list && arrived % element_bytes == 0);
  }

  [[noreturn]] void refuse(int source, std::size_t arrived, bool cut_off) const {
    throw InputError(fmt::format(
        "recv: rank {} sent {} bytes to a buffer of {} ({} elements of {}); give both ends the "
        "same type and size, or call recv_resized",
        source, cut_off && arrived <= bytes ? "more" : std::to_string(arrived), bytes, count,
        element_bytes));
  }

  /// Throws unless the message fitted.
  [[nodiscard]] Status judge(const MPI_Status& status, bool cut_off) const {
    if (status.MPI_SOURCE == MPI_PROC_NULL) return {no_rank, any_tag, 0};
    const std::size_t arrived = detail::bytes_in(status);
    if (!cut_off && arrived == bytes) return {status.MPI_SOURCE, status.MPI_TAG, count};
    if (cut_off) detail::end_job_if_overrun("recv", status.MPI_SOURCE, arrived, bytes);
    if (cut_off || !takes(arrived)) refuse(status.MPI_SOURCE, arrived, cut_off);
    return {status.MPI_SOURCE, status.MPI_TAG, arrived / element_bytes};
  }

  [[nodiscard]] Status accept(const Parcel& parcel, const MPI_Status& status, bool cut_off) const {
    const Status fitted = judge(status, cut_off);
    parcel.after_receiving(fitted.count * element_bytes);
    return fitted;
  }

  std::size_t count;
  std::size_t bytes;
  std::size_t element_bytes;
  const detail::DataKind* kind;
};

/// One send or one receive.
class Transfer final : public Operation {
 public:
  Transfer(const CommState& state, Way way, const Envelope& envelope, const DataRef& data,
           Parcel::Use use)
      : group_(state.group),
        links_(state.links),
        way_(way),
        envelope_(envelope),
        room_(data),
        sends_copy_(way == Way::out && goes_as_copy(state, envelope, data)),
        parcel_(parcel_for(state, envelope, data, sends_copy_ ? Parcel::Use::copy : use)) {}

  [[nodiscard]] ScheduleSummary summary() const override {
    const bool sends = way_ == Way::out && envelope_.peer != MPI_PROC_NULL;
    return {.algorithm = "direct",
            .rounds = 1,
            .messages = sends ? 1 : 0,
            .blocks = sends ? 1U : 0U,
            .bytes = sends ? room_.bytes : 0};
  }
  [[nodiscard]] std::optional<Status> status() const override { return status_; }

 private:
  void begin() override {
    const auto& [comm, peer, tag] = envelope_;
    if (way_ == Way::out) {
      parcel_.before_sending();
      if (sends_copy_) {
        return detail::send_copy_to_self({static_cast<std::byte*>(parcel_.address()), room_.bytes},
                                         peer, tag, comm);
      }
      MPI_Isend(parcel_.address(), parcel_.count(), parcel_.type(), peer, tag, comm, &request_);
    } else {
      parcel_.before_receiving();
      MPI_Irecv(parcel_.address(), parcel_.count(), parcel_.type(), peer, tag, comm, &request_);
    }
  }

  bool advance(bool may_block) override {
    if (is_winding_down() && way_ == Way::in) return withdraw();
    MPI_Status status;
    bool cut_off = false;
    if (!detail::is_complete(request_, may_block, status, cut_off)) return false;
    if (way_ == Way::out) return true;
    // MPICH's status of a non-blocking receive from no one names rank 0.
    if (envelope_.peer == MPI_PROC_NULL) status.MPI_SOURCE = MPI_PROC_NULL;
    try {
      status_ = room_.accept(parcel_, status, cut_off);
    } catch (const InputError&) {
      fail(std::current_exception());
    }
    return true;
  }

  bool withdraw() {
    detail::TruncationWatch watch;
    MPI_Cancel(&request_);
    MPI_Wait(&request_, MPI_STATUS_IGNORE);
    return true;
  }

  MPI_Request* sole_request() override {
    return sends_copy_ || parcel_.is_in_place() ? &request_ : nullptr;
  }

  // They keep the MPI communicator.
  std::shared_ptr<detail::RankGroup> group_;
  std::shared_ptr<detail::Links> links_;

  Way way_;
  Envelope envelope_;
  Room room_;
  bool sends_copy_;
  Parcel parcel_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::optional<Status> status_;
};

Request start_transfer(const CommState& state, Way way, const Envelope& envelope,
                       const DataRef& data, Parcel::Use use = Parcel::Use::during_call) {
  return Operation::started(std::make_unique<Transfer>(state, way, envelope, data, use));
}

/// Waits for a message, and narrows the envelope to it. Returns its length.
std::size_t probe(Envelope& envelope) {
  MPI_Status status;
  int found = 0;
  while (found == 0 && Operation::any_has_duties()) {
    Operation::serve_duties();
    MPI_Iprobe(envelope.peer, envelope.tag, envelope.comm, &found, &status);
  }
  if (found == 0) MPI_Probe(envelope.peer, envelope.tag, envelope.comm, &status);
  envelope.peer = status.MPI_SOURCE;
  envelope.tag = status.MPI_TAG;
  return detail::bytes_in(status);
}

/// Lets the sender of a message that is refused go on.
void discard(const Envelope& envelope, std::size_t length) {
  const MpiBytes bytes(length);
  MPI_Recv(detail::allocate_on_host(length).get(), bytes.count(), bytes.type(), envelope.peer,
           envelope.tag, envelope.comm, MPI_STATUS_IGNORE);
}

Status receive(const CommState& state, Envelope envelope, const DataRef& data) {
  const Room room(data);
  if (state.options.checks == Checks::all ? envelope.peer != MPI_PROC_NULL
                                          : is_self(state, envelope)) {
    if (const std::size_t length = probe(envelope); !room.takes(length)) {
      discard(envelope, length);
      room.refuse(envelope.peer, length, /*cut_off=*/false);
    }
  }
  if (Operation::any_has_duties()) {
    Request request = start_transfer(state, Way::in, envelope, data);
    request.wait();
    return request.status();
  }
  const Parcel parcel = parcel_for(state, envelope, data);
  parcel.before_receiving();
  detail::TruncationWatch watch;
  MPI_Status status;
  MPI_Recv(parcel.address(), parcel.count(), parcel.type(), envelope.peer, envelope.tag,
           envelope.comm, &status);
  return room.accept(parcel, status, watch.truncated);
}

// The general ways stand apart, so that the plain ones set up nothing for them.

[[gnu::noinline]] void send_any(const CommState& state, const DataRef& data, int peer, int tag) {
  const Envelope envelope(state, Way::out, peer, tag);
  if (Operation::any_has_duties() || goes_as_copy(state, envelope, data))
    return start_transfer(state, Way::out, envelope, data).wait();
  const Parcel parcel = parcel_for(state, envelope, data);
  parcel.before_sending();
  MPI_Send(parcel.address(), parcel.count(), parcel.type(), envelope.peer, envelope.tag,
           envelope.comm);
}

[[gnu::noinline]] Status receive_any(const CommState& state, const DataRef& data, int peer,
                                     int tag) {
  return receive(state, Envelope(state, Way::in, peer, tag), data);
}

/// Whether the arguments can go to MPI as they are.
bool is_plain(const CommState& state, const DataRef& data, int peer, int tag) {
  const detail::RankGroup& group = *state.group;
  return detail::goes_to_mpi_as_it_is(state, data) && peer >= 0 && peer < group.size &&
         peer != group.rank && tag >= 0 && tag <= group.largest_tag;
}

}  // namespace

void Communicator::send(const ConstBufferRef& data, int destination, int tag) const {
  if (!is_plain(state_, data, destination, tag)) return send_any(state_, data, destination, tag);
  MPI_Send(data.address, static_cast<int>(data.bytes), MPI_BYTE, destination, tag,
           state_.group->messages.get());
}

Status Communicator::recv(const BufferRef& data, int source, int tag) const {
  if (!is_plain(state_, data, source, tag)) return receive_any(state_, data, source, tag);
  detail::TruncationWatch watch;
  MPI_Status status;
  MPI_Recv(data.address, static_cast<int>(data.bytes), MPI_BYTE, source, tag,
           state_.group->messages.get(), &status);
  return Room(data).judge(status, watch.truncated);
}

Request Communicator::isend(const ConstBufferRef& data, int destination, int tag) const {
  return start_transfer(state_, Way::out, Envelope(state_, Way::out, destination, tag), data,
                        Parcel::Use::after_call);
}

Request Communicator::irecv(const BufferRef& data, int source, int tag) const {
  return start_transfer(state_, Way::in, Envelope(state_, Way::in, source, tag), data,
                        Parcel::Use::after_call);
}

Status Communicator::sendrecv(const ConstBufferRef& send, int destination, const BufferRef& receive,
                              int source, int tag) const {
  const Envelope out(state_, Way::out, destination, tag);
  const Envelope in(state_, Way::in, source, tag);
  const auto use =
      detail::may_overlap(send, receive) ? Parcel::Use::copy : Parcel::Use::during_call;
  if (Operation::any_has_duties() || state_.options.checks == Checks::all ||
      goes_as_copy(state_, out, send) || (send.bytes > receive.bytes && is_self(state_, in))) {
    const Request sending = start_transfer(state_, Way::out, out, send, use);
    return cartwright::receive(state_, in, receive);
  }
  const Parcel sent = parcel_for(state_, out, send, use);
  const Parcel received = parcel_for(state_, in, receive);
  sent.before_sending();
  received.before_receiving();
  detail::TruncationWatch watch;
  MPI_Status status;
  MPI_Sendrecv(sent.address(), sent.count(), sent.type(), out.peer, out.tag, received.address(),
               received.count(), received.type(), in.peer, in.tag, in.comm, &status);
  return Room(receive).accept(received, status, watch.truncated);
}

Status Communicator::recv_rows(const detail::FittedBuffer& data, int source, int tag) const {
  const std::size_t row_bytes = data.row_bytes;
  Envelope envelope(state_, Way::in, source, tag);
  if (source == no_rank) return {no_rank, any_tag, 0};
  const std::size_t length = probe(envelope);
  if (row_bytes == 0 ? length > 0 : length % row_bytes != 0) {
    discard(envelope, length);
    throw InputError(
        fmt::format("recv_resized: rank {} sent {} bytes, which make no whole rows of {}; only the "
                    "first extent is fitted, so give the others their sizes",
                    envelope.peer, length, row_bytes));
  }
  return receive(state_, envelope, data.with_rows(row_bytes == 0 ? 0 : length / row_bytes));
}

}  // namespace cartwright
