#include "switches.hpp"

namespace cartwright::detail {
namespace {

/// Halves what interval arithmetic cannot clear, and bisects wherever the ends of a part lie on
/// different sides of a switch. `cover_of(part)` is what a part of the path passes through.
template <class CoverOf>
class SwitchSearch {
 public:
  SwitchSearch(Enclosure& formula, const CoverOf& cover_of, unsigned variables, std::size_t most,
               Kinks kinks)
      : formula_(formula), cover_of_(cover_of), variables_(variables), most_(most), kinks_(kinks) {}

  Switches in(Interval whole) && {
    finest_ = 1e-17 * whole.width();
    search(whole);
    return std::move(found_);
  }

 private:
  // A formula that touches a threshold, or compares a value with itself, is never cleared.
  static constexpr int most_halvings_in_vain = 1000;

  void search(Interval part) {
    while (found_.size() < most_ && can_halve(part)) {
      formula_.enclose(cover_of_(part));
      bool is_clear = true;
      int switching = -1;
      for (const int node : formula_.live_nodes()) {
        if ((formula_.varying(node) & ~variables_) != 0 || !formula_.may_switch(node, kinks_))
          continue;
        is_clear = false;
        if (branch_at(part.low, node) == branch_at(part.high, node)) continue;
        switching = node;
        break;
      }
      if (is_clear || (switching < 0 && ++halvings_in_vain_ > most_halvings_in_vain)) return;
      const Interval cut = switching < 0 ? Interval{middle(part), middle(part)}  //
                                         : bisect(part, switching);
      search({part.low, cut.low});
      if (switching >= 0 && found_.size() < most_) {
        found_.push_back(cut);
        halvings_in_vain_ = 0;
      }
      part.low = cut.high;
    }
  }

  Interval bisect(Interval part, int node) {
    const double first = branch_at(part.low, node);
    while (can_halve(part)) {
      const double half = middle(part);
      (branch_at(half, node) == first ? part.low : part.high) = half;
    }
    return part;
  }

  [[nodiscard]] bool can_halve(Interval part) const {
    return part.width() > finest_ && middle(part) > part.low && middle(part) < part.high;
  }

  double branch_at(double at, int node) {
    return formula_.branch_at(middle(cover_of_({at, at})), node, kinks_);
  }

  Enclosure& formula_;
  const CoverOf& cover_of_;
  unsigned variables_;
  std::size_t most_;
  Kinks kinks_;
  double finest_ = 0;
  int halvings_in_vain_ = 0;
  Switches found_;
};

}  // namespace

Switches switches_across(Enclosure& formula, const Cover& cover, int variable, std::size_t most,
                         Kinks kinks) {
  const auto slice = [&](Interval part) {
    Cover result = cover;
    result[variable] = part;
    return result;
  };
  return SwitchSearch(formula, slice, 1U << variable, most, kinks).in(cover[variable]);
}

Switches switches_along(Enclosure& formula, const Place& from, const Place& to, std::size_t most) {
  const auto around = [&](Interval shares) {
    Cover result;
    for (int i = 0; i < variable_count; ++i) {
      const double first = from[i] + shares.low * (to[i] - from[i]);
      const double last = from[i] + shares.high * (to[i] - from[i]);
      result[i] = {std::min(first, last), std::max(first, last)};
    }
    return result;
  };
  return SwitchSearch(formula, around, ~0U, most, Kinks::all).in({0, 1});
}

}  // namespace cartwright::detail
