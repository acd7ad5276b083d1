#include <cartwright/comm/collectives.hpp>

#include "comm/state.hpp"

namespace cartwright::detail {

void Collectives::barrier() const { run({Collective::barrier}); }
Request Collectives::ibarrier() const { return start({Collective::barrier}); }
Request Collectives::barrier_init() const { return prepare({Collective::barrier}); }

void Collectives::bcast(const BufferRef& data, Root root) const {
  run({Collective::bcast, data, data, root});
}
Request Collectives::ibcast(const BufferRef& data, Root root) const {
  return start({Collective::bcast, data, data, root});
}
Request Collectives::bcast_init(const BufferRef& data, Root root) const {
  return prepare({Collective::bcast, data, data, root});
}

void Collectives::gather(const ConstBufferRef& send, const BufferRef& receive, Root root) const {
  run({Collective::gather, send, receive, root});
}
Request Collectives::igather(const ConstBufferRef& send, const BufferRef& receive,
                             Root root) const {
  return start({Collective::gather, send, receive, root});
}
Request Collectives::gather_init(const ConstBufferRef& send, const BufferRef& receive,
                                 Root root) const {
  return prepare({Collective::gather, send, receive, root});
}

void Collectives::gatherv(const ConstBufferRef& send, const BufferRef& receive,
                          const Counts& counts, Root root) const {
  run({Collective::gatherv, send, receive, root, nullptr, &counts});
}
Request Collectives::igatherv(const ConstBufferRef& send, const BufferRef& receive,
                              const Counts& counts, Root root) const {
  return start({Collective::gatherv, send, receive, root, nullptr, &counts});
}
Request Collectives::gatherv_init(const ConstBufferRef& send, const BufferRef& receive,
                                  const Counts& counts, Root root) const {
  return prepare({Collective::gatherv, send, receive, root, nullptr, &counts});
}

void Collectives::scatter(const ConstBufferRef& send, const BufferRef& receive, Root root) const {
  run({Collective::scatter, send, receive, root});
}
Request Collectives::iscatter(const ConstBufferRef& send, const BufferRef& receive,
                              Root root) const {
  return start({Collective::scatter, send, receive, root});
}
Request Collectives::scatter_init(const ConstBufferRef& send, const BufferRef& receive,
                                  Root root) const {
  return prepare({Collective::scatter, send, receive, root});
}

void Collectives::scatterv(const ConstBufferRef& send, const Counts& counts,
                           const BufferRef& receive, Root root) const {
  run({Collective::scatterv, send, receive, root, &counts});
}
Request Collectives::iscatterv(const ConstBufferRef& send, const Counts& counts,
                               const BufferRef& receive, Root root) const {
  return start({Collective::scatterv, send, receive, root, &counts});
}
Request Collectives::scatterv_init(const ConstBufferRef& send, const Counts& counts,
                                   const BufferRef& receive, Root root) const {
  return prepare({Collective::scatterv, send, receive, root, &counts});
}

void Collectives::allgather(const ConstBufferRef& send, const BufferRef& receive) const {
  run({Collective::allgather, send, receive});
}
Request Collectives::iallgather(const ConstBufferRef& send, const BufferRef& receive) const {
  return start({Collective::allgather, send, receive});
}
Request Collectives::allgather_init(const ConstBufferRef& send, const BufferRef& receive) const {
  return prepare({Collective::allgather, send, receive});
}

void Collectives::allgatherv(const ConstBufferRef& send, const BufferRef& receive,
                             const Counts& counts) const {
  run({Collective::allgatherv, send, receive, 0, nullptr, &counts});
}
Request Collectives::iallgatherv(const ConstBufferRef& send, const BufferRef& receive,
                                 const Counts& counts) const {
  return start({Collective::allgatherv, send, receive, 0, nullptr, &counts});
}
Request Collectives::allgatherv_init(const ConstBufferRef& send, const BufferRef& receive,
                                     const Counts& counts) const {
  return prepare({Collective::allgatherv, send, receive, 0, nullptr, &counts});
}

void Collectives::alltoall(const ConstBufferRef& send, const BufferRef& receive) const {
  run({Collective::alltoall, send, receive});
}
Request Collectives::ialltoall(const ConstBufferRef& send, const BufferRef& receive) const {
  return start({Collective::alltoall, send, receive});
}
Request Collectives::alltoall_init(const ConstBufferRef& send, const BufferRef& receive) const {
  return prepare({Collective::alltoall, send, receive});
}

void Collectives::alltoallv(const ConstBufferRef& send, const Counts& send_counts,
                            const BufferRef& receive, const Counts& receive_counts) const {
  run({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
}
Request Collectives::ialltoallv(const ConstBufferRef& send, const Counts& send_counts,
                                const BufferRef& receive, const Counts& receive_counts) const {
  return start({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
}
Request Collectives::alltoallv_init(const ConstBufferRef& send, const Counts& send_counts,
                                    const BufferRef& receive, const Counts& receive_counts) const {
  return prepare({Collective::alltoallv, send, receive, 0, &send_counts, &receive_counts});
}

void Collectives::alltoallw(const std::vector<ConstBuffer>& send,
                            const std::vector<Buffer>& receive) const {
  run({.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
}
Request Collectives::ialltoallw(const std::vector<ConstBuffer>& send,
                                const std::vector<Buffer>& receive) const {
  return start({.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
}
Request Collectives::alltoallw_init(const std::vector<ConstBuffer>& send,
                                    const std::vector<Buffer>& receive) const {
  return prepare(
      {.collective = Collective::alltoallw, .send_list = &send, .receive_list = &receive});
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
