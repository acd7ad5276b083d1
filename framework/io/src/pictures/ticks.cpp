#include <cartwright/io/detail/ticks.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {

std::vector<Tick> round_ticks(double low, double high, int most_gaps) {
  constexpr double rounding = 1e-9;
  const double magnitude = std::max(std::abs(low), std::abs(high));
  const double least_gap = high / most_gaps - low / most_gaps;
  std::vector<Tick> ticks;
  if (std::isnormal(least_gap) && least_gap > 1e-14 * magnitude) {
    const double exponent = std::floor(std::log10(least_gap));
    const double decade = std::pow(10.0, exponent);
    const double share = least_gap / decade - rounding;
    const double gap = decade * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
    const int digits = std::max(5, static_cast<int>(std::log10(magnitude) - exponent) + 1);
    const auto last = std::llround(std::floor(high / gap + rounding));
    for (auto i = std::llround(std::ceil(low / gap - rounding)); i <= last; ++i) {
      const double value = static_cast<double>(i) * gap;
      ticks.push_back({value, fmt::format("{:.{}g}", value, digits)});
    }
  }
  if (ticks.empty()) ticks.push_back({low, fmt::format("{:.6g}", low)});
  return ticks;
}

LengthUnit unit_for_length(double length) {
  return length >= 1e4    ? LengthUnit{1e3, "km"}
         : length >= 0.5  ? LengthUnit{1, "m"}
         : length >= 5e-4 ? LengthUnit{1e-3, "mm"}
         : length >= 5e-7 ? LengthUnit{1e-6, "µm"}
                          : LengthUnit{1e-9, "nm"};
}

}  // namespace cartwright::detail
