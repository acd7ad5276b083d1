#pragma once

// The parts of report.html. Each function gives a whole section, or nothing if it has no content.

#include <cartwright/driver/report.hpp>

#include "report/plots.hpp"
#include "run/history.hpp"
#include "run/lines.hpp"
#include "run/transcript.hpp"

namespace cartwright::driver {

/// `html` under a heading, unless it is empty.
std::string section(std::string_view heading, const std::string& html);

/// Topics beside their texts.
std::string listing(const std::vector<PlanLine>& lines);

std::string results_section(const Measurements& measurements);

/// The `residuals` of a steady solve are exponents of 10.
std::string history_section(const History& history, const Measurements& measurements,
                            const Curve& residuals);

std::string lines_section(const std::vector<LineValues>& lines);

/// The last picture up to `step`, and a few before it.
std::string pictures_section(const std::filesystem::path& folder, std::int64_t step);

std::string time_section(const Summary& summary, const Grid& grid);

std::string placement_section(const Grid& grid);

}  // namespace cartwright::driver
