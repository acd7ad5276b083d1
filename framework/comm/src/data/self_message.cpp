#include "data/self_message.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

namespace cartwright::detail {

// Only a synchronous send tells its length, and only data with a gap is never copied as a whole.
void send_copy_to_self(std::span<const std::byte> message, int self, int tag, MPI_Comm comm) {
  struct Copy {
    std::vector<std::byte> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  static std::deque<Copy> under_way;
  for (int done = 1; done != 0 && !under_way.empty();) {
    MPI_Test(&under_way.front().request, &done, MPI_STATUS_IGNORE);
    if (done != 0) under_way.pop_front();
  }

  const auto length = static_cast<int>(message.size());
  const std::array lengths{length / 2, length - length / 2};
  const std::array places{0, lengths[0] + 1};
  Copy& copy = under_way.emplace_back(Copy{std::vector<std::byte>(length + 1)});
  std::ranges::copy(message.first(lengths[0]), copy.bytes.begin());
  std::ranges::copy(message.last(lengths[1]), copy.bytes.begin() + places[1]);
  MPI_Datatype halves = MPI_DATATYPE_NULL;
  MPI_Type_indexed(2, lengths.data(), places.data(), MPI_BYTE, &halves);
  MPI_Type_commit(&halves);
  MPI_Issend(copy.bytes.data(), 1, halves, self, tag, comm, &copy.request);
  MPI_Type_free(&halves);
}

}  // namespace cartwright::detail
