#pragma once
// Helpers for code that sends plain MPI messages.

#include <mpi.h>

#include <concepts>
#include <cstddef>

namespace cartwright::detail {

bool mpi_is_running();

/// The most bytes that go to MPI as a plain count, which is an int.
inline constexpr std::size_t most_counted_bytes = std::size_t{1} << 30U;

/// A count and a datatype for any number of bytes.
class MpiBytes {
 public:
  explicit MpiBytes(std::size_t bytes) : count_(static_cast<int>(bytes)) {
    if (bytes > most_counted_bytes) make_type(bytes);
  }
  MpiBytes(const MpiBytes&) = delete;
  MpiBytes& operator=(const MpiBytes&) = delete;
  ~MpiBytes() {
    if (type_ != MPI_BYTE) MPI_Type_free(&type_);  // MPI keeps it for calls that are under way
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] MPI_Datatype type() const { return type_; }

 private:
  void make_type(std::size_t bytes);

  int count_;
  MPI_Datatype type_ = MPI_BYTE;
};

/// The length of the message that `status` describes.
template <std::same_as<MPI_Status> Received>
std::size_t bytes_in(const Received& status) {
  // Reading Open MPI's field saves a call and a division on the way of every message.
  if constexpr (requires { status._ucount; }) {
    return status._ucount;
  } else {
    MPI_Count count = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &count);
    return count;
  }
}

inline bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

}  // namespace cartwright::detail
