#include <cartwright/comm/communicator.hpp>

#include <cartwright/error.hpp>

#include "comm/schedule.hpp"
#include "comm/state.hpp"
#include "comm/wire.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

namespace cartwright {
namespace {

MPI_Datatype mpi_type(detail::ScalarType type) {
  using Kind = detail::ScalarType::Kind;
  if (type.kind == Kind::floating) {
    return type.bytes == 4 ? MPI_FLOAT : type.bytes == 8 ? MPI_DOUBLE : MPI_LONG_DOUBLE;
  }
  const std::array signed_types{MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T};
  const std::array unsigned_types{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T};
  const int width = std::countr_zero(static_cast<unsigned>(type.bytes));
  return (type.kind == Kind::signed_integer ? signed_types : unsigned_types).at(width);
}

template <class Unsigned>
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void add_wrapping(void* terms, void* sums, int* count, MPI_Datatype* /*type*/) {
  const std::span to(static_cast<Unsigned*>(sums), *count);
  const std::span from(static_cast<const Unsigned*>(terms), *count);
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = static_cast<Unsigned>(to[i] + from[i]);
}

/// MPI's operator for a reduction. Sums of 8 and 16 bits get our own: Open MPI 4.1 saturates them
/// in its vector loops and wraps them in the remainder.
class MpiOp {
 public:
  MpiOp(detail::OpCode code, detail::ScalarType type)
      : is_ours_(code == detail::OpCode::sum && type.bytes <= 2) {
    const std::array ops{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND, MPI_LOR, MPI_BAND, MPI_BOR};
    op_ = ops.at(static_cast<std::size_t>(code));
    if (is_ours_) {
      MPI_Op_create(type.bytes == 1 ? add_wrapping<std::uint8_t> : add_wrapping<std::uint16_t>,
                    /*commute=*/1, &op_);
    }
  }
  MpiOp(const MpiOp&) = delete;
  MpiOp& operator=(const MpiOp&) = delete;
  ~MpiOp() {
    if (is_ours_) MPI_Op_free(&op_);
  }

  [[nodiscard]] MPI_Op get() const { return op_; }

 private:
  bool is_ours_;
  MPI_Op op_ = MPI_OP_NULL;
};

std::unique_ptr<detail::Schedule> direct_alltoall(const std::shared_ptr<detail::RankGroup>& group,
                                                  const Neighborhood& neighbors,
                                                  const std::vector<ConstBuffer>& send,
                                                  const std::vector<Buffer>& receive) {
  auto schedule = std::make_unique<detail::Schedule>(group);
  std::vector<const ConstBuffer*> to_self;
  for (std::size_t edge = 0; edge < send.size(); ++edge) {
    const int destination = neighbors.destinations[edge];
    if (destination == group->rank) {
      to_self.push_back(&send[edge]);
    } else if (destination != no_rank) {
      schedule->add_send(send[edge], destination);
    }
  }
  std::size_t copies = 0;
  for (std::size_t edge = 0; edge < receive.size(); ++edge) {
    const int source = neighbors.sources[edge];
    if (source == group->rank) {
      schedule->add_copy(receive[edge], *to_self.at(copies++));
    } else if (source != no_rank) {
      schedule->add_receive(receive[edge], source);
    }
  }
  return schedule;
}

/// The size of the block that each source will send.
std::vector<std::uint64_t> incoming_bytes(const std::shared_ptr<detail::RankGroup>& group,
                                          const Neighborhood& neighbors,
                                          const std::vector<ConstBuffer>& send) {
  std::vector<std::uint64_t> outgoing(send.size());
  std::ranges::transform(send, outgoing.begin(), &ConstBuffer::bytes);
  std::vector<std::uint64_t> incoming(neighbors.sources.size());
  std::vector<ConstBuffer> from;
  std::vector<Buffer> to;
  from.reserve(outgoing.size());
  to.reserve(incoming.size());
  for (std::uint64_t& bytes : outgoing) from.emplace_back(std::span(&bytes, 1));
  for (std::uint64_t& bytes : incoming) to.emplace_back(std::span(&bytes, 1));
  Request request(direct_alltoall(group, neighbors, from, to));
  request.start();
  request.wait();
  return incoming;
}

}  // namespace

void Communicator::require_fully_connected(const char* call) const {
  if (topology() != Topology::fully_connected) {
    throw InputError(
        fmt::format("{0} needs a fully connected communicator and this is a graph; "
                    "call base().{0}",
                    call));
  }
}

Request Communicator::alltoallw_init(const std::vector<ConstBuffer>& send,
                                     const std::vector<Buffer>& receive) const {
  const Neighborhood neighbors = neighborhood();
  fail_together([&] {
    if (send.size() != neighbors.destinations.size() ||
        receive.size() != neighbors.sources.size()) {
      throw InputError(
          fmt::format("alltoallw on rank {} got {} send and {} receive buffers; it "
                      "needs {} and {}, one for each neighbor",
                      rank(), send.size(), receive.size(), neighbors.destinations.size(),
                      neighbors.sources.size()));
    }
  });
  const std::vector<std::uint64_t> incoming = incoming_bytes(group_, neighbors, send);
  std::unique_ptr<detail::Schedule> schedule;
  fail_together([&] {
    schedule = direct_alltoall(group_, neighbors, send, receive);
    for (std::size_t edge = 0; edge < receive.size(); ++edge) {
      if (neighbors.sources[edge] == no_rank || receive[edge].bytes() == incoming[edge]) continue;
      throw InputError(fmt::format(
          "alltoallw: receive buffer {} of rank {} has {} bytes, but rank "
          "{} sends {}",
          edge, rank(), receive[edge].bytes(), neighbors.sources[edge], incoming[edge]));
    }
  });
  return Request(std::move(schedule));
}

void Communicator::bcast(const Buffer& data, int root) const {
  require_fully_connected("bcast");
  if (root < 0 || root >= size()) {
    throw InputError(fmt::format("bcast from root {}: the ranks are 0 to {}", root, size() - 1));
  }
  const detail::Wire wire(data);
  if (rank() == root) wire.pack();
  detail::in_int_counts(wire.bytes(), [&](std::byte* part, int count) {
    MPI_Bcast(part, count, MPI_BYTE, root, group_->library.get());
  });
  if (rank() != root) wire.unpack();
}

void Communicator::bcast(std::string& text, int root) const {
  std::size_t length = text.size();
  bcast(length, root);
  text.resize(length);
  bcast(std::span(text), root);
}

void Communicator::allreduce_as(const ConstBuffer& send, const Buffer& receive,
                                detail::ScalarType type, detail::OpCode code) const {
  require_fully_connected("allreduce");
  if (send.bytes() != receive.bytes()) {
    throw InputError(fmt::format("allreduce of {} elements into {}: the two must be equally long",
                                 send.bytes() / type.bytes, receive.bytes() / type.bytes));
  }
  const detail::Wire in(send);
  const detail::Wire out(receive);
  const MpiOp op(code, type);
  in.pack();
  detail::in_int_counts(out.bytes(), [&](std::byte* part, int bytes) {
    const std::byte* source = in.bytes().data() + (part - out.bytes().data());
    MPI_Allreduce(source == part ? MPI_IN_PLACE : source, part, bytes / type.bytes, mpi_type(type),
                  op.get(), group_->library.get());
  });
  out.unpack();
}

ExactSum Communicator::allreduce(ExactSum sum, detail::BuiltinOp<detail::OpCode::sum> op) const {
  sum.carry();
  allreduce(std::span(sum.words_), std::span(sum.words_), op);
  sum.carry();
  return sum;
}

void Communicator::fail_together(const std::function<void()>& work) const {
  int first_failed = rank();
  bool is_input_error = false;
  std::string message;
  std::string setting;
  try {
    work();
    first_failed = size();
  } catch (const InputError& error) {
    is_input_error = true;
    message = error.what();
    setting = error.setting();
  } catch (const std::exception& error) {
    message = error.what();
  } catch (...) {
    message = fmt::format("rank {} threw an exception of unknown type", rank());
  }
  const Communicator everyone = base();
  first_failed = everyone.allreduce(first_failed, op::min);
  if (first_failed == size()) return;
  everyone.bcast(is_input_error, first_failed);
  everyone.bcast(message, first_failed);
  everyone.bcast(setting, first_failed);
  if (is_input_error) throw InputError(message, setting);
  throw Error(message);
}

}  // namespace cartwright
