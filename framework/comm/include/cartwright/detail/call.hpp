#pragma once

#include <cartwright/comm/buffer.hpp>
#include <cartwright/comm/root.hpp>
#include <cartwright/detail/collective.hpp>
#include <cartwright/detail/reduction.hpp>

#include <vector>

namespace cartwright::detail {

/// The arguments of any collective. It refers to them, and so is valid during the call only.
struct Call {
  Collective collective;
  DataRef send = {};
  DataRef receive = {};
  Root root = 0;
  const Counts* send_counts = nullptr;
  const Counts* receive_counts = nullptr;
  const std::vector<ConstBuffer>* send_list = nullptr;
  const std::vector<Buffer>* receive_list = nullptr;
  Reduction reduction = {};
};

template <class Send, class Receive, class Op>
Call reducing(Collective collective, const Bare<Send>& send, const Bare<Receive>& receive,
              const Op& op, Root root = 0, const Counts* send_counts = nullptr) {
  return {.collective = collective,
          .send = DataRef::to<Send>(send),
          .receive = DataRef::to<Receive>(receive),
          .root = root,
          .send_counts = send_counts,
          .reduction = {&reduction_kind<Element<Receive>, Op>, std::addressof(op)}};
}

}  // namespace cartwright::detail
