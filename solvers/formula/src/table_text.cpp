// Two columns of numbers, as spreadsheets and loggers save them.

#include <cartwright/solvers/table.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "table_index.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

namespace cartwright {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

struct TextLine {
  std::string_view text;
  std::int64_t number = 0;
};

/// Without spaces, no-break spaces and quotes around it.
std::string_view bare(std::string_view cell) {
  constexpr std::string_view no_break = "\u00A0";
  for (std::size_t size = 0; std::exchange(size, cell.size()) != cell.size();) {
    cell = trim(cell);
    if (cell.starts_with(no_break)) cell.remove_prefix(no_break.size());
    if (cell.ends_with(no_break)) cell.remove_suffix(no_break.size());
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
      cell = cell.substr(1, cell.size() - 2);
  }
  return cell;
}

/// Empty cells at the end are left out. Any number of spaces is one separator.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  bool is_quoted = false;
  std::size_t begin = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != separator)) continue;
    if (separator != ' ' || at > begin) cells.push_back(bare(line.substr(begin, at - begin)));
    begin = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

/// With a decimal point or a decimal comma.
std::optional<double> number_in(std::string_view cell) {
  constexpr std::string_view typeset_minus = "\u2212";
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  std::string plain;
  if (cell.starts_with(typeset_minus) || cell.find(',') != std::string_view::npos) {
    plain = cell;
    if (cell.starts_with(typeset_minus)) plain.replace(0, typeset_minus.size(), "-");
    std::ranges::replace(plain, ',', '.');
    cell = plain;
  }
  double number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  return error == std::errc{} && end == cell.end() ? std::optional(number) : std::nullopt;
}

bool begins_as_a_number(std::string_view cell) {
  const std::size_t digit = cell.find_first_of(decimal_digits);
  return digit != std::string_view::npos && digit == cell.find_first_not_of("+-.,");
}

/// As the mark in 1,500 or in -12.000 may.
bool may_group_thousands(std::string_view number, std::size_t mark) {
  const std::size_t first = number.find_first_of(decimal_digits);
  return first < mark && mark - first <= 3 && number[first] != '0' && number.size() == mark + 4 &&
         number.find_first_not_of(decimal_digits, mark + 1) == std::string_view::npos;
}

std::string quoted_briefly(std::string_view text) {
  constexpr std::size_t most_shown = 60;
  return fmt::format("'{}{}'", text.substr(0, most_shown), text.size() > most_shown ? "..." : "");
}

class TableText {
 public:
  TableText(std::string_view text, const std::string& origin) : rest_(text), origin_(origin) {}

  std::vector<TableRow> rows() && {
    for (std::optional<TextLine> line = first_row(); line; line = next_line()) add_row(*line);
    // Semicolons come with decimal commas, and all other separators mostly with points.
    if (first_marked_ && !is_mark_decimal_ && (mark_ == ',') != (separator_ == ';')) {
      fail(*first_marked_,
           fmt::format("the '{}' in {} may mark decimals or thousands; save the table without "
                       "separators of thousands, and with commas between the columns and decimal "
                       "points, or semicolons and decimal commas",
                       mark_, quoted_briefly(first_marked_->text)));
    }
    return std::move(rows_);
  }

 private:
  static constexpr int most_headings = 100;

  [[noreturn]] void fail(const TextLine& line, const std::string& what) const {
    throw InputError(fmt::format("{}:{}: {}", origin_, line.number, what));
  }

  /// The next that is neither empty nor a comment.
  std::optional<TextLine> next_line() {
    while (!rest_.empty()) {
      const std::string_view line = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
      ++lines_;
      if (line.find_first_not_of(" \t\r,;\"") != std::string_view::npos && !line.starts_with("# "))
        return TextLine{line, lines_};
    }
    return std::nullopt;
  }

  /// Finds the separator, and the column in which the table begins, if `line` has two numbers.
  bool learn_layout(const TextLine& line) {
    return std::ranges::any_of(std::string_view("\t;, "), [&](char separator) {
      separator_ = separator;
      split_cells(line.text, separator, cells_);
      indent_ = std::ranges::find_if_not(cells_, &std::string_view::empty) - cells_.begin();
      return cells_.size() >= indent_ + 2 && number_in(cells_[indent_]) &&
             number_in(cells_[indent_ + 1]);
    });
  }

  /// A row with a slip in it must not pass for a heading.
  bool may_be_a_row(const TextLine& line) {
    split_cells(line.text, separator_, cells_);
    std::erase(cells_, "");
    if (separator_ == ' ') return !cells_.empty() && number_in(cells_.front());
    return std::ranges::any_of(cells_, [](auto cell) { return number_in(cell).has_value(); }) ||
           (cells_.size() > 1 && std::ranges::all_of(cells_, begins_as_a_number));
  }

  TextLine first_row() {
    std::vector<TextLine> headings;
    for (auto line = next_line(); line && headings.size() <= most_headings; line = next_line()) {
      if (!learn_layout(*line)) {
        headings.push_back(*line);
        continue;
      }
      if (headings.empty() || !may_be_a_row(headings.back())) return *line;
      fail(headings.back(),
           fmt::format("{} is neither a row of two numbers nor a heading without any; mend it, or "
                       "take it out",
                       quoted_briefly(trim(headings.back().text))));
    }
    if (headings.empty())
      throw InputError(origin_ + ": the table is empty; give rows of two numbers, such as 0.5,20");
    const auto likely = std::ranges::find_if(
        headings, [](const TextLine& line) { return begins_as_a_number(bare(line.text)); });
    const TextLine& shown = likely != headings.end() ? *likely : headings.back();
    fail(shown, fmt::format("expected two columns of plain numbers, such as 0.5,20, not {}",
                            quoted_briefly(trim(shown.text))));
  }

  void add_row(const TextLine& line) {
    split_cells(line.text, separator_, cells_);
    const auto filled = cells_.size() - std::ranges::count(cells_, "");
    if (filled != 2 || cells_.size() != indent_ + 2 || cells_[indent_].empty()) {
      fail(line, fmt::format("a row has two numbers in two columns, but this one is {}; {}",
                             quoted_briefly(trim(line.text)),
                             filled <= 2         ? "complete it, or take it out"
                             : separator_ == ',' ? "keep only two columns, and write decimals "
                                                   "with a point"
                                                 : "keep only two columns"));
    }
    const TableRow row{read_number({cells_[indent_], line.number}),
                       read_number({cells_[indent_ + 1], line.number})};
    if (const auto objection = detail::objection_to(row, rows_)) fail(line, *objection);
    rows_.push_back(row);
  }

  double read_number(const TextLine& cell) {
    const std::optional<double> number = number_in(cell.text);
    if (!number || !std::isfinite(*number)) {
      fail(cell, fmt::format("{} is not a finite number; write one without a unit or separators of "
                             "thousands, or take the row out",
                             quoted_briefly(cell.text)));
    }
    const std::size_t mark = cell.text.find_first_of(".,");
    if (mark == std::string_view::npos) return *number;
    if (!first_marked_) {
      first_marked_ = cell;
      mark_ = cell.text[mark];
    }
    if (cell.text[mark] != mark_) {
      fail(cell, fmt::format("{} and {} in line {} differ in their decimal mark, or one separates "
                             "thousands; write all numbers alike, and without such separators",
                             quoted_briefly(cell.text), quoted_briefly(first_marked_->text),
                             first_marked_->number));
    }
    is_mark_decimal_ = is_mark_decimal_ || !may_group_thousands(cell.text, mark);
    return *number;
  }

  std::string_view rest_;
  const std::string& origin_;
  std::int64_t lines_ = 0;
  char separator_ = ',';
  std::size_t indent_ = 0;  // empty columns in front of the table
  std::vector<std::string_view> cells_;
  std::vector<TableRow> rows_;
  std::optional<TextLine> first_marked_;  // the first number with a point or a comma
  char mark_ = '.';
  bool is_mark_decimal_ = false;
};

}  // namespace

std::vector<TableRow> parse_table_rows(std::string_view text, const std::string& origin) {
  return TableText(text, origin).rows();
}

}  // namespace cartwright
