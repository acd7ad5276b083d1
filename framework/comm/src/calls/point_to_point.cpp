#include <cartwright/comm/communicator.hpp>

#include <cartwright/error.hpp>

#include "calls/shortcut.hpp"
#include "calls/transfer.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

using namespace detail;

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
  return bytes_in(status);
}

/// Lets the sender of a message that is refused go on.
void discard(const Envelope& envelope, std::size_t length) {
  const MpiBytes bytes(length);
  MPI_Recv(allocate_on_host(length).get(), bytes.count(), bytes.type(), envelope.peer, envelope.tag,
           envelope.comm, MPI_STATUS_IGNORE);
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
  TruncationWatch watch;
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
  const RankGroup& group = *state.group;
  return goes_to_mpi_as_it_is(state, data) && peer >= 0 && peer < group.size &&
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
  TruncationWatch watch;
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
  const auto use = may_overlap(send, receive) ? Parcel::Use::copy : Parcel::Use::during_call;
  if (Operation::any_has_duties() || state_.options.checks == Checks::all ||
      goes_as_copy(state_, out, send) || (send.bytes > receive.bytes && is_self(state_, in))) {
    const Request sending = start_transfer(state_, Way::out, out, send, use);
    return cartwright::receive(state_, in, receive);
  }
  const Parcel sent = parcel_for(state_, out, send, use);
  const Parcel received = parcel_for(state_, in, receive);
  sent.before_sending();
  received.before_receiving();
  TruncationWatch watch;
  MPI_Status status;
  MPI_Sendrecv(sent.address(), sent.count(), sent.type(), out.peer, out.tag, received.address(),
               received.count(), received.type(), in.peer, in.tag, in.comm, &status);
  return Room(receive).accept(received, status, watch.truncated);
}

Status Communicator::recv_rows(const FittedBuffer& data, int source, int tag) const {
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
