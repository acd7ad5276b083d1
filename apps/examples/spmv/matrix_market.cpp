#include "matrix_market.hpp"

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include <sstream>

using namespace cartwright;

MatrixPart read_matrix_market(const std::string& path, int part, int parts) {
  std::istringstream file(read_text(path, "matrix", 1'000'000'000));
  std::string line;
  int number = 0;
  const auto require = [&](bool holds, const std::string& expected) {
    if (!holds) throw InputError(path + ":" + std::to_string(number) + ": expected " + expected);
  };
  const auto next_line = [&] {
    while (std::getline(file, line) && ++number > 1 && (trim(line).empty() || line[0] == '%')) {
    }
    return !file.fail();
  };
  const auto read = [&](auto&... values) {
    std::istringstream words(next_line() ? lowercase(line) : "");
    return (words >> ... >> values) && (words >> std::ws).eof();
  };

  std::string kind[5];
  require(read(kind[0], kind[1], kind[2], kind[3], kind[4]) && kind[2] == "coordinate" &&
              kind[3] == "real" && kind[4] == "general",
          "'%%MatrixMarket matrix coordinate real general'");
  MatrixPart matrix;
  std::int64_t count = 0;
  require(read(matrix.rows, matrix.columns, count) && matrix.rows >= 0 && matrix.columns >= 0,
          "the numbers of rows, columns and entries");
  for (std::int64_t i = 1; i <= count; ++i) {
    MatrixEntry entry{};
    require(read(entry.row, entry.column, entry.value),
            "entry " + std::to_string(i) + ": a row, a column and a value with a decimal point");
    require(entry.row >= 1 && entry.row <= matrix.rows && entry.column >= 1 &&
                entry.column <= matrix.columns,
            "a row and a column of the matrix, counted from 1");
    if (--entry.row % parts == part)
      matrix.entries.push_back({entry.row, entry.column - 1, entry.value});
  }
  require(!next_line(), "the end, after " + std::to_string(count) + " entries");
  return matrix;
}
