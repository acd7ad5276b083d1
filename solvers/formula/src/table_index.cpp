#include "table_index.hpp"

#include "interval.hpp"

namespace cartwright::detail {
namespace {

constexpr std::int64_t entries_in_a_total = 8;

// A kink is sharp if a line that went on through it would miss a row by this share of all values.
constexpr double sharp_miss = 0.01;

// A table with more kinks than this is dense, and no more than this of them are sharp.
constexpr std::size_t most_kinks_to_follow = 1000;

}  // namespace

void TableIndex::Totals::add(const Totals& other) {
  values = cartwright::hull(values, other.values);
  integral += other.integral;
  gentle_bends += other.gentle_bends;
}

TableIndex::TableIndex(std::vector<TableRow> own, bool steps)
    : TableRows{own.data(), std::ssize(own), steps}, own_(std::move(own)) {
  const auto [least, greatest] = std::ranges::minmax(own_, {}, &TableRow::value);
  spread_ = greatest.value - least.value;
  // In a measured trace any row may be off the line. Only what stands out of that noise is sharp.
  least_sharp_miss_ = std::max(sharp_miss * spread_, 2 * common_miss());
  for (std::int64_t row = 0; row < count; ++row) {
    const bool jumps = has_steps && row > 0 && own_[row].value != own_[row - 1].value;
    if (jumps || bend_at(row) > 0) all_switches_.push_back(own_[row].argument);
    if (jumps || is_sharp(row)) sharp_switches_.push_back(own_[row].argument);
  }
  is_dense_ = !has_steps && all_switches_.size() > most_kinks_to_follow;
  for (std::int64_t below = count; below >= entries_in_a_total; below /= entries_in_a_total) {
    std::vector<Totals> level(below / entries_in_a_total);
    for (std::int64_t i = 0; i < std::ssize(level) * entries_in_a_total; ++i)
      level[i / entries_in_a_total].add(totals_at(levels_.size(), i));
    levels_.push_back(std::move(level));
  }
}

double TableIndex::bend_at(std::int64_t row) const {
  constexpr double steepest = 1e150;  // so that sums and products of slopes stay finite
  const auto slope_after = [&](std::int64_t i) {
    if (has_steps || i < 0 || i + 1 >= count) return 0.0;
    return std::clamp(
        (own_[i + 1].value - own_[i].value) / (own_[i + 1].argument - own_[i].argument), -steepest,
        steepest);
  };
  return std::abs(slope_after(row) - slope_after(row - 1));
}

double TableIndex::miss_at(std::int64_t row) const {
  const double before = own_[row].argument - own_[std::max<std::int64_t>(row - 1, 0)].argument;
  const double after = own_[std::min(row + 1, count - 1)].argument - own_[row].argument;
  return bend_at(row) * std::max(before, after);
}

double TableIndex::common_miss() const {
  if (own_.size() <= most_kinks_to_follow) return 0;
  std::vector<double> misses(own_.size());
  for (std::int64_t row = 0; row < count; ++row) misses[row] = miss_at(row);
  std::ranges::nth_element(misses, misses.begin() + most_kinks_to_follow, std::greater{});
  return misses[most_kinks_to_follow];
}

double TableIndex::mean_between_rows(Interval arguments) const {
  return look_up(*this, has_steps ? arguments.low : middle(arguments));
}

TableIndex::Totals TableIndex::totals_at(std::size_t level, std::int64_t index) const {
  if (level > 0) return levels_[level - 1][index];
  const TableRow& row = own_[index];
  const TableRow& next = own_[std::min(index + 1, count - 1)];
  return {{row.value, row.value},
          (next.argument - row.argument) * (has_steps ? row.value : (row.value + next.value) / 2),
          is_sharp(index) ? 0 : bend_at(index)};
}

// Differences of running sums would lose the digits of a short span late in the table.
TableIndex::Totals TableIndex::totals_of(std::int64_t begin, std::int64_t end) const {
  Totals totals;
  for (std::size_t level = 0; begin < end; ++level) {
    while (begin < end && begin % entries_in_a_total != 0) totals.add(totals_at(level, begin++));
    while (begin < end && end % entries_in_a_total != 0) totals.add(totals_at(level, --end));
    begin /= entries_in_a_total;
    end /= entries_in_a_total;
  }
  return totals;
}

Interval TableIndex::range(Interval arguments) const {
  const double first_value = look_up(*this, arguments.low);
  const double last_value = look_up(*this, arguments.high);
  return cartwright::hull(
      {std::min(first_value, last_value), std::max(first_value, last_value)},
      totals_of(rows_up_to(*this, arguments.low), rows_up_to(*this, arguments.high)).values);
}

double TableIndex::mean(Interval arguments) const {
  const std::int64_t begin = rows_up_to(*this, arguments.low);
  const std::int64_t end = rows_up_to(*this, arguments.high);
  if (begin == end) return mean_between_rows(arguments);
  const Interval head{arguments.low, own_[begin].argument};
  const Interval tail{own_[end - 1].argument, arguments.high};
  return (head.width() * mean_between_rows(head) + totals_of(begin, end - 1).integral +
          tail.width() * mean_between_rows(tail)) /
         arguments.width();
}

// For the rows of a sine this is about the angle that the arguments span, as for the sine itself.
double TableIndex::roughness(Interval arguments) const {
  const double bends =
      totals_of(rows_up_to(*this, arguments.low), rows_up_to(*this, arguments.high)).gentle_bends;
  return bends > 0 ? std::sqrt(2 * bends * arguments.width() / spread_) : 0;
}

std::span<const double> TableIndex::switches(Kinks kinks) const {
  if (kinks == Kinks::none) return {};
  return kinks == Kinks::all ? all_switches_ : sharp_switches_;
}

bool TableIndex::switches_in(Interval arguments, Kinks kinks) const {
  const std::span<const double> all = switches(kinks);
  const auto next = std::ranges::upper_bound(all, arguments.low);
  return next != all.end() && (has_steps ? *next <= arguments.high : *next < arguments.high);
}

double TableIndex::branch_at(double argument, Kinks kinks) const {
  const std::span<const double> all = switches(kinks);
  return static_cast<double>(std::ranges::upper_bound(all, argument) - all.begin());
}

}  // namespace cartwright::detail
