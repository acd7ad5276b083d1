#pragma once

// Terms for one cell at a time: on a GPU, and on walls.

#include "lowering.hpp"
#include "machine/cell_run.hpp"

#include <Kokkos_Core.hpp>

namespace cartwright::detail {

/// What a kernel captures of CellTerms.
struct CellCode {
  CellProgram program;
  const Leaf* streams;
};

/// A program with its copy for kernels.
class CellTerms {
 public:
  /// The lowering is by cells.
  explicit CellTerms(const Lowering& lowering);

  [[nodiscard]] CellCode on_host() const {
    return {{program_.code.data(), program_.functions.data(), program_.uniforms.data()},
            streams_.data()};
  }
  [[nodiscard]] CellCode for_kernels() const {
    return {{code_.data(), functions_.data(), uniforms_.data()}, leaves_.data()};
  }

 private:
  RowProgram program_;
  std::vector<Leaf> streams_;
  Kokkos::View<RowInstruction*> code_;
  Kokkos::View<Instruction*> functions_;
  Kokkos::View<double*> uniforms_;
  Kokkos::View<Leaf*> leaves_;
};

}  // namespace cartwright::detail
