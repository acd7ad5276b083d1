#include <cartwright/comm/collectives.hpp>

#include "calls/shortcut.hpp"
#include "state/meaning.hpp"

namespace cartwright::detail {
namespace {

template <class Function, class... Arguments>
void call_mpi(Collective collective, const CommState& comm, Function function,
              Arguments... arguments) {
  TruncationWatch watch;
  function(arguments..., comm.group->library.get());
  if (watch.truncated) end_job_for_truncation(signature_of(collective).name);
}

template <class Function, class... OnlyRoot>
void move_blocks(Collective collective, const CommState& comm, Function function,
                 const DataRef& send, const DataRef& receive, std::size_t bytes, OnlyRoot... root) {
  call_mpi(collective, comm, function, send.address, static_cast<int>(bytes), MPI_BYTE,
           receive.address, static_cast<int>(bytes), MPI_BYTE, root...);
}

}  // namespace

bool Collectives::reduce_at_once(Collective collective, const std::byte* send, std::byte* receive,
                                 std::size_t count, const ReductionKind& kind, Root root) const {
  const std::size_t bytes = count * kind.element_bytes;
  const bool has_root = collective == Collective::reduce;
  const bool is_in_place = send == receive && !has_root;
  if (!is_plain_collective(state_, bytes, root) || !mpi_can_do(kind) ||
      !(is_in_place || lie_apart(send, bytes, receive, bytes)) ||
      !passes_unchecked(state_, {collective, bytes, has_root ? root.rank() : no_rank,
                                 OperatorSummary::of(kind)})) {
    return false;
  }
  const auto make = [&](auto function, auto... only_root) {
    call_mpi(collective, state_, function, is_in_place ? MPI_IN_PLACE : send, receive,
             static_cast<int>(count), mpi_type(kind.scalar), mpi_op(*kind.code), only_root...);
  };
  if (has_root) {
    make(MPI_Reduce, root.rank());
  } else {
    make(collective == Collective::scan ? MPI_Scan : MPI_Allreduce);
  }
  return true;
}

// Apart, so that the quick ways need no room for a Call.
[[gnu::noinline]] void Collectives::run(Collective collective, const DataRef& send,
                                        const DataRef& receive, Root root) const {
  run({collective, send, receive, root});
}

void Collectives::barrier() const {
  if (takes_shortcuts(state_) && passes_unchecked(state_, {Collective::barrier}))
    return call_mpi(Collective::barrier, state_, MPI_Barrier);
  run(Collective::barrier, {}, {}, 0);
}

void Collectives::bcast(const BufferRef& data, Root root) const {
  if (is_plain_collective(state_, data, root) &&
      passes_unchecked(state_, {Collective::bcast, data.bytes, root.rank()})) {
    return call_mpi(Collective::bcast, state_, MPI_Bcast, data.address,
                    static_cast<int>(data.bytes), MPI_BYTE, root.rank());
  }
  run(Collective::bcast, data, data, root);
}

void Collectives::gather(const ConstBufferRef& send, const BufferRef& receive, Root root) const {
  if (is_plain_collective(state_, send, root) &&
      (state_.group->rank != root.rank() || holds(receive, state_.group->size, send)) &&
      passes_unchecked(state_, {Collective::gather, send.bytes, root.rank()})) {
    return move_blocks(Collective::gather, state_, MPI_Gather, send, receive, send.bytes,
                       root.rank());
  }
  run(Collective::gather, send, receive, root);
}

void Collectives::scatter(const ConstBufferRef& send, const BufferRef& receive, Root root) const {
  if (is_plain_collective(state_, receive, root) &&
      (state_.group->rank != root.rank() || holds(send, state_.group->size, receive)) &&
      passes_unchecked(state_, {Collective::scatter, receive.bytes, root.rank()})) {
    return move_blocks(Collective::scatter, state_, MPI_Scatter, send, receive, receive.bytes,
                       root.rank());
  }
  run(Collective::scatter, send, receive, root);
}

void Collectives::allgather(const ConstBufferRef& send, const BufferRef& receive) const {
  if (is_plain_collective(state_, send) && holds(receive, state_.group->size, send) &&
      passes_unchecked(state_, {Collective::allgather, send.bytes})) {
    return move_blocks(Collective::allgather, state_, MPI_Allgather, send, receive, send.bytes);
  }
  run(Collective::allgather, send, receive, 0);
}

void Collectives::alltoall(const ConstBufferRef& send, const BufferRef& receive) const {
  const auto ranks = static_cast<unsigned>(state_.group->size);
  const unsigned block = static_cast<unsigned>(send.bytes) / ranks;
  if (is_plain_collective(state_, send) && holds(receive, 1, send) &&
      static_cast<unsigned>(send.count) % ranks == 0 &&
      passes_unchecked(state_, {Collective::alltoall, block})) {
    return move_blocks(Collective::alltoall, state_, MPI_Alltoall, send, receive, block);
  }
  run(Collective::alltoall, send, receive, 0);
}

ExactSum Collectives::allreduce(ExactSum sum, BuiltinOp<OpCode::sum> op) const {
  sum.carry();
  allreduce(std::span(sum.words_), std::span(sum.words_), op);
  sum.carry();
  return sum;
}

std::size_t Collectives::source_count() const {
  return state_.links ? state_.links->peers.sources.size() : state_.group->size;
}

}  // namespace cartwright::detail
