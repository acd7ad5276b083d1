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
/// alone. In a call with a root, a buffer that is not used may be empty. The root is rank 0 by
/// default. All ranks must make each call, in the same order and form.
class Collectives {
 public:
  /// Returns when all sources have entered.
  void barrier() const;
  /// Starts `barrier`, and returns at once.
  Request ibarrier() const { return start({Collective::barrier}); }
  /// Prepares `barrier` for `Request::start`, which may run it many times.
  Request barrier_init() const { return prepare({Collective::barrier}); }

  /// Copies the root's `data` to its destinations, whose buffers must be as long.
  void bcast(const BufferRef& data, Root root = 0) const;
  /// Starts `bcast`, and returns at once.
  Request ibcast(const BufferRef& data, Root root = 0) const {
    return start({Collective::bcast, data, data, root});
  }
  /// Prepares `bcast` for `Request::start`, which may run it many times.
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
  /// Gives a string the root's text, of any length.
  void bcast(std::string& text, Root root = 0) const { bcast_resized(text, root); }

  /// The root receives each source's `send`. Its `receive` holds these equal blocks in the order of
  /// the sources.
  void gather(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const;
  /// Starts `gather`, and returns at once.
  Request igather(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return start({Collective::gather, send, receive, root});
  }
  /// Prepares `gather` for `Request::start`, which may run it many times.
  Request gather_init(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return prepare({Collective::gather, send, receive, root});
  }

  /// The same for unequal blocks. On the root, `counts` gives each source's number of elements, and
  /// where they go in `receive`; elsewhere it may be empty.
  void gatherv(const ConstBufferRef& send, const BufferRef& receive, const Counts& counts,
               Root root = 0) const {
    run({Collective::gatherv, send, receive, root, nullptr, &counts});
  }
  /// Starts `gatherv`, and returns at once.
  Request igatherv(const ConstBufferRef& send, const BufferRef& receive, const Counts& counts,
                   Root root = 0) const {
    return start({Collective::gatherv, send, receive, root, nullptr, &counts});
  }
  /// Prepares `gatherv` for `Request::start`, which may run it many times.
  Request gatherv_init(const ConstBufferRef& send, const BufferRef& receive, const Counts& counts,
                       Root root = 0) const {
    return prepare({Collective::gatherv, send, receive, root, nullptr, &counts});
  }

  /// The root cuts `send` into one equal block for each destination, which gets it in `receive`.
  void scatter(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const;
  /// Starts `scatter`, and returns at once.
  Request iscatter(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return start({Collective::scatter, send, receive, root});
  }
  /// Prepares `scatter` for `Request::start`, which may run it many times.
  Request scatter_init(const ConstBufferRef& send, const BufferRef& receive, Root root = 0) const {
    return prepare({Collective::scatter, send, receive, root});
  }

  /// The same for unequal blocks. On the root, `counts` gives each destination's number of
  /// elements, and where they lie in `send`; elsewhere it may be empty.
  void scatterv(const ConstBufferRef& send, const Counts& counts, const BufferRef& receive,
                Root root = 0) const {
    run({Collective::scatterv, send, receive, root, &counts});
  }
  /// Starts `scatterv`, and returns at once.
  Request iscatterv(const ConstBufferRef& send, const Counts& counts, const BufferRef& receive,
                    Root root = 0) const {
    return start({Collective::scatterv, send, receive, root, &counts});
  }
  /// Prepares `scatterv` for `Request::start`, which may run it many times.
  Request scatterv_init(const ConstBufferRef& send, const Counts& counts, const BufferRef& receive,
                        Root root = 0) const {
    return prepare({Collective::scatterv, send, receive, root, &counts});
  }

  /// Every rank sends the same block to all its destinations. `receive` holds one equal block for
  /// each source.
  void allgather(const ConstBufferRef& send, const BufferRef& receive) const;
  /// Starts `allgather`, and returns at once.
  Request iallgather(const ConstBufferRef& send, const BufferRef& receive) const {
    return start({Collective::allgather, send, receive});
  }
  /// Prepares `allgather` for `Request::start`, which may run it many times.
  Request allgather_init(const ConstBufferRef& send, const BufferRef& receive) const {
    return prepare({Collective::allgather, send, receive});
  }

  /// The same for unequal blocks. `counts` gives each source's number of elements, and where they
  /// go in `receive`.
  void allgatherv(const ConstBufferRef& send, const BufferRef& receive,
                  const Counts& counts) const {
    run({Collective::allgatherv, send, receive, 0, nullptr, &counts});
  }
  /// Starts `allgatherv`, and returns at once.
  Request iallgatherv(const ConstBufferRef& send, const BufferRef& receive,
                      const Counts& counts) const {
    return start({Collective::allgatherv, send, receive, 0, nullptr, &counts});
  }
  /// Prepares `allgatherv` for `Request::start`, which may run it many times.
  Request allgatherv_init(const ConstBufferRef& send, const BufferRef& receive,
                          const Counts& counts) const {
    return prepare({Collective::allgatherv, send, receive, 0, nullptr, &counts});
  }

  /// Every rank cuts `send` into one equal block for each destination. `receive` holds one for each
  /// source.
  void alltoall(const ConstBufferRef& send, const BufferRef& receive) const;
  /// Starts `alltoall`, and returns at once.
  Request ialltoall(const ConstBufferRef& send, const BufferRef& receive) const {
    return start({Collective::alltoall, send, receive});
  }
  /// Prepares `alltoall` for `Request::start`, which may run it many times.
  Request alltoall_init(const ConstBufferRef& send, const BufferRef& receive) const {
    return prepare({Collective::alltoall, send, receive});
  }

  /// The same for unequal blocks. `send_counts` cuts `send` by destination, and `receive_counts`
  /// cuts `receive` by source, both in elements. The two ends of a block must agree on its length.
  void alltoallv(const ConstBufferRef& send, const Counts& send_counts, const BufferRef& receive,
                 const Counts& receive_counts) const {
    run({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
  }
  /// Starts `alltoallv`, and returns at once.
  Request ialltoallv(const ConstBufferRef& send, const Counts& send_counts,
                     const BufferRef& receive, const Counts& receive_counts) const {
    return start({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
  }
  /// Prepares `alltoallv` for `Request::start`, which may run it many times.
  Request alltoallv_init(const ConstBufferRef& send, const Counts& send_counts,
                         const BufferRef& receive, const Counts& receive_counts) const {
    return prepare({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
  }

  /// The same with one buffer for each destination and one for each source. They may differ in type
  /// and layout, and may overlap.
  void alltoallw(const std::vector<ConstBuffer>& send, const std::vector<Buffer>& receive) const {
    run({.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
  }
  /// Starts `alltoallw`, and returns at once.
  Request ialltoallw(const std::vector<ConstBuffer>& send,
                     const std::vector<Buffer>& receive) const {
    return start(
        {.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
  }
  /// Prepares `alltoallw` for `Request::start`, which may run it many times.
  Request alltoallw_init(const std::vector<ConstBuffer>& send,
                         const std::vector<Buffer>& receive) const {
    return prepare(
        {.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
  }

  // Reductions work element by element, and `send` may be `receive`. A rank with nothing to reduce
  // gets the identity of a built-in operator; a function leaves its `receive` as it is.
  // NOLINTBEGIN(performance-unnecessary-value-param): by value, a function becomes a pointer

  /// The root's `receive` gets the reduction by `op` of its sources' `send`.
  template <class S, class R, OpBetween<S, R> Op>
  void reduce(S&& send, R&& receive, Op op, Root root = 0) const {
    run_reduction<S, R>(Collective::reduce, send, receive, op, root);
  }
  /// Starts `reduce`, and returns at once.
  template <class S, class R, OpBetween<S, R> Op>
  Request ireduce(S&& send, R&& receive, Op op, Root root = 0) const {
    return start(reducing<S, R>(Collective::reduce, send, receive, op, root));
  }
  /// Prepares `reduce` for `Request::start`, which may run it many times.
  template <class S, class R, OpBetween<S, R> Op>
  Request reduce_init(S&& send, R&& receive, Op op, Root root = 0) const {
    return prepare(reducing<S, R>(Collective::reduce, send, receive, op, root));
  }

  /// Every rank's `receive` gets the reduction by `op` of its sources' `send`.
  template <class S, class R, OpBetween<S, R> Op>
  void allreduce(S&& send, R&& receive, Op op) const {
    run_reduction<S, R>(Collective::allreduce, send, receive, op, 0);
  }
  /// Starts `allreduce`, and returns at once.
  template <class S, class R, OpBetween<S, R> Op>
  Request iallreduce(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::allreduce, send, receive, op));
  }
  /// Prepares `allreduce` for `Request::start`, which may run it many times.
  template <class S, class R, OpBetween<S, R> Op>
  Request allreduce_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::allreduce, send, receive, op));
  }

  /// Rank r's `receive` gets the reduction by `op` of the `send` of the ranks 0 to r. Fully
  /// connected only.
  template <class S, class R, OpBetween<S, R> Op>
  void scan(S&& send, R&& receive, Op op) const {
    run_reduction<S, R>(Collective::scan, send, receive, op, 0);
  }
  /// Starts `scan`, and returns at once.
  template <class S, class R, OpBetween<S, R> Op>
  Request iscan(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::scan, send, receive, op));
  }
  /// Prepares `scan` for `Request::start`, which may run it many times.
  template <class S, class R, OpBetween<S, R> Op>
  Request scan_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::scan, send, receive, op));
  }

  /// The same without rank r.
  template <class S, class R, OpBetween<S, R> Op>
  void exscan(S&& send, R&& receive, Op op) const {
    run(reducing<S, R>(Collective::exscan, send, receive, op));
  }
  /// Starts `exscan`, and returns at once.
  template <class S, class R, OpBetween<S, R> Op>
  Request iexscan(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::exscan, send, receive, op));
  }
  /// Prepares `exscan` for `Request::start`, which may run it many times.
  template <class S, class R, OpBetween<S, R> Op>
  Request exscan_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::exscan, send, receive, op));
  }

  /// Every rank cuts `send` into one equal block for each destination. Its `receive` gets the
  /// reduction by `op` of the blocks that come to it.
  template <class S, class R, OpBetween<S, R> Op>
  void reduce_scatter(S&& send, R&& receive, Op op) const {
    run(reducing<S, R>(Collective::reduce_scatter, send, receive, op));
  }
  /// Starts `reduce_scatter`, and returns at once.
  template <class S, class R, OpBetween<S, R> Op>
  Request ireduce_scatter(S&& send, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::reduce_scatter, send, receive, op));
  }
  /// Prepares `reduce_scatter` for `Request::start`, which may run it many times.
  template <class S, class R, OpBetween<S, R> Op>
  Request reduce_scatter_init(S&& send, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::reduce_scatter, send, receive, op));
  }

  /// The same for unequal blocks. `counts` gives each destination's number of elements, which must
  /// be the length of its `receive`.
  template <class S, class R, OpBetween<S, R> Op>
  void reduce_scatterv(S&& send, const Counts& counts, R&& receive, Op op) const {
    run(reducing<S, R>(Collective::reduce_scatterv, send, receive, op, 0, &counts));
  }
  /// Starts `reduce_scatterv`, and returns at once.
  template <class S, class R, OpBetween<S, R> Op>
  Request ireduce_scatterv(S&& send, const Counts& counts, R&& receive, Op op) const {
    return start(reducing<S, R>(Collective::reduce_scatterv, send, receive, op, 0, &counts));
  }
  /// Prepares `reduce_scatterv` for `Request::start`, which may run it many times.
  template <class S, class R, OpBetween<S, R> Op>
  Request reduce_scatterv_init(S&& send, const Counts& counts, R&& receive, Op op) const {
    return prepare(reducing<S, R>(Collective::reduce_scatterv, send, receive, op, 0, &counts));
  }

  // Single values can come back as results. Where a function has nothing to reduce, that is T{}.

  /// `allreduce` of one value, which returns the result.
  template <SingleValue T, OpOn<T> Op>
  [[nodiscard]] T allreduce(const T& value, Op op) const {
    T result{};
    allreduce(value, result, op);
    return result;
  }
  /// `scan` of one value, which returns the result.
  template <SingleValue T, OpOn<T> Op>
  [[nodiscard]] T scan(const T& value, Op op) const {
    T result{};
    scan(value, result, op);
    return result;
  }
  /// `exscan` of one value, which returns the result.
  template <SingleValue T, OpOn<T> Op>
  [[nodiscard]] T exscan(const T& value, Op op) const {
    T result{};
    exscan(value, result, op);
    return result;
  }
  // NOLINTEND(performance-unnecessary-value-param)

  /// The sum of the sources' sums, with the same bits on any number of ranks.
  [[nodiscard]] ExactSum allreduce(ExactSum sum, BuiltinOp<OpCode::sum> op) const;

  /// One value from each source, in their order.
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
