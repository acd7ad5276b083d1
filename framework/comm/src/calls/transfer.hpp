#pragma once

#include "calls/envelope.hpp"
#include "calls/room.hpp"
#include "data/self_message.hpp"
#include "running/operation.hpp"

namespace cartwright::detail {

inline bool goes_as_copy(const CommState& state, const Envelope& out, const DataRef& data) {
  return data.bytes <= eager_bytes && is_self(state, out);
}

inline Parcel parcel_for(const CommState& state, const Envelope& envelope, const DataRef& data,
                         Parcel::Use use = Parcel::Use::during_call) {
  static constexpr DataRef nothing;
  return {envelope.peer == MPI_PROC_NULL ? nothing : data, state.options,
          state.group->strided_plans, use};
}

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
        return send_copy_to_self({static_cast<std::byte*>(parcel_.address()), room_.bytes}, peer,
                                 tag, comm);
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
    if (!is_complete(request_, may_block, status, cut_off)) return false;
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
    TruncationWatch watch;
    MPI_Cancel(&request_);
    MPI_Wait(&request_, MPI_STATUS_IGNORE);
    return true;
  }

  MPI_Request* sole_request() override {
    return sends_copy_ || parcel_.is_in_place() ? &request_ : nullptr;
  }

  // They keep the MPI communicator.
  std::shared_ptr<RankGroup> group_;
  std::shared_ptr<Links> links_;

  Way way_;
  Envelope envelope_;
  Room room_;
  bool sends_copy_;
  Parcel parcel_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::optional<Status> status_;
};

inline Request start_transfer(const CommState& state, Way way, const Envelope& envelope,
                              const DataRef& data, Parcel::Use use = Parcel::Use::during_call) {
  return Operation::started(std::make_unique<Transfer>(state, way, envelope, data, use));
}

}  // namespace cartwright::detail
