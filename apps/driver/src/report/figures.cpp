// The history, the lines and the pictures.

#include <cartwright/files.hpp>
#include <cartwright/io/detail/ticks.hpp>
#include <cartwright/io/picture.hpp>
#include <cartwright/solvers/space.hpp>

#include "report/sections.hpp"
#include "run/result_files.hpp"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>

#include <algorithm>

namespace cartwright::driver {
namespace {

std::string figures(const std::string& html, const char* layout = "plots") {
  return html.empty() ? "" : fmt::format("<div class=\"{}\">\n{}</div>\n", layout, html);
}

std::string note_of_the_rest(std::size_t count, const char* what, const char* files) {
  return count == 0 ? ""
                    : fmt::format("<p class=\"note\">{} more {} in {}.</p>", count, what, files);
}

std::string plots_of(const LineValues& along) {
  const Line& line = along.line;
  const detail::LengthUnit unit = detail::unit_for_length(along.distance(line.points.size() - 1));
  const Point start = 1 / unit.meters * line.points.front();
  PlotSet set(along.quantities, fmt::format("distance from {} ({})",
                                            describe_place(start, along.dimension), unit.name));
  for (std::size_t i = 0; i < line.points.size(); ++i)
    set.add(along.distance(i) / unit.meters, along.values[i]);
  std::string html;
  for (Plot plot : set.plots()) {
    plot.title = line.name + ": " + plot.title;
    html += plot.html();
  }
  return html;
}

/// Empty if the file is no picture of a run.
std::string embedded(const std::filesystem::path& file) {
  constexpr std::size_t most_picture_bytes = 1 << 22;
  const std::string bytes = first_bytes(file, most_picture_bytes);
  if (!begins_a_picture(bytes)) return "";
  return fmt::format(
      "<img alt=\"{}\" src=\"data:image/png;base64,{}\">\n", file.filename().string(),
      YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
}

}  // namespace

std::string history_section(const History& history, const Measurements& measurements,
                            const Curve& residuals) {
  PlotSet set(measurements, "time (s)");
  history.replay(measurements,
                 [&](double time, std::span<const double> values) { set.add(time, values); });
  std::string html;
  for (const Plot& plot : set.plots()) html += plot.varies() ? plot.html() : "";
  const std::size_t left_out = html.empty() ? 0 : set.left_out();
  const Plot convergence{"residual", "iteration", "", {residuals}, /*is_logarithmic=*/true};
  if (convergence.varies()) html += convergence.html();
  return section("History",
                 figures(html) + note_of_the_rest(left_out, "results are", history_name));
}

std::string lines_section(const std::vector<LineValues>& lines) {
  constexpr std::size_t most_lines = 40;
  const std::size_t shown = std::min(lines.size(), most_lines);
  std::string html;
  for (const LineValues& line : std::span(lines).first(shown)) html += plots_of(line);
  return section(
      "Lines", figures(html) + note_of_the_rest(lines.size() - shown, "lines are", "their files"));
}

std::string pictures_section(const std::filesystem::path& folder, std::int64_t step) {
  constexpr std::size_t most_earlier = 6;
  constexpr std::size_t bytes_for_earlier = 1'500'000;
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() == ".png" && step_of(file).value_or(step + 1) <= step)
      files.push_back(file);
  }
  if (files.empty()) return "";
  std::ranges::sort(files, {}, step_of);
  const std::string last = embedded(files.back());
  files.pop_back();
  const std::size_t count =
      std::min({files.size(), most_earlier, bytes_for_earlier / (last.size() + 1)});
  std::string earlier;
  for (std::size_t i = 0; i < count; ++i) earlier += embedded(files[i * files.size() / count]);
  return section("Pictures",
                 last + figures(earlier, "frames") +
                     note_of_the_rest(files.size() - count, "pictures are", "the folder"));
}

}  // namespace cartwright::driver
