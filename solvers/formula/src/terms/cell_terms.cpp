#include "cell_terms.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/cells.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include <fmt/format.h>

namespace cartwright::detail {

CellTerms::CellTerms(const Lowering& lowering)
    : program_(lowering.program()),
      streams_(lowering.streams()),
      code_(device_list("cartwright::terms::code", program_.code)),
      functions_(device_program("cartwright::terms::functions", program_.functions)),
      uniforms_(device_list("cartwright::terms::constants", program_.uniforms)),
      leaves_(device_list("cartwright::terms::streams", streams_)) {
  if (program_.intermediates <= most_cell_intermediates) return;
  throw InputError(
      fmt::format("on a wall or a GPU, a formula may keep {} values at once, and this one keeps "
                  "{}; simplify it",
                  most_cell_intermediates, program_.intermediates));
}

}  // namespace cartwright::detail
