#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct MatrixEntry {
  std::int64_t row;  // from 0
  std::int64_t column;
  double value;
};

struct MatrixPart {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<MatrixEntry> entries;
};

/// Reads a Matrix Market file of the kind "coordinate real general". Keeps the rows whose remainder
/// by `parts` is `part`, in the file's order.
MatrixPart read_matrix_market(const std::string& path, int part, int parts);
