#include "report/page.hpp"

#include <cartwright/driver/program.hpp>
#include <cartwright/text.hpp>
#include <cartwright/version.hpp>

#include "report/sections.hpp"
#include "run/progress.hpp"

#include <fmt/format.h>

namespace cartwright::driver {
namespace {

constexpr std::string_view opening = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="Cartwright">
)";

constexpr std::string_view style = R"(
body { margin: 0; background: #f3f4f6; color: #1f2430; font: 15px/1.45 system-ui, sans-serif }
main { max-width: 1120px; margin: auto; padding: 28px 20px; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px }
h2 { margin: 0 0 12px; font-size: 18px }
h1 span { margin-left: 10px; padding: 3px 11px; border-radius: 20px; font-size: 14px; vertical-align: middle }
header p { margin: 4px 0 0 }
header p, small, dt, .note, .unit, .keys span { color: #5d6574; font-weight: normal }
section, .keys div { background: #fff; border: 1px solid #dfe2e8; border-radius: 8px }
section { margin-top: 16px; padding: 16px 20px }
.good { background: #d7f2e3; color: #0b5c36 }
.short { background: #fff3d1; color: #684600 }
.bad { background: #fde1de; color: #8f1d12 }
p.short, p.bad { margin: 8px 0 0; padding: 8px 12px; border-radius: 6px }
.keys { display: flex; flex-wrap: wrap; gap: 12px; margin-top: 16px }
.keys div { flex: 1 1 120px; padding: 10px 20px }
.keys b { display: block; font-size: 21px; font-weight: 600 }
.note { margin: 8px 0 0; font-size: 13px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 3px 24px; margin: 0 }
dd { margin: 0 }
.tables { display: flex; flex-wrap: wrap; gap: 20px 48px }
.tables div { max-width: 100%; overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: 4px 0 4px 20px; border-bottom: 1px solid #eceef2; text-align: right }
th { font-weight: normal; vertical-align: top }
th:first-child { padding-left: 0; text-align: left }
thead th { border-color: #9aa1ae; font-weight: 600 }
th small { display: block; min-height: 1.45em }
td.unit { padding-left: 8px; text-align: left }
figure { margin: 0; break-inside: avoid }
img { display: block; max-width: 100%; margin: auto }
.plots, .frames { display: grid; gap: 20px 28px }
.plots { grid-template-columns: repeat(auto-fill, minmax(min(400px, 100%), 1fr)) }
.frames { grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); margin-top: 12px }
.plots figcaption { font-weight: 600 }
svg { display: block }
text { fill: #4a5160; font-size: 12px; text-anchor: middle }
text.y { text-anchor: end; dominant-baseline: central }
path { fill: none }
.grid { stroke: #eceef2 }
.axes { stroke: #9aa1ae }
.curve { stroke-width: 1.8; stroke-linejoin: round; stroke-linecap: round }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 6px 0 0; font-size: 13px }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px }
.bar { display: flex; height: 20px; border-radius: 4px; overflow: hidden }
.blocks { display: flex; flex-wrap: wrap; gap: 16px; margin-top: 14px; overflow-x: auto; font-size: 13px }
.blocks text { fill: #fff; dominant-baseline: central }
i { print-color-adjust: exact }
)";

std::string paragraph(const char* kind, const std::string& text) {
  return text.empty() ? "" : fmt::format("<p class=\"{}\">{}</p>\n", kind, xml_escaped(text));
}

std::string shortfall_of(const Job& job, const Summary& summary) {
  if (summary.stopped_by)
    return *summary.stopped_by + " stopped the run; add --restart to go on from there.";
  const bool has_other_goal = job.stop.end || job.stop.steps;
  return job.stop.steady && !summary.converged && !has_other_goal
             ? "The steady state was not reached."
             : "";
}

std::string key_figures_of(const Summary& summary, const Grid& grid) {
  std::string html;
  const auto add = [&](const char* name, const std::string& value) {
    html += fmt::format("<div><span>{}</span><b>{}</b></div>", name, value);
  };
  if (summary.counts_iterations) {
    add("iterations", std::to_string(summary.iterations));
  } else {
    add("time reached", fmt::format("{:.6g} s", summary.moment.time));
    add("steps", std::to_string(summary.moment.step));
  }
  if (summary.residual) add("residual", fmt::format("{:.2g}", *summary.residual));
  add("cells", std::to_string(grid.domain().size()));
  add("ranks", std::to_string(grid.comm().size()));
  add("wall time", format_duration(summary.total_seconds()));
  return html;
}

std::string warnings_section() {
  constexpr std::size_t most_shown = 100;
  const std::vector<std::string>& all = transcript().warnings;
  std::string html;
  for (const std::string& text : std::span(all).first(std::min(all.size(), most_shown)))
    html += paragraph("short", text);
  if (all.size() > most_shown)
    html += paragraph("note", fmt::format("{} more were printed.", all.size() - most_shown));
  return section("Warnings", html);
}

}  // namespace

bool begins_a_report(std::string_view text) { return text.starts_with(opening); }

std::string section(std::string_view heading, const std::string& html) {
  return html.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", heading, html);
}

std::string listing(const std::vector<PlanLine>& lines) {
  std::string html;
  for (const auto& [topic, text] : lines)
    html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", xml_escaped(topic), xml_escaped(text));
  return html.empty() ? "" : "<dl>" + html + "</dl>";
}

ReportPage::ReportPage(const Job& job, const Summary& summary, const Grid& grid,
                       std::string sections)
    : title_(job.options.case_file.stem()),
      subtitle_(fmt::format("{}, Cartwright {}", job.program.name, version())),
      shortfall_(shortfall_of(job, summary)),
      key_figures_(key_figures_of(summary, grid)),
      sections_(std::move(sections)) {}

std::string ReportPage::html(const std::string& failure) const {
  const char* outcome = !failure.empty()     ? R"(<span class="bad">failed</span>)"
                        : shortfall_.empty() ? R"(<span class="good">finished</span>)"
                                             : R"(<span class="short">unfinished</span>)";
  return fmt::format(
      R"({0}<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{1}</title>
<style>{2}</style>
</head>
<body><main>
<header><h1>{1}{3}</h1><p>{4}</p></header>
{5}{6}<div class="keys">{7}</div>
{8}{9}</main></body>
</html>
)",
      opening, xml_escaped(title_), style, outcome, xml_escaped(subtitle_),
      paragraph("bad", failure), paragraph("short", failure.empty() ? shortfall_ : ""),
      key_figures_, warnings_section(), sections_);
}

}  // namespace cartwright::driver
