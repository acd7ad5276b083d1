#include <cartwright/text.hpp>

#include "report/sections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace cartwright::driver {
namespace {

constexpr std::size_t most_table_rows = 200;

/// Where `key` is in `keys`, to which it is added if it is new.
std::size_t index_in(std::vector<std::string>& keys, const std::string& key) {
  const auto index = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
  if (index == keys.size()) keys.push_back(key);
  return index;
}

std::string quantity_of(const Measurement& each) {
  return xml_escaped(Measurement{"", "", each.quantity, 0, "", each.axis}.label());
}

std::string value_of(const Measurement& each) {
  return std::isnan(each.value) ? "no value" : fmt::format("{:.6g}", each.value);
}

std::string table_of_the_domain(const Measurements& all) {
  std::string rows;
  for (const Measurement& each : all) {
    if (!each.group.empty()) continue;
    rows += fmt::format("<tr><th>{}</th><td>{}</td><td class=\"unit\">{}</td></tr>\n",
                        quantity_of(each), value_of(each), xml_escaped(each.unit));
  }
  return "<div><table><thead><tr><th colspan=\"3\">whole "
         "domain<small></small></th></tr></thead>\n" +
         rows + "</table></div>\n";
}

/// A row for each name, and a column for each quantity.
std::string table_of_group(const Measurements& all, const std::string& group) {
  std::vector<std::string> names;
  std::vector<std::string> headings;
  std::map<std::pair<std::size_t, std::size_t>, std::string> cells;
  bool is_complete = true;
  for (const Measurement& each : all) {
    if (each.group != group) continue;
    if (names.size() == most_table_rows && std::ranges::count(names, each.name) == 0) {
      is_complete = false;
      continue;
    }
    const std::string heading =
        fmt::format("<th>{}<small>{}</small></th>", quantity_of(each), xml_escaped(each.unit));
    cells[{index_in(names, each.name), index_in(headings, heading)}] = value_of(each);
  }
  std::string html = fmt::format("<div><table><thead><tr><th>{}</th>{}</tr></thead>\n",
                                 xml_escaped(group), fmt::join(headings, ""));
  for (std::size_t row = 0; row < names.size(); ++row) {
    html += fmt::format("<tr><th>{}</th>", xml_escaped(names[row]));
    for (std::size_t column = 0; column < headings.size(); ++column)
      html += fmt::format("<td>{}</td>", cells[{row, column}]);
    html += "</tr>\n";
  }
  return html + "</table>" +
         (is_complete ? "" : "<p class=\"note\">The others are in summary.json.</p>") + "</div>\n";
}

}  // namespace

std::string results_section(const Measurements& measurements) {
  std::vector<std::string> groups;
  for (const Measurement& each : measurements) index_in(groups, each.group);
  std::string html;
  for (const std::string& group : groups)
    html += group.empty() ? table_of_the_domain(measurements) : table_of_group(measurements, group);
  return section("Results", html.empty() ? "" : "<div class=\"tables\">" + html + "</div>");
}

}  // namespace cartwright::driver
