#include "running/mpi_collective.hpp"

#include <cartwright/error.hpp>

#include "data/mpi_types.hpp"
#include "running/comparison.hpp"
#include "running/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

namespace cartwright::detail {
namespace {

/// Makes the blocking form of an MPI call or, if it has a list for requests, the other.
struct Caller {
  Collective collective;
  MPI_Comm comm;
  std::vector<MPI_Request>* requests = nullptr;

  template <class Blocking, class NonBlocking, class... Arguments>
  void operator()(Blocking blocking, NonBlocking non_blocking, Arguments... arguments) const {
    TruncationWatch watch;
    requests == nullptr ? blocking(arguments..., comm)
                        : non_blocking(arguments..., comm, &requests->emplace_back());
    if (watch.truncated) end_job_for_truncation(signature_of(collective).name);
  }
};

MPI_Comm comm_for(const CommState& comm) {
  return comm.links ? comm.links->messages.get() : comm.group->library.get();
}

bool blocks_in_mpi(const CommState& comm, Form form) {
  return form == Form::blocking && !carrier_of(comm)->may_serve;
}

/// MPI skips a call without data, so a rank that wrongly gives an empty buffer would take this
/// call's message for the next one's. With one byte instead, the message is too long for it.
void move_single_bytes(const Caller& call, RankGroup& group, Role role);

void move_equal_blocks(const Caller& call, RankGroup& group, const Role& role, std::byte* send,
                       std::byte* receive) {
  if (role.root != no_rank && role.sent_block == 0 && role.received_block == 0) {
    return move_single_bytes(call, group, role);
  }
  const MpiBytes out(role.sent_block);
  const MpiBytes in(role.received_block);
  const auto both_ways = [&](auto blocking, auto non_blocking, auto... root) {
    call(blocking, non_blocking, send, out.count(), out.type(), receive, in.count(), in.type(),
         root...);
  };
  const MpiBytes& either = role.sends ? out : in;
  switch (call.collective) {
    case Collective::bcast:
      return call(MPI_Bcast, MPI_Ibcast, role.sends ? send : receive, either.count(), either.type(),
                  role.root);
    case Collective::gather:
      return both_ways(MPI_Gather, MPI_Igather, role.root);
    case Collective::scatter:
      return both_ways(MPI_Scatter, MPI_Iscatter, role.root);
    case Collective::allgather:
      return both_ways(MPI_Allgather, MPI_Iallgather);
    case Collective::alltoall:
      return both_ways(MPI_Alltoall, MPI_Ialltoall);
    default:
      return call(MPI_Barrier, MPI_Ibarrier);
  }
}

void move_single_bytes(const Caller& call, RankGroup& group, Role role) {
  group.spare_bytes.resize(2 * static_cast<std::size_t>(group.size));
  role.sent_block = role.received_block = 1;
  move_equal_blocks(call, group, role, group.spare_bytes.data(), &group.spare_bytes[group.size]);
}

/// MPI's operators take no derived types, so long data goes in several calls.
void reduce(const Caller& call, const Role& role, const MpiReduction& how,
            std::size_t element_bytes, const std::byte* send, std::byte* receive) {
  const std::size_t bytes = role.receives ? role.received_block : role.sent_block;
  const std::size_t most = most_counted_bytes / element_bytes * element_bytes;
  for (std::size_t at = 0; at < bytes; at += most) {
    const void* from = send == receive ? MPI_IN_PLACE : send + at;
    const auto part = [&](auto blocking, auto non_blocking, auto... root) {
      call(blocking, non_blocking, from, role.receives ? receive + at : nullptr,
           static_cast<int>(std::min(most, bytes - at) / element_bytes), how.type(), how.op(),
           root...);
    };
    if (call.collective == Collective::allreduce) {
      part(MPI_Allreduce, MPI_Iallreduce);
    } else if (call.collective == Collective::reduce) {
      part(MPI_Reduce, MPI_Ireduce, role.root);
    } else if (call.collective == Collective::scan) {
      part(MPI_Scan, MPI_Iscan);
    } else if (call.collective == Collective::exscan) {
      part(MPI_Exscan, MPI_Iexscan);
    } else {
      part(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block);
    }
  }
}

/// Whether the two buffers overlap in a way that MPI_IN_PLACE does not cover.
bool must_copy_first(const CommState& comm, const Call& call, const Role& role) {
  if (!role.sends || !role.receives || !may_overlap(call.send, call.receive)) return false;
  return comm.links || call.send.address != call.receive.address || !call.send.in_wire_order ||
         !call.receive.in_wire_order ||
         (call.collective != Collective::allreduce && call.collective != Collective::scan);
}

/// Prepares the buffers and completes the requests; a derived class makes the call.
class MpiCollective : public Operation {
 public:
  MpiCollective(const CommState& comm, const Call& call, const Role& role, Form form)
      : comm_(comm),
        role_(role),
        operands_(call, role, comm.options, /*keep=*/form != Form::blocking),
        caller_{call.collective, comm_for(comm), blocks_in_mpi(comm, form) ? nullptr : &requests_} {
  }

  [[nodiscard]] ScheduleSummary summary() const override { return {.algorithm = "mpi"}; }

 protected:
  virtual void call_mpi(const Caller& call) = 0;
  virtual void amend_result() {}

  void use(const Slice& slice, bool written) {
    constexpr auto way = Operands::Way::given_to_mpi;
    written ? operands_.note_write(slice, way) : operands_.note_read(slice, way);
    operands_.insist_on_row(slice.buffer);
  }
  [[nodiscard]] std::byte* send_row() const { return operands_.wire(1).row(); }
  [[nodiscard]] std::byte* receive_row() const { return operands_.wire(2).row(); }

  MPI_Request* sole_request() override {
    return requests_.size() == 1 && operands_.all_in_place() ? requests_.data() : nullptr;
  }

  CommState comm_;  // keeps the MPI communicator
  Role role_;
  Operands operands_;

 private:
  void begin() final {
    if (caller_.requests == nullptr) finish_duties();
    requests_.clear();
    operands_.before_run();
    call_mpi(caller_);
  }

  bool advance(bool may_block) final {
    for (MPI_Request& request : requests_) {
      MPI_Status status;
      bool truncated = false;
      const WorldErrorsAreOurs errors;
      if (!is_complete(request, may_block, status, truncated)) return false;
      if (truncated) end_job_unless_harmless();
    }
    amend_result();
    operands_.after_run();
    return true;
  }

  void end_job_unless_harmless() const {
    const Comparison* known = failed_comparison();
    if (known == nullptr) end_job_for_truncation(signature_of(caller_.collective).name);
    if (may_have_overrun(known->longest_block())) end_job_for_lost_failure(known->failure());
  }

  std::vector<MPI_Request> requests_;
  Caller caller_;
};

class EqualBlocks final : public MpiCollective {
 public:
  EqualBlocks(const CommState& comm, const Call& call, const Role& role, Form form)
      : MpiCollective(comm, call, role, form) {
    const ReductionKind* kind = call.reduction.kind;
    if (kind != nullptr) how_.emplace(operands_.reduction());
    // MPI leaves the first rank's result of an exclusive scan undefined.
    if (call.collective == Collective::exscan && comm.group->rank == 0) {
      discarded_ = allocate_on_host(call.receive.bytes);
    }
    if (must_copy_first(comm, call, role)) operands_.copy_before_sending();
    use({1, 0, operands_.wire(1).size()}, /*written=*/false);
    if (!discarded_ || has_identity()) use({2, 0, operands_.wire(2).size()}, /*written=*/true);
    operands_.settle(0);
  }

 private:
  [[nodiscard]] bool has_identity() const {
    return operands_.reduction().kind->fill_with_identity != nullptr;
  }

  void call_mpi(const Caller& call) override {
    if (!how_) return move_equal_blocks(call, *comm_.group, role_, send_row(), receive_row());
    reduce(call, role_, *how_, operands_.reduction().kind->element_bytes, send_row(),
           discarded_ ? discarded_.get() : receive_row());
    if (discarded_ && has_identity() && operands_.all_in_place()) amend_result();
  }

  void amend_result() override {
    if (!discarded_ || !has_identity()) return;
    operands_.reduction().kind->fill_with_identity(receive_row(), role_.received_block);
  }

  std::optional<MpiReduction> how_;
  std::shared_ptr<std::byte> discarded_;
};

class Allgatherv final : public MpiCollective {
 public:
  Allgatherv(const CommState& comm, const Call& call, const Role& role, Form form,
             const Pattern& pattern)
      : MpiCollective(comm, call, role, form) {
    if (must_copy_first(comm, call, role)) operands_.copy_before_sending();
    use({1, 0, call.send.bytes}, /*written=*/false);
    for (const auto& [peer, slice] : pattern.received) {
      if (!std::in_range<int>(slice.offset)) {
        throw InputError(
            fmt::format("allgatherv: MPI cannot place a block {} bytes into a buffer; call "
                        "with_algorithm(\"direct\").allgatherv",
                        slice.offset));
      }
      use(slice, /*written=*/true);
      counts_.push_back(static_cast<int>(slice.bytes));
      places_.push_back(static_cast<int>(slice.offset));
    }
    operands_.settle(0);
  }

 private:
  void call_mpi(const Caller& call) override {
    call(MPI_Allgatherv, MPI_Iallgatherv, send_row(), static_cast<int>(role_.sent_block), MPI_BYTE,
         receive_row(), counts_.data(), places_.data(), MPI_BYTE);
  }

  std::vector<int> counts_;
  std::vector<int> places_;
};

/// Every neighborhood collective of MPI is a case of its alltoallw.
class NeighborBlocks final : public MpiCollective {
 public:
  NeighborBlocks(const CommState& comm, const Call& call, const Role& role, Form form,
                 Pattern pattern)
      : MpiCollective(comm, call, role, form) {
    operands_.guard_against_overlap(call, pattern);
    const auto is_absent = [](const Pattern::Block& block) { return block.peer == no_rank; };
    std::erase_if(pattern.sent, is_absent);
    std::erase_if(pattern.received, is_absent);
    for (const auto& [peer, slice] : pattern.sent) use(slice, /*written=*/false);
    for (const auto& [peer, slice] : pattern.received) use(slice, /*written=*/true);
    operands_.settle(0);
    out_ = side_for(pattern.sent);
    in_ = side_for(pattern.received);
  }

 private:
  struct Side {
    std::vector<int> counts;
    std::vector<MPI_Aint> addresses;
    std::vector<MPI_Datatype> types;
  };

  Side side_for(const std::vector<Pattern::Block>& blocks) {
    Side side;
    const auto add = [&](const Slice& slice) {
      const MpiBytes& bytes = types_.emplace_back(slice.bytes);
      side.counts.push_back(bytes.count());
      side.types.push_back(bytes.type());
      MPI_Get_address(slice.bytes == 0 ? static_cast<void*>(this) : operands_.address(slice),
                      &side.addresses.emplace_back());
    };
    for (const auto& [peer, slice] : blocks) add(slice);
    add({});  // MPI takes a null pointer for a missing argument, even with no edges
    return side;
  }

  void call_mpi(const Caller& call) override {
    call(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, MPI_BOTTOM, out_.counts.data(),
         out_.addresses.data(), out_.types.data(), MPI_BOTTOM, in_.counts.data(),
         in_.addresses.data(), in_.types.data());
  }

  std::deque<MpiBytes> types_;
  Side out_;
  Side in_;
};

bool has_fully_connected_call(const Call& call) {
  if (call.collective == Collective::allgatherv) {
    const std::vector<std::int64_t>& counts = call.receive_counts->counts();
    return std::cmp_less_equal(std::reduce(counts.begin(), counts.end()),
                               most_counted_bytes / call.receive.element_bytes);
  }
  if (call.collective == Collective::reduce_scatter) return call.send.bytes <= most_counted_bytes;
  return signature_of(call.collective).is_regular();
}

}  // namespace

bool mpi_has_call_for(const CommState& comm, const Call& call) {
  if (!comm.links) return has_fully_connected_call(call);
  const bool is_graph = comm.links->topology == Topology::graph;
  // Open MPI 4.1 and MPICH 4.3 swap the blocks of two edges between the same ranks.
  if (is_graph && comm.links->graph.has_duplicate_edges) return false;
  switch (call.collective) {
    case Collective::allgather:
    case Collective::alltoall:
      return true;
    case Collective::allgatherv:
    case Collective::alltoallv:
    case Collective::alltoallw:
      return is_graph;
    case Collective::barrier:
    case Collective::allreduce:
      return !is_graph && call.send.bytes == call.receive.bytes;
    default:
      return false;
  }
}

bool call_mpi_in_place(const CommState& comm, const Call& call, const Role& role) {
  if (!call.send.in_wire_order || !call.receive.in_wire_order || comm.options.all_on_device ||
      call.collective == Collective::allgatherv || call.collective == Collective::exscan ||
      topology_of(comm) == Topology::graph || must_copy_first(comm, call, role) ||
      !blocks_in_mpi(comm, Form::blocking)) {
    return false;
  }
  Operation::finish_duties();
  const Caller caller{call.collective, comm_for(comm)};
  std::byte* receive = role.receives ? call.receive.address : nullptr;
  if (call.reduction.kind == nullptr) {
    move_equal_blocks(caller, *comm.group, role, call.send.address, receive);
  } else {
    reduce(caller, role, MpiReduction(call.reduction), call.reduction.kind->element_bytes,
           call.send.address, receive);
  }
  return true;
}

std::unique_ptr<Operation> make_mpi_collective(const CommState& comm, const Call& call,
                                               const Role& role, Form form,
                                               const std::optional<Pattern>& pattern) {
  if (topology_of(comm) == Topology::graph) {
    return std::make_unique<NeighborBlocks>(comm, call, role, form, pattern.value());
  }
  if (call.collective == Collective::allgatherv) {
    return std::make_unique<Allgatherv>(comm, call, role, form, pattern.value());
  }
  return std::make_unique<EqualBlocks>(comm, call, role, form);
}

}  // namespace cartwright::detail
