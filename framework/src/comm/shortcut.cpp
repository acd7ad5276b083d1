#include "comm/shortcut.hpp"

#include "comm/meaning.hpp"

namespace cartwright::detail {
namespace {

/// Whether `whole` has room for so many times the data of `block`, elsewhere.
bool holds(const DataRef& whole, std::size_t blocks, const DataRef& block) {
  const auto first = reinterpret_cast<std::uintptr_t>(whole.address);
  const auto second = reinterpret_cast<std::uintptr_t>(block.address);
  return whole.in_wire_order && whole.count == blocks * block.count &&
         whole.element_bytes == block.element_bytes && whole.kind->numbers == block.kind->numbers &&
         (first + whole.bytes <= second || second + block.bytes <= first);
}

bool reduce_at_once(const RankGroup& group, const Call& call) {
  const ReductionKind& kind = *call.reduction.kind;
  const int root = call.root.rank();
  const bool receives = call.collective != Collective::reduce || group.rank == root;
  if (!mpi_can_do(kind) || (receives && !holds(call.receive, 1, call.send))) return false;
  const auto make = [&](auto function, auto... only_to) {
    function(call.send.address, call.receive.address, static_cast<int>(call.send.count),
             mpi_type(kind.scalar), mpi_op(*kind.code), only_to..., group.library.get());
    return true;
  };
  if (call.collective == Collective::reduce) return make(MPI_Reduce, root);
  return call.collective == Collective::scan ? make(MPI_Scan) : make(MPI_Allreduce);
}

bool try_call(const RankGroup& group, const Call& call, const DataRef& block) {
  const int root = call.root.rank();
  const auto make = [&](auto function, std::size_t bytes, auto... only_root) {
    function(call.send.address, static_cast<int>(bytes), MPI_BYTE, call.receive.address,
             static_cast<int>(bytes), MPI_BYTE, only_root..., group.library.get());
    return true;
  };
  switch (call.collective) {
    case Collective::bcast:
      MPI_Bcast(block.address, static_cast<int>(block.bytes), MPI_BYTE, root, group.library.get());
      return true;
    case Collective::reduce:
    case Collective::allreduce:
    case Collective::scan:
      return reduce_at_once(group, call);
    case Collective::gather:
      return (group.rank != root || holds(call.receive, group.size, block)) &&
             make(MPI_Gather, block.bytes, root);
    case Collective::scatter:
      return (group.rank != root || holds(call.send, group.size, block)) &&
             make(MPI_Scatter, block.bytes, root);
    case Collective::allgather:
      return holds(call.receive, group.size, block) && make(MPI_Allgather, block.bytes);
    case Collective::alltoall:
      return static_cast<unsigned>(block.count) % group.size == 0 &&
             holds(call.receive, 1, block) &&
             make(MPI_Alltoall, static_cast<unsigned>(block.bytes) / group.size);
    default:
      return false;
  }
}

}  // namespace

bool call_mpi_at_once(const CommState& comm, const Call& call) {
  const RankGroup& group = *comm.group;
  const DataRef& block = call.collective == Collective::scatter ? call.receive : call.send;
  if (!group.leaves_all_to_mpi || comm.options.algorithm != Algorithm::automatic ||
      !goes_to_mpi_as_it_is(comm, block) || block.bytes == 0 ||
      call.root.group() != Root::Group::unnamed || call.root.rank() < 0 ||
      call.root.rank() >= group.size) {
    return false;
  }
  TruncationWatch watch;
  const bool is_done = try_call(group, call, block);
  if (watch.truncated) end_job_for_truncation(signature_of(call.collective).name);
  return is_done;
}

}  // namespace cartwright::detail
