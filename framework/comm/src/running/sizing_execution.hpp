#pragma once

#include "running/execution.hpp"
#include "schedules/combining.hpp"

namespace cartwright::detail {

/// Combines unequal blocks, once. No rank knows the sizes of those that pass through it, so the
/// sizes travel the same routes first.
class SizingExecution : public Execution {
 public:
  SizingExecution(Channel channel, std::shared_ptr<const Links> graph, Pattern pattern,
                  Operands operands)
      : Execution(std::move(channel), {}, Operands()),
        graph_(std::move(graph)),
        pattern_(std::move(pattern)),
        data_(std::move(operands)),
        sizes_(std::in_place, *graph_->graph.isomorphism, pattern_) {
    load(HopSizes::schedule(*graph_->graph.isomorphism, pattern_),
         Operands{std::as_writable_bytes(std::span(sizes_->table()))});
  }

 private:
  bool advance(bool may_block) override {
    if (!Execution::advance(may_block)) return false;
    if (!sizes_) return true;
    load(combining_schedule(*graph_->graph.isomorphism, pattern_, *sizes_), std::move(data_));
    sizes_.reset();
    begin();
    return Execution::advance(may_block);
  }

  [[nodiscard]] bool has_duties() const override { return sizes_ || Execution::has_duties(); }

  std::shared_ptr<const Links> graph_;
  Pattern pattern_;
  Operands data_;
  std::optional<HopSizes> sizes_;  // until they have arrived
};

}  // namespace cartwright::detail
