#pragma once

#include <cartwright/comm/op.hpp>

#include "cell_terms.hpp"
#include "leaf_values.hpp"

namespace cartwright::detail {

/// Terms as the kernel of a stage, whose inputs and outputs their leaves count.
class TermKernel {
 public:
  static constexpr Lowering::By way = on_gpu ? Lowering::By::cells : Lowering::By::rows;

  /// `terms` are those of the lowering, whose tables it keeps alive.
  TermKernel(const Lowering& lowering, std::vector<Term> terms, const Grid& grid);

  void update(const KernelOperands& operands, const Box& box, const LoopTuning& tuning) const;

  /// Runs `stage`, which has no output and no update yet, and reduces the one term. Collective.
  [[nodiscard]] double reduce(OpCode code, StageState stage, const Communicator& comm) const;

 private:
  class Rows;

  template <class Accumulator>
  void accumulate(const KernelOperands& operands, const Box& box, Accumulator& total) const;

  std::vector<Term> terms_;
  LeafValues leaves_;
  std::vector<Leaf> streams_;
  std::vector<Leaf> givens_;
  RowProgram rows_;                 // on a CPU
  std::optional<CellTerms> cells_;  // on a GPU
};

}  // namespace cartwright::detail
