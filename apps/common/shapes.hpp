#pragma once

#include <cartwright/grid/grid.hpp>
#include <cartwright/solvers/shape.hpp>

#include "common/case_node.hpp"

#include <filesystem>

namespace cartwright::app {

struct ShapeContext {
  Communicator comm;
  GridSpec grid;
  std::filesystem::path folder;  ///< the case file's, from which relative paths start
};

/// Collective, as a file may be readable on some ranks only.
Shape read_shape(const CaseNode& shape, const ShapeContext& context);

}  // namespace cartwright::app
