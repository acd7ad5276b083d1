#include <cartwright/comm/request.hpp>

#include "comm/schedule.hpp"
#include "comm/strided_copy.hpp"

#include <algorithm>
#include <stdexcept>

namespace cartwright {
namespace detail {

Schedule::Schedule(std::shared_ptr<RankGroup> group)
    : group_(std::move(group)), tag_(group_->next_tag()) {}

Schedule::~Schedule() {
  if (mpi_is_running()) wait();
}

void Schedule::add_send(const ConstBuffer& buffer, int destination) {
  sends_.push_back({Wire(buffer), destination});
}

void Schedule::add_receive(const Buffer& buffer, int source) {
  receives_.push_back({Wire(buffer), source});
}

void Schedule::add_copy(const Buffer& to, const ConstBuffer& from) {
  if (to.parts().on_device == from.parts().on_device &&
      std::ranges::equal(to.parts().pieces, from.parts().pieces, {}, &Strided::extents,
                         &Strided::extents)) {
    direct_copies_.push_back({to.parts(), from.parts()});
  } else {
    reshaping_copies_.push_back({Wire(to), Wire(from)});
  }
}

void Schedule::start() {
  if (active_) {
    throw std::logic_error(
        "an exchange was started again before it had finished; wait for it first");
  }
  active_ = true;
  MPI_Comm comm = group_->library.get();
  for (const Message& message : receives_) {
    in_int_counts(message.wire.bytes(), [&](std::byte* data, int count) {
      MPI_Irecv(data, count, MPI_BYTE, message.peer, tag_, comm, &requests_.emplace_back());
    });
  }
  for (const Message& message : sends_) {
    message.wire.pack();
    in_int_counts(message.wire.bytes(), [&](std::byte* data, int count) {
      MPI_Isend(data, count, MPI_BYTE, message.peer, tag_, comm, &requests_.emplace_back());
    });
  }
  run_copies();
}

void Schedule::run_copies() const {
  for (const auto& [to, from] : direct_copies_) {
    for (std::size_t i = 0; i < to.pieces.size(); ++i) {
      copy_strided(to.pieces[i], from.pieces[i], to.on_device);
    }
  }
  for (const auto& [to, from] : reshaping_copies_) {
    from.pack();
    std::ranges::copy(from.bytes(), to.bytes().begin());
    to.unpack();
  }
}

bool Schedule::test() {
  if (!active_) return true;
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  if (done != 0) complete();
  return done != 0;
}

void Schedule::wait() {
  if (!active_) return;
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  complete();
}

void Schedule::complete() {
  for (const Message& message : receives_) message.wire.unpack();
  requests_.clear();
  active_ = false;
}

}  // namespace detail

Request::Request(std::unique_ptr<detail::Schedule> schedule) : schedule_(std::move(schedule)) {}
Request::Request(Request&&) noexcept = default;
Request& Request::operator=(Request&&) noexcept = default;
Request::~Request() = default;

void Request::start() { schedule_->start(); }
bool Request::test() { return schedule_->test(); }
void Request::wait() { schedule_->wait(); }

}  // namespace cartwright
