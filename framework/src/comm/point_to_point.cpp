#include <cartwright/comm/communicator.hpp>

#include <cartwright/error.hpp>

#include "comm/data/device.hpp"
#include "comm/data/mpi_types.hpp"
#include "comm/data/wire.hpp"
#include "comm/run/operation.hpp"
#include "comm/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace cartwright {
namespace {

using detail::CommState;
using detail::DataRef;
using detail::MpiBytes;
using detail::Operation;
using detail::Wire;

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

/// Whether a blocking call of MPI on the buffer itself is all that it takes.
bool is_plain(const CommState& state, const DataRef& data) {
  return data.in_wire_order && !state.options.all_on_device && !Operation::any_has_duties();
}

/// What a receive buffer can take.
struct Room {
  explicit Room(const DataRef& data)
      : bytes(data.bytes), element_bytes(data.element_bytes), is_list(data.is_list) {}

  [[nodiscard]] bool takes(std::size_t arrived) const {
    return arrived == bytes || (is_list && arrived < bytes && arrived % element_bytes == 0);
  }

  [[noreturn]] void refuse(int source, std::size_t arrived, bool cut_off) const {
    throw InputError(fmt::format(
        "recv: rank {} sent {} bytes to a buffer of {} ({} elements of {}); give both ends the "
        "same type and size, or call recv_resized",
        source, cut_off && arrived <= bytes ? "more" : std::to_string(arrived), bytes,
        bytes / element_bytes, element_bytes));
  }

  /// Throws unless the message fitted.
  [[nodiscard]] Status judge(const MPI_Status& status, bool cut_off) const {
    if (status.MPI_SOURCE == MPI_PROC_NULL) return {no_rank, any_tag, 0};
    const std::size_t arrived = detail::bytes_in(status);
    if (cut_off) detail::end_job_if_overrun("recv", status.MPI_SOURCE, arrived, bytes);
    if (cut_off || !takes(arrived)) refuse(status.MPI_SOURCE, arrived, cut_off);
    return {status.MPI_SOURCE, status.MPI_TAG, arrived / element_bytes};
  }

  std::size_t bytes;
  std::size_t element_bytes;
  bool is_list;
};

/// One send or one receive.
class Transfer final : public Operation {
 public:
  Transfer(const CommState& state, Way way, const Envelope& envelope, const DataRef& data,
           bool keep)
      : state_(state),
        way_(way),
        envelope_(envelope),
        room_(data),
        wire_(envelope.peer == MPI_PROC_NULL ? detail::BufferParts{} : data.parts(keep),
              state.options) {
    wire_.make_row(state.options.gpu_aware ? Wire::Row::on_device : Wire::Row::on_host);
  }

  [[nodiscard]] ScheduleSummary summary() const override {
    const bool sends = way_ == Way::out && envelope_.peer != MPI_PROC_NULL;
    return {.algorithm = "direct",
            .rounds = 1,
            .messages = sends ? 1 : 0,
            .blocks = sends ? 1U : 0U,
            .bytes = sends ? wire_.size() : 0};
  }
  [[nodiscard]] std::optional<Status> status() const override { return status_; }

 private:
  void begin() override {
    const MpiBytes bytes(wire_.size());
    const auto& [comm, peer, tag] = envelope_;
    if (way_ == Way::out) {
      wire_.pack();
      MPI_Isend(wire_.row(), bytes.count(), bytes.type(), peer, tag, comm, &request_);
    } else {
      if (wire_.on_device() && state_.options.gpu_aware) detail::fence_device();
      MPI_Irecv(wire_.row(), bytes.count(), bytes.type(), peer, tag, comm, &request_);
    }
  }

  bool advance(bool may_block) override {
    if (request_ == MPI_REQUEST_NULL) return true;  // the program has waited for it
    if (is_winding_down() && way_ == Way::in) return withdraw();
    MPI_Status status;
    bool cut_off = false;
    if (!detail::is_complete(request_, may_block, status, cut_off)) return false;
    if (way_ == Way::out) return true;
    // MPICH's status of a non-blocking receive from no one names rank 0.
    if (envelope_.peer == MPI_PROC_NULL) status.MPI_SOURCE = MPI_PROC_NULL;
    try {
      status_ = room_.judge(status, cut_off);
      wire_.unpack(std::array{detail::ByteRange{0, status_->count * room_.element_bytes}});
    } catch (const InputError&) {
      fail(std::current_exception());
    }
    return true;
  }

  bool withdraw() {
    MPI_Cancel(&request_);
    MPI_Wait(&request_, MPI_STATUS_IGNORE);
    return true;
  }

  MPI_Request* sole_request() override {
    return wire_.in_place() && !wire_.on_device() ? &request_ : nullptr;
  }

  CommState state_;  // keeps the MPI communicator
  Way way_;
  Envelope envelope_;
  Room room_;
  Wire wire_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::optional<Status> status_;
};

Request start_transfer(const CommState& state, Way way, const Envelope& envelope,
                       const DataRef& data, bool keep) {
  return Operation::started(std::make_unique<Transfer>(state, way, envelope, data, keep));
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
  if (state.options.checks && envelope.peer != MPI_PROC_NULL) {
    if (const std::size_t length = probe(envelope); !room.takes(length)) {
      discard(envelope, length);
      room.refuse(envelope.peer, length, /*cut_off=*/false);
    }
  }
  if (is_plain(state, data)) {
    const MpiBytes bytes(data.bytes);
    MPI_Status status;
    const int outcome = MPI_Recv(data.address, bytes.count(), bytes.type(), envelope.peer,
                                 envelope.tag, envelope.comm, &status);
    return room.judge(status, outcome != MPI_SUCCESS);
  }
  Request request = start_transfer(state, Way::in, envelope, data, /*keep=*/false);
  request.wait();
  return request.status();
}

}  // namespace

void Communicator::send(ConstBufferRef data, int destination, int tag) const {
  const Envelope envelope(state_, Way::out, destination, tag);
  if (!is_plain(state_, data)) {
    return start_transfer(state_, Way::out, envelope, data, /*keep=*/false).wait();
  }
  const MpiBytes bytes(data.bytes);
  MPI_Send(data.address, bytes.count(), bytes.type(), envelope.peer, envelope.tag, envelope.comm);
}

Status Communicator::recv(BufferRef data, int source, int tag) const {
  return receive(state_, Envelope(state_, Way::in, source, tag), data);
}

Request Communicator::isend(ConstBufferRef data, int destination, int tag) const {
  return start_transfer(state_, Way::out, Envelope(state_, Way::out, destination, tag), data,
                        /*keep=*/true);
}

Request Communicator::irecv(BufferRef data, int source, int tag) const {
  return start_transfer(state_, Way::in, Envelope(state_, Way::in, source, tag), data,
                        /*keep=*/true);
}

Status Communicator::sendrecv(ConstBufferRef send, int destination, BufferRef receive, int source,
                              int tag) const {
  const Envelope out(state_, Way::out, destination, tag);
  const Envelope in(state_, Way::in, source, tag);
  // What is not in wire order is copied when it is packed.
  std::vector<std::byte> copy;
  if (send.in_wire_order && detail::may_overlap(send, receive)) {
    copy.assign(send.address, send.address + send.bytes);
    send = copy;
  }
  if (is_plain(state_, send) && is_plain(state_, receive) && !state_.options.checks) {
    const MpiBytes sent(send.bytes);
    const MpiBytes room(receive.bytes);
    MPI_Status status;
    const int outcome =
        MPI_Sendrecv(send.address, sent.count(), sent.type(), out.peer, out.tag, receive.address,
                     room.count(), room.type(), in.peer, in.tag, in.comm, &status);
    return Room(receive).judge(status, outcome != MPI_SUCCESS);
  }
  const Request sending = start_transfer(state_, Way::out, out, send, /*keep=*/false);
  return cartwright::receive(state_, in, receive);
}

Status Communicator::recv_rows(std::size_t row_bytes, int source, int tag,
                               const std::function<BufferRef(std::size_t)>& make_room) const {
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
  return receive(state_, envelope, make_room(row_bytes == 0 ? 0 : length / row_bytes));
}

}  // namespace cartwright
