#include <cartwright/solvers/property.hpp>

#include "switches.hpp"

namespace cartwright {

Property Property::parse(std::string_view text, std::string setting, const FormulaNames& names) {
  Property property;
  property.formula_ =
      Expression(text, std::move(setting), names, detail::FormulaVariables::temperature);
  return property;
}

std::vector<double> Property::switches(Interval temperatures, std::size_t most) const {
  detail::Enclosure formula(formula_.program());
  std::vector<double> found;
  for (const Interval& at : detail::switches_across(
           formula, detail::cover_of({{}, {}, temperatures}), detail::time_variable, most))
    found.push_back(at.high);
  return found;
}

}  // namespace cartwright
