#pragma once

#include <cartwright/comm/buffer.hpp>
#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/comm/op.hpp>
#include <cartwright/comm/request.hpp>
#include <cartwright/comm/root.hpp>
#include <cartwright/detail/call.hpp>
#include <cartwright/detail/comm_state.hpp>

#include <string>
#include <vector>

namespace cartwright::detail {

/// The collectives of a Communicator, each as NAME (blocking), iNAME (non-blocking) and NAME_init
/// (persistent, not yet started).
///
/// A rank's sources and destinations are all ranks, the remote group, or its neighbors, as the
/// topology says. Blocks are in their order; those of `no_rank` keep their place and are left
/// alone. In a call with a root, a buffer that is not used may be empty.
class Collectives {
 public:
  /// Returns when all sources have entered.
  void barrier() const;
  Request ibarrier() const { return start({Collective::barrier}); }
  Request barrier_init() const { return prepare({Collective::barrier}); }

  /// Copies the root's data to its destinations.
  void bcast(const BufferRef& data, Root root = 0) const;
  Request ibcast(const BufferRef& data, Root root = 0) const {
    return start({Collective::bcast, data, data, root});
  }
  Request bcast_init(const BufferRef& data, Root root = 0) const {
    return prepare({Collective::bcast, data, data, root});
  }

  /// Also fits a container's length, or a View's first extent, to the root's.
  template <Resizable Data>
  void bcast_resized(Data& data, Root root = 0) const {
    std::size_t rows = row_count(data);
    bcast(rows, root);
    set_rows(data, rows);
    bcast(BufferRef(data), root);
  }
  void bcast(std::string& text, Root root = 0) const { bcast_resized(text, root); }

  /// The root receives one block from each source.
  void gather(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const;
  Request igather(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return start({Collective::gather, send, receive, root});
  }
  Request gather_init(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return prepare({Collective::gather, send, receive, root});
  }

  void gatherv(const ConstBufferRef& send, const BufferRef& receive, const Counts& counts,
               Root root = 0) const {
    run({Collective::gatherv, send, receive, root, nullptr, &counts});
  }
  Request igatherv(const ConstBufferRef& send, const BufferRef& receive, const Counts& counts,
                   Root root = 0) const {
    return start({Collective::gatherv, send, receive, root, nullptr, &counts});
  }
  Request gatherv_init(const ConstBufferRef& send, const BufferRef& receive, const Counts& counts,
                       Root root = 0) const {
    return prepare({Collective::gatherv, send, receive, root, nullptr, &counts});
  }

  /// The root sends one block to each destination.
  void scatter(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const;
  Request iscatter(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return start({Collective::scatter, send, receive, root});
  }
  Request scatter_init(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return prepare({Collective::scatter, send, receive, root});
  }

  void scatterv(const ConstBufferRef& send, const Counts& counts, const BufferRef& receive,
                Root root = 0) const {
    run({Collective::scatterv, send, receive, root, &counts});
  }
  Request iscatterv(const ConstBufferRef& send, const Counts& counts, const BufferRef& receive,
                    Root root = 0) const {
    return start({Collective::scatterv, send, receive, root, &counts});
  }
  Request scatterv_init(const ConstBufferRef& send, const Counts& counts, const BufferRef& receive,
                        Root root = 0) const {
    return prepare({Collective::scatterv, send, receive, root, &counts});
  }

  /// Every rank sends the same block to all its destinations.
  void allgather(const ConstBufferRef& send, const BufferRef& receive) const;
  Request iallgather(const ConstBufferRef& send, const BufferRef& receive) const {
    return start({Collective::allgather, send, receive});
  }
  Request allgather_init(const ConstBufferRef& send, const BufferRef& receive) const {
    return prepare({Collective::allgather, send, receive});
  }

  void allgatherv(const ConstBufferRef& send, const BufferRef& receive,
                  const Counts& counts) const {
    run({Collective::allgatherv, send, receive, 0, nullptr, &counts});
  }
  Request iallgatherv(const ConstBufferRef& send, const BufferRef& receive,
                      const Counts& counts) const {
    return start({Collective::allgatherv, send, receive, 0, nullptr, &counts});
  }
  Request allgatherv_init(const ConstBufferRef& send, const BufferRef& receive,
                          const Counts& counts) const {
    return prepare({Collective::allgatherv, send, receive, 0, nullptr, &counts});
  }

  /// Every rank sends a block of its own to each destination.
  void alltoall(const ConstBufferRef& send, const BufferRef& receive) const;
  Request ialltoall(const ConstBufferRef& send, const BufferRef& receive) const {
    return start({Collective::alltoall, send, receive});
  }
  Request alltoall_init(const ConstBufferRef& send, const BufferRef& receive) const {
    return prepare({Collective::alltoall, send, receive});
  }

  void alltoallv(const ConstBufferRef& send, const Counts& send_counts, const BufferRef& receive,
                 const Counts& receive_counts) const {
    run({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
  }
  Request ialltoallv(const ConstBufferRef& send, const Counts& send_counts,
                     const BufferRef& receive, const Counts& receive_counts) const {
    return start({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
  }
  Request alltoallv_init(const ConstBufferRef& send, const Counts& send_counts,
                         const BufferRef& receive, const Counts& receive_counts) const {
    return prepare({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
  }

  /// The same with one buffer for each block.
  void alltoallw(const std::vector<ConstBuffer>& send, const std::vector<Buffer>& receive) const {
    run({.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
  }
  Request ialltoallw(const std::vector<ConstBuffer>& send,
                     const std::vector<Buffer>& receive) const {
    return start(
        {.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
  }
  Request alltoallw_init(const std::vector<ConstBuffer>& send,
                         const std::vector<Buffer>& receive) const {
    return prepare(
        {.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
  }

  // Reductions work element by element, and `send` may be `receive`. A rank with nothing to reduce
  // gets the identity of a built-in operator; a function leaves its `receive` as it is.
  // NOLINTBEGIN(performance-unnecessary-value-param): by value, a function becomes a pointer

  /// The root reduces the data of its sources.
  template <class S, class R, OpBetween<S, R> Op>
  void reduce(S&& send, R&& receive, Op op, Root root = 0) const {
    run_reduction<S, R>(Collective::reduce, send, receive, op, root);
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request ireduce(S&& send, R&& receive, Op op, Root root = 0) const {
    return start(reducing<S, R>(Collective::reduce, send, receive, op, root));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request reduce_init(S&& send, R&& receive, Op op, Root root = 0) const {
    return prepare(reducing<S, R>(Collective::reduce, send, receive, op, root));
  }

  /// Every rank reduces the data of its sources.
  template <class S, class R, OpBetween<S, R> Op>
  void allreduce(S&& send, R&& receive, Op op) const {
    run_reduction<S, R>(Collective::allreduce, send, receive, op, 0);
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request iallreduce(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::allreduce, send, receive, op));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request allreduce_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::allreduce, send, receive, op));
  }

  /// Rank r reduces the data of the ranks 0 to r. Fully connected only.
  template <class S, class R, OpBetween<S, R> Op>
  void scan(S&& send, R&& receive, Op op) const {
    run_reduction<S, R>(Collective::scan, send, receive, op, 0);
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request iscan(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::scan, send, receive, op));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request scan_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::scan, send, receive, op));
  }

  /// The same without rank r.
  template <class S, class R, OpBetween<S, R> Op>
  void exscan(S&& send, R&& receive, Op op) const {
    run(reducing<S, R>(Collective::exscan, send, receive, op));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request iexscan(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::exscan, send, receive, op));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request exscan_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::exscan, send, receive, op));
  }

  /// Every rank sends a block of its own to each destination, and reduces those that it gets.
  template <class S, class R, OpBetween<S, R> Op>
  void reduce_scatter(S&& send, R&& receive, Op op) const {
    run(reducing<S, R>(Collective::reduce_scatter, send, receive, op));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request ireduce_scatter(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::reduce_scatter, send, receive, op));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request reduce_scatter_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::reduce_scatter, send, receive, op));
  }

  template <class S, class R, OpBetween<S, R> Op>
  void reduce_scatterv(S&& send, const Counts& counts, R&& receive, Op op) const {
    run(reducing<S, R>(Collective::reduce_scatterv, send, receive, op, 0, &counts));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request ireduce_scatterv(S&& send, const Counts& counts, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::reduce_scatterv, send, receive, op, 0, &counts));
  }
  template <class S, class R, OpBetween<S, R> Op>
  Request reduce_scatterv_init(S&& send, const Counts& counts, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::reduce_scatterv, send, receive, op, 0, &counts));
  }

  // Single values can come back as results. Where a function has nothing to reduce, that is T{}.

  template <SingleValue T, OpOn<T> Op>
  [[nodiscard]] T allreduce(const T& value, Op op) const {
    T result{};
    allreduce(value, result, op);
    return result;
  }
  template <SingleValue T, OpOn<T> Op>
  [[nodiscard]] T scan(const T& value, Op op) const {
    T result{};
    scan(value, result, op);
    return result;
  }
  template <SingleValue T, OpOn<T> Op>
  [[nodiscard]] T exscan(const T& value, Op op) const {
    T result{};
    exscan(value, result, op);
    return result;
  }
  // NOLINTEND(performance-unnecessary-value-param)

  [[nodiscard]] ExactSum allreduce(ExactSum sum, BuiltinOp<OpCode::sum> op) const;

  template <SingleValue T>
  [[nodiscard]] std::vector<T> allgather(const T& value) const {
    const std::size_t count = source_count();
    const auto values = std::make_unique<T[]>(count);  // std::vector<bool> has no data()
    allgather(value, std::span(values.get(), count));
    return std::vector<T>(values.get(), values.get() + count);
  }

 protected:
  Collectives() = default;

  CommState state_;

 private:
  template <class S, class R, class Op>
  void run_reduction(Collective collective, const Bare<S>& send, const Bare<R>& receive,
                     const Op& op, Root root) const {
    const std::size_t count = element_count(send);
    if (is_in_wire_order(send) && is_in_wire_order(receive) && element_count(receive) == count &&
        reduce_at_once(collective, address_of(send), address_of(receive), count,
                       reduction_kind<Element<R>, Op>, root)) {
      return;
    }
    run(reducing<S, R>(collective, send, receive, op, root));
  }

  /// False if the call must take the general way, which is slower.
  bool reduce_at_once(Collective collective, const std::byte* send, std::byte* receive,
                      std::size_t count, const ReductionKind& kind, Root root) const;
  void run(Collective collective, const DataRef& send, const DataRef& receive, Root root) const;
  void run(const Call& call) const;
  Request start(const Call& call) const;
  Request prepare(const Call& call) const;
  [[nodiscard]] std::size_t source_count() const;
};

}  // namespace cartwright::detail
