#include "chains.hpp"

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

/// The first of `begin` to `end` for which `holds`, which then holds for the rest too, or `end`.
template <class Number, class Holds>
Number first_that(Number begin, Number end, const Holds& holds) {
  while (begin < end) {
    const Number middle = begin + (end - begin) / 2;
    if (holds(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

}  // namespace

Stripes::Stripes(const std::vector<int>& places, int cells, std::span<const std::int64_t> sums,
                 std::size_t stride)
    : bounds_{0}, stripes_(sums.size() / (places.size() + 1)), before_(sums.size() + stripes_) {
  bounds_.insert(bounds_.end(), places.begin(), places.end());
  bounds_.push_back(cells);
  const std::size_t pieces = places.size() + 1;
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    for (std::size_t stripe = 0; stripe < stripes_; ++stripe) {
      before_[(piece + 1) * stripes_ + stripe] =
          before_[piece * stripes_ + stripe] +
          sums[(stripe / stride * pieces + piece) * stride + stripe % stride];
    }
  }
}

std::int64_t Stripes::between(int from, int to) const {
  std::int64_t most = 0;
  for (std::size_t stripe = 0; stripe < stripes_; ++stripe)
    most = std::max(most, before_[to * stripes_ + stripe] - before_[from * stripes_ + stripe]);
  return most;
}

int Stripes::place_from(int cell) const {
  return static_cast<int>(std::ranges::lower_bound(bounds_, cell) - bounds_.begin());
}

std::int64_t Stripes::busiest(const std::vector<int>& cuts) const {
  std::int64_t most = 0;
  int from = 0;
  for (const int cut : cuts) {
    const int to = place_from(cut);
    most = std::max(most, between(from, to));
    from = to;
  }
  return std::max(most, between(from, place_from(bounds_.back())));
}

/// Nothing, if it finds none with which no block has more than `limit`.
std::vector<int> Stripes::cuts_within(std::int64_t limit, const std::vector<int>& wanted,
                                      int thinnest) const {
  // From the upper end: the range of each cut in which the blocks beyond it can keep the limit.
  const int count = static_cast<int>(wanted.size());
  const int last = place_from(bounds_.back());
  std::vector<int> lowest(count + 1, last);
  std::vector<int> highest(count + 1, last);
  for (int cut = count - 1; cut >= 0; --cut) {
    const int next = lowest[cut + 1];
    lowest[cut] = first_that(0, next, [&](int from) { return between(from, next) <= limit; });
    highest[cut] = place_from(bounds_[highest[cut + 1]] - thinnest + 1) - 1;
    if (highest[cut] < lowest[cut]) return {};
  }
  std::vector<int> cuts;
  for (int cut = 0, from = 0; cut <= count; ++cut) {
    const int low = std::max(lowest[cut], place_from(bounds_[from] + thinnest));
    const int high =
        first_that(low, highest[cut] + 1, [&](int to) { return between(from, to) > limit; }) - 1;
    if (high < low) return {};
    if (cut == count) break;
    from = std::clamp(place_from(wanted[cut]), low, high);
    cuts.push_back(bounds_[from]);
  }
  return cuts;
}

std::vector<int> Stripes::best_cuts(const std::vector<int>& start, const std::vector<int>& wanted,
                                    int thinnest) const {
  std::vector<int> best = start;
  std::int64_t least = between(0, place_from(bounds_.back())) / (std::ssize(start) + 1);
  for (std::int64_t most = busiest(start); most - least > most / 10'000;) {
    const std::int64_t limit = least + (most - least) / 2;
    if (std::vector<int> cuts = cuts_within(limit, wanted, thinnest); !cuts.empty()) {
      best = std::move(cuts);
      most = busiest(best);
    } else {
      least = limit + 1;
    }
  }
  return best;
}

std::vector<int> Stripes::eased(const std::vector<int>& cuts, int thinnest) const {
  constexpr int most_sweeps = 12;
  const double unit = 1 / static_cast<double>(busiest(cuts));
  const auto strain = [&](int from, int to) {
    if (bounds_[to] - bounds_[from] < thinnest) return HUGE_VAL;
    double sum = 0;
    for (std::size_t stripe = 0; stripe < stripes_; ++stripe) {
      double power = unit * static_cast<double>(before_[to * stripes_ + stripe] -
                                                before_[from * stripes_ + stripe]);
      for (int squarings = 0; squarings < 4; ++squarings) power *= power;
      sum += power;
    }
    return sum;
  };
  std::vector<int> at{0};
  for (const int cut : cuts) at.push_back(place_from(cut));
  at.push_back(place_from(bounds_.back()));
  std::vector<int> before;
  for (int sweep = 0; sweep < most_sweeps && at != before; ++sweep) {
    before = at;
    for (std::size_t i = 1; i + 1 < at.size(); ++i) {
      const auto around = [&](int place) {
        if (place <= at[i - 1] || place >= at[i + 1]) return HUGE_VAL;
        return strain(at[i - 1], place) + strain(place, at[i + 1]);
      };
      double least = around(at[i]);
      for (int step : {-1, 1}) {
        for (double next = 0; (next = around(at[i] + step)) < least; step *= 2) {
          least = next;
          at[i] += step;
        }
      }
    }
  }
  std::vector<int> result;
  for (std::size_t i = 1; i + 1 < at.size(); ++i) result.push_back(bounds_[at[i]]);
  return result;
}

std::vector<int> Stripes::quantiles(const std::vector<int>& even) const {
  const int last = place_from(bounds_.back());
  const auto before = [&](int place) { return before_[place * stripes_]; };
  std::vector<int> cuts;
  for (const int cut : even) {
    const std::int64_t share = before(last) / (std::ssize(even) + 1) * (std::ssize(cuts) + 1);
    int low = first_that(0, last, [&](int place) { return before(place) >= share; });
    if (low > 0 && share - before(low - 1) < before(low) - share) --low;
    const std::int64_t nearest = before(low);
    low = first_that(0, last, [&](int place) { return before(place) >= nearest; });
    const int high = first_that(low, last + 1, [&](int place) { return before(place) > nearest; });
    cuts.push_back(std::clamp(cut, bounds_[low], bounds_[high - 1]));
  }
  return cuts;
}

}  // namespace cartwright::detail
