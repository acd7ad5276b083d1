#include "run/history.hpp"

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <map>

namespace cartwright::driver {
namespace {

constexpr std::size_t most_bytes = 4'000'000'000;

/// Takes the first row off `text`. Its cells keep their quotes.
std::vector<std::string> take_headings(std::string_view& text) {
  std::vector<std::string> cells(1);
  for (bool quoted = false; !text.empty();) {
    const char letter = text.front();
    text.remove_prefix(1);
    if (letter == '"') quoted = !quoted;
    if (quoted || (letter != ',' && letter != '\r' && letter != '\n')) cells.back() += letter;
    if (!quoted && letter == ',') cells.emplace_back();
    if (!quoted && letter == '\n') break;
  }
  return cells;
}

/// As "probes.a.u" and "velocity.x" do, which people's own tables hardly have.
bool marks_a_history(std::string_view heading) {
  return std::ranges::count(heading, '.') >= 2 || heading.ends_with(".x");
}

}  // namespace

std::string csv_text(const std::string& text) {
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

bool begins_a_history(std::string_view text) {
  if (text == "step,time\n" || text.starts_with("step,time\n0,0\n")) return true;  // no results
  if (!text.starts_with("step,time,")) return false;
  return std::ranges::any_of(take_headings(text), marks_a_history);
}

void History::resume(std::int64_t step) {
  if (!std::filesystem::exists(path_)) return;
  const auto refuse = [&] {
    throw InputError(fmt::format(
        "{}: this is not as the run wrote it, so it cannot be continued; move it out of the folder",
        path_.string()));
  };
  const std::string text = plain_text(read_bytes(path_, "history", most_bytes));
  if (!begins_a_history(text)) refuse();
  // A run that was killed may have left a part of a row.
  std::string_view rows(text.data(), text.rfind('\n') + 1);
  headings_ = take_headings(rows);
  for (const std::string_view row : split(rows, '\n')) {
    if (row.empty()) continue;
    const auto own = parse_integer(row.substr(0, row.find(',')));
    if (own > step || last_step_ == step) break;
    if (!own || std::ranges::count(row, ',') + 1 != std::ssize(headings_)) refuse();
    earlier_rows_.emplace_back(row);
    last_step_ = *own;
  }
  if (earlier_rows_.empty()) headings_ = {"step", "time"};
  needs_rewrite_ = true;
}

void History::find_columns(const Measurements& measurements) {
  std::map<std::string, std::size_t> known;
  for (std::size_t i = 0; i < headings_.size(); ++i) known.emplace(headings_[i], i);
  for (const Measurement& each : measurements) {
    const auto [column, is_new] = known.emplace(csv_text(each.label()), headings_.size());
    columns_.push_back(column->second);
    if (!is_new) continue;
    headings_.push_back(column->first);
    for (std::string& row : earlier_rows_) row += ',';
    needs_rewrite_ = true;
  }
}

void History::add(const Moment& moment, Measurements measurements) {
  if (moment.step == last_step_) return;
  if (!measurements.empty() &&
      std::ranges::none_of(measurements, marks_a_history, &Measurement::label))
    measurements.push_back({"run", "history", "format", 1});  // or it would pass for the user's
  if (last_step_ == no_step) needs_rewrite_ = true;
  if (columns_.empty()) find_columns(measurements);
  std::vector<std::string> cells{fmt::to_string(moment.step), fmt::to_string(moment.time)};
  cells.resize(headings_.size());
  for (std::size_t i = 0; i < measurements.size(); ++i)
    cells[columns_.at(i)] = fmt::to_string(measurements[i].value);
  pending_ += fmt::format("{}\n", fmt::join(cells, ","));
  last_step_ = moment.step;
}

void History::flush() {
  if (!needs_rewrite_ && !pending_.empty() && !std::filesystem::exists(path_)) {
    print_warning(fmt::format("'{}' is gone, so it begins anew", path_.string()));
    needs_rewrite_ = true;
  }
  if (needs_rewrite_) {
    replace_file(
        path_, fmt::format("{}\n{}{}{}", fmt::join(headings_, ","), fmt::join(earlier_rows_, "\n"),
                           earlier_rows_.empty() ? "" : "\n", pending_));
  } else if (!pending_.empty()) {
    append_to_file(path_, pending_);
  }
  if (!pending_.empty()) earlier_rows_ = {};
  pending_.clear();
  needs_rewrite_ = false;
}

void History::replay(const Measurements& measurements,
                     const std::function<void(double, std::span<const double>)>& visit) const {
  std::map<std::string, std::size_t> column_of;
  for (std::size_t i = 0; i < headings_.size(); ++i) column_of.emplace(headings_[i], i);
  std::vector<std::size_t> columns;
  for (const Measurement& each : measurements)
    columns.push_back(column_of.emplace(csv_text(each.label()), headings_.size()).first->second);
  std::vector<double> values(columns.size());
  std::ifstream file(path_);
  for (std::string row; std::getline(file, row);) {
    const std::vector<std::string_view> cells = split(row, ',');
    if (cells.size() != headings_.size() || !parse_integer(cells[0])) continue;
    const auto number_at = [&](std::size_t column) {
      double number = NAN;
      if (column < cells.size())
        std::from_chars(cells[column].begin(), cells[column].end(), number);
      return number;
    };
    std::ranges::transform(columns, values.begin(), number_at);
    if (const double time = number_at(1); std::isfinite(time)) visit(time, values);
  }
}

}  // namespace cartwright::driver
