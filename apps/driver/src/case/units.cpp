#include "case/units.hpp"

#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace cartwright::driver {
namespace {

struct Unit {
  std::string_view symbol;
  std::string_view si;
  double factor;
  double zero = 0;  ///< of a scale of temperature, in its own degrees above absolute zero
};

constexpr auto units = std::to_array<Unit>({{"m", "m", 1},
                                            {"km", "m", 1e3},
                                            {"cm", "m", 1e-2},
                                            {"mm", "m", 1e-3},
                                            {"um", "m", 1e-6},
                                            {"\u00B5m", "m", 1e-6},
                                            {"\u03BCm", "m", 1e-6},
                                            {"nm", "m", 1e-9},
                                            {"in", "m", 0.0254},
                                            {"ft", "m", 0.3048},
                                            {"s", "s", 1},
                                            {"sec", "s", 1},
                                            {"ms", "s", 1e-3},
                                            {"us", "s", 1e-6},
                                            {"\u00B5s", "s", 1e-6},
                                            {"\u03BCs", "s", 1e-6},
                                            {"ns", "s", 1e-9},
                                            {"min", "s", 60},
                                            {"h", "s", 3600},
                                            {"d", "s", 86400},
                                            {"Hz", "Hz", 1},
                                            {"kHz", "Hz", 1e3},
                                            {"MHz", "Hz", 1e6},
                                            {"kg", "kg", 1},
                                            {"g", "kg", 1e-3},
                                            {"W", "W", 1},
                                            {"mW", "W", 1e-3},
                                            {"kW", "W", 1e3},
                                            {"MW", "W", 1e6},
                                            {"J", "J", 1},
                                            {"kJ", "J", 1e3},
                                            {"MJ", "J", 1e6},
                                            {"Pa", "Pa", 1},
                                            {"mPa", "Pa", 1e-3},
                                            {"hPa", "Pa", 1e2},
                                            {"kPa", "Pa", 1e3},
                                            {"MPa", "Pa", 1e6},
                                            {"bar", "Pa", 1e5},
                                            {"mbar", "Pa", 1e2},
                                            {"atm", "Pa", 101325},
                                            {"psi", "Pa", 6894.757},
                                            {"cP", "Pa s", 1e-3},
                                            {"cSt", "m²/s", 1e-6},
                                            {"K", "K", 1},
                                            {"C", "K", 1, 273.15},
                                            {"°C", "K", 1, 273.15},
                                            {"℃", "K", 1, 273.15},
                                            {"degC", "K", 1, 273.15},
                                            {"F", "K", 5. / 9, 459.67},
                                            {"°F", "K", 5. / 9, 459.67}});

constexpr auto exponents = std::to_array<std::pair<std::string_view, int>>({{"2", 2},
                                                                            {"^2", 2},
                                                                            {"²", 2},
                                                                            {"3", 3},
                                                                            {"^3", 3},
                                                                            {"³", 3},
                                                                            {"-1", -1},
                                                                            {"^-1", -1},
                                                                            {"⁻¹", -1},
                                                                            {"-2", -2},
                                                                            {"^-2", -2},
                                                                            {"⁻²", -2},
                                                                            {"-3", -3},
                                                                            {"^-3", -3},
                                                                            {"⁻³", -3}});

bool is_ascii_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }

/// The longest with which `text` begins. Only a K may follow at once, as in W/mK.
const Unit* unit_at(std::string_view text) {
  const Unit* longest = nullptr;
  for (const Unit& unit : units) {
    if (!text.starts_with(unit.symbol)) continue;
    const char next = text.size() > unit.symbol.size() ? text[unit.symbol.size()] : ' ';
    if (next == '(' || (is_ascii_letter(next) && next != 'K')) continue;
    if (longest == nullptr || unit.symbol.size() > longest->symbol.size()) longest = &unit;
  }
  return longest;
}

/// Units that are multiplied and divided, as in "kJ/(kg K)".
struct Product {
  std::string typed;
  std::string si;
  double factor = 1;
  double zero = 0;  ///< if it is a scale of temperature alone
};

/// The one with which `text` begins. It may be empty.
Product product_at(std::string_view text) {
  Product product;
  std::string_view joint;
  for (int sign = 1; const Unit* unit = unit_at(text.substr(joint.size()));) {
    if (joint.find('/') != std::string_view::npos) sign = -1;
    text.remove_prefix(joint.size() + unit->symbol.size());
    const auto found = std::ranges::find_if(
        exponents, [&](const auto& exponent) { return text.starts_with(exponent.first); });
    const auto [power_typed, power] = found != exponents.end() ? *found : std::pair("", 1);
    text.remove_prefix(power_typed.size());
    product.zero = product.typed.empty() ? unit->zero : 0;
    product.typed += fmt::format("{}{}{}", joint, unit->symbol, power_typed);
    product.si += fmt::format("{}{}{}", joint, unit->si, power_typed);
    product.factor *= std::pow(unit->factor, sign * power);
    joint = text.substr(0, text.starts_with("·") ? 2 : text.find_first_not_of(" */.("));
  }
  if (product.typed.find('(') != std::string::npos) {
    product.typed += ')';
    product.si += ')';
  }
  return product;
}

std::string advice_on(double value, const Product& unit) {
  const std::string has =
      fmt::format("{:.10g} {} has a unit, which a case leaves out", value, unit.typed);
  const double si = (value + unit.zero) * unit.factor;
  if (unit.zero != 0) {
    return fmt::format(
        "{}; write {:.10g} if its temperatures are in K, or {:.10g} if all are in °C", has, si,
        si - 273.15);
  }
  const bool is_dynamic_viscosity = unit.si.starts_with("Pa") && unit.si.ends_with('s');
  return fmt::format(
      "{}, as its numbers are in SI units; write {:.10g} (for {}){}", has, si, unit.si,
      is_dynamic_viscosity ? " over the density, as the viscosity is kinematic" : "");
}

}  // namespace

std::optional<std::string> advice_on_unit(std::string_view text) {
  constexpr std::string_view digits = "0123456789.";
  constexpr std::string_view unicode_minus = "\u2212";
  for (std::size_t at = text.find_first_of(digits); at != std::string_view::npos;) {
    double value = 0;
    const char* end = std::from_chars(text.data() + at, text.data() + text.size(), value).ptr;
    const std::string_view before = text.substr(0, at);
    const std::size_t after = std::max<std::size_t>(end - text.data(), at + 1);
    const Product unit = product_at(trim(text.substr(after)));
    // After a comma or a sign of its own, it may be only the end of a number.
    if (before.ends_with(',') || before.ends_with(fmt::format("e{}", unicode_minus))) break;
    const bool is_fortran_exponent = unit.typed.size() > 1 && unit.typed[0] == 'd' &&
                                     text[after] == 'd' && !is_ascii_letter(unit.typed[1]);
    if (is_fortran_exponent) break;
    if (!unit.typed.empty())
      return advice_on(before == "-" || before == unicode_minus ? -value : value, unit);
    at = text.find_first_of(digits, after);
  }
  return std::nullopt;
}

}  // namespace cartwright::driver
