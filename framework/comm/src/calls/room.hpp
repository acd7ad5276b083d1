#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/error.hpp>

#include "data/parcel.hpp"
#include "system/handle.hpp"

#include <fmt/format.h>

namespace cartwright::detail {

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
    const std::size_t arrived = bytes_in(status);
    if (!cut_off && arrived == bytes) return {status.MPI_SOURCE, status.MPI_TAG, count};
    if (cut_off) end_job_if_overrun("recv", status.MPI_SOURCE, arrived, bytes);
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
  const DataKind* kind;
};

}  // namespace cartwright::detail
