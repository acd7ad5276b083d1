#include "courier.hpp"

#include <ranges>
#include <set>

namespace cartwright::detail {
namespace {

// A receive for short messages is always posted. An empty one there announces a long one.
constexpr int short_tag = 0;
constexpr int long_tag = 1;

// A peer that does not take a message for so long is busy, and this rank should not wait for it.
constexpr std::chrono::milliseconds attention_span{200};

}  // namespace

Courier::Courier(MPI_Comm comm) : comm_(comm) {
  MPI_Recv_init(slot_.data(), longest_short_message, MPI_BYTE, MPI_ANY_SOURCE, short_tag, comm_,
                &slot_request_);
}

void Courier::send(int peer, Bytes message) {
  ++sent_;
  if (message.size() > longest_short_message) {
    post(peer, std::exchange(message, {}), long_tag, leaving_long_);
    leaving_long_.back().start = Clock::now();
  }
  post(peer, std::move(message), short_tag, leaving_);
  forget_sent();
}

void Courier::post(int peer, Bytes message, int tag, std::deque<Transit>& list) {
  Transit& transit = list.emplace_back(Transit{std::move(message), peer});
  const MpiBytes bytes(transit.message.size());
  MPI_Isend(transit.message.span().data(), bytes.count(), bytes.type(), peer, tag, comm_,
            &transit.request);
}

void Courier::forget_sent() {
  for (std::deque<Transit>* list : {&leaving_, &leaving_long_}) {
    while (!list->empty() && is_done(list->front().request)) list->pop_front();
  }
}

bool Courier::needs_attention() {
  for (auto& newest : std::views::reverse(leaving_long_)) {
    if (!is_done(newest.request)) return Clock::now() < newest.start + attention_span;
  }
  return false;
}

std::optional<Bytes> Courier::receive() {
  forget_sent();
  if (std::optional<Transit> next = next_from_mpi()) {
    if (arriving_.empty() && next->request == MPI_REQUEST_NULL) {
      ++received_;
      return std::move(next->message);
    }
    arriving_.push_back(std::move(*next));
  }
  return arriving_.empty() ? std::nullopt : first_complete();
}

std::optional<Courier::Transit> Courier::next_from_mpi() {
  // Only now, so that an answer to the last message did not have to wait for it.
  if (!std::exchange(is_listening_, true)) MPI_Start(&slot_request_);
  int done = 0;
  MPI_Status status;
  MPI_Test(&slot_request_, &done, &status);
  if (done == 0) return std::nullopt;
  is_listening_ = false;
  Transit transit{Bytes(std::span(slot_).first(bytes_in(status))), status.MPI_SOURCE};
  if (transit.message.size() > 0) return transit;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Mprobe(transit.peer, long_tag, comm_, &handle, &status);  // it was sent first
  const MpiBytes bytes(bytes_in(status));
  MPI_Imrecv(transit.message.extend(bytes_in(status)), bytes.count(), bytes.type(), &handle,
             &transit.request);
  return transit;
}

std::optional<Bytes> Courier::first_complete() {
  std::set<int> held_up;
  for (auto transit = arriving_.begin(); transit != arriving_.end(); ++transit) {
    if (held_up.contains(transit->peer)) continue;
    if (is_done(transit->request)) {
      Bytes message = std::move(transit->message);
      arriving_.erase(transit);
      ++received_;
      return message;
    }
    held_up.insert(transit->peer);
  }
  return std::nullopt;
}

void Courier::close() {
  for (std::deque<Transit>* list : {&leaving_, &leaving_long_}) {
    for (Transit& transit : *list) MPI_Wait(&transit.request, MPI_STATUS_IGNORE);
    list->clear();
  }
  if (is_listening_) {
    MPI_Cancel(&slot_request_);
    MPI_Wait(&slot_request_, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&slot_request_);
}

}  // namespace cartwright::detail
