#pragma once

#include "running/execution.hpp"
#include "schedules/combining.hpp"

namespace cartwright::detail {

/// Combines unequal blocks, once. No rank knows the sizes of those that pass through it, so the
/// sizes travel the same routes first.
class SizingExecution : public Execution {
 public:
  static std::unique_ptr<Execution> make(Channel channel, std::shared_ptr<const Links> graph,
                                         Pattern pattern, Operands operands) {
    auto sizes = std::make_unique<HopSizes>(*graph->graph.isomorphism, pattern);
    return std::make_unique<SizingExecution>(std::move(channel), std::move(graph),
                                             std::move(pattern), std::move(operands),
                                             std::move(sizes));
  }

  SizingExecution(Channel channel, std::shared_ptr<const Links> graph, Pattern pattern,
                  Operands operands, std::unique_ptr<HopSizes> sizes)
      : Execution(std::move(channel), HopSizes::schedule(*graph->graph.isomorphism, pattern),
                  Operands{std::as_writable_bytes(std::span(sizes->table()))}),
        graph_(std::move(graph)),
        pattern_(std::move(pattern)),
        data_(std::move(operands)),
        sizes_(std::move(sizes)) {}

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
  std::unique_ptr<HopSizes> sizes_;  // until they have arrived
};

}  // namespace cartwright::detail
