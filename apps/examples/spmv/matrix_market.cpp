#include "matrix_market.hpp"

#include <cartwright/error.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <limits>
#include <locale>

namespace {

using Words = std::vector<std::string>;

class Lines {
 public:
  explicit Lines(const std::string& path) : path_(path), file_(path, std::ios::binary) {
    if (!file_) throw cartwright::InputError("cannot open '" + path + "'");
  }

  /// In lower case; none at the end of the file. Comments after the first line are skipped.
  Words next() {
    Words words;
    for (std::string line; words.empty() && std::getline(file_, line);) {
      if (++number_ == 1) take_byte_order_mark(line);
      if (is_utf16_) std::erase(line, '\0');  // outside comments, all letters are ASCII
      if (line.find('\0') != std::string::npos)
        refuse("this is no plain text; unpack it, or save it as UTF-8");
      for (std::size_t end = 0; (end = line.find_first_not_of(blanks, end)) != std::string::npos;) {
        std::string& word = words.emplace_back(line, end, line.find_first_of(blanks, end) - end);
        for (char& letter : word) letter = std::tolower(letter, std::locale::classic());
        end += word.size();
      }
      if (has_begun_ && !words.empty() && words[0].starts_with('%')) words.clear();
    }
    has_begun_ = true;
    return words;
  }

  std::int64_t integer(const std::string& word, const std::string& name, std::int64_t least,
                       std::int64_t most) const {
    std::int64_t value = 0;
    if (parse(word, value) && value >= least && value <= most) return value;
    refuse("the " + name + " is '" + word + "'; give a whole number from " + std::to_string(least) +
           " to " + std::to_string(most));
  }

  double real(const std::string& word) const {
    std::string text = word;
    std::ranges::replace(text, 'd', 'e');  // as Fortran writes exponents
    double value = 0;
    if (parse(text, value) && std::isfinite(value)) return value;
    refuse("the value is '" + word +
           "'; give a finite number with a decimal point, such as -1.5e-3");
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw cartwright::InputError(path_ + ":" + std::to_string(std::max<std::int64_t>(number_, 1)) +
                                 ": " + why);
  }

 private:
  static constexpr const char* blanks = " \t\r";

  void take_byte_order_mark(std::string& line) {
    is_utf16_ = line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF");
    line.erase(0, is_utf16_ ? 2 : line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }

  template <class Number>
  static bool parse(std::string_view word, Number& value) {
    if (word.starts_with('+')) word.remove_prefix(1);
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    return error == std::errc{} && end == word.end();
  }

  std::string path_;
  std::ifstream file_;
  std::int64_t number_ = 0;
  bool has_begun_ = false;
  bool is_utf16_ = false;
};

struct Banner {
  bool has_values;
  double mirror_sign;  // 0 unless the file leaves out one triangle
};

Banner read_banner(Lines& lines) {
  const Words words = lines.next();
  if (words.size() != 5 || words[0] != "%%matrixmarket" || words[1] != "matrix")
    lines.refuse("expected a line such as '%%MatrixMarket matrix coordinate real general'");
  const auto choice = [&](const std::string& word, const Words& known) {
    const auto found = std::ranges::find(known, word);
    if (found != known.end()) return found - known.begin();
    std::string list;
    for (const std::string& each : known) list += (list.empty() ? "" : " or ") + each;
    lines.refuse("the matrix is '" + word + "'; give one that is " + list);
  };
  choice(words[2], {"coordinate"});
  constexpr double signs[] = {0, 1, -1};
  return {choice(words[3], {"pattern", "real", "integer"}) > 0,
          signs[choice(words[4], {"general", "symmetric", "skew-symmetric"})]};
}

}  // namespace

MatrixPart read_matrix_market(const std::string& path, int part, int parts) {
  constexpr std::int64_t longest_side = std::numeric_limits<int>::max();
  Lines lines(path);
  const auto [has_values, mirror_sign] = read_banner(lines);
  Words words = lines.next();
  if (words.size() != 3) lines.refuse("expected the numbers of rows, columns and entries");
  MatrixPart matrix{lines.integer(words[0], "number of rows", 0, longest_side),
                    lines.integer(words[1], "number of columns", 0, longest_side),
                    {}};
  const std::int64_t count =
      lines.integer(words[2], "number of entries", 0, longest_side * longest_side);
  if (mirror_sign != 0 && matrix.rows != matrix.columns)
    lines.refuse("the matrix is not square; call it 'general'");

  for (std::int64_t read = 0; read < count; ++read) {
    words = lines.next();
    if (words.empty())
      lines.refuse("the file ends after " + std::to_string(read) + " of its " +
                   std::to_string(count) + " entries");
    if (words.size() != (has_values ? 3U : 2U))
      lines.refuse(has_values ? "expected a row, a column and a value"
                              : "expected a row and a column");
    const std::int64_t row = lines.integer(words[0], "row", 1, matrix.rows) - 1;
    const std::int64_t column = lines.integer(words[1], "column", 1, matrix.columns) - 1;
    const double value = has_values ? lines.real(words[2]) : 1;
    if (row % parts == part) matrix.entries.push_back({row, column, value});
    if (mirror_sign != 0 && row != column && column % parts == part)
      matrix.entries.push_back({column, row, mirror_sign * value});
  }
  if (!lines.next().empty())
    lines.refuse("there are more than the " + std::to_string(count) +
                 " entries that the file announces");
  return matrix;
}
