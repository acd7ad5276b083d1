#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/driver/report.hpp>

namespace cartwright::driver {

/// Whether `text` begins as a run's report does.
bool begins_a_report(std::string_view text);

/// report.html: one file with no script, which loads nothing else.
class ReportPage {
 public:
  /// `sections` follow the outcome and the warnings.
  ReportPage(const Job& job, const Summary& summary, const Grid& grid, std::string sections);

  /// With the warnings so far, and with the `failure` that ended the run, unless that is empty.
  [[nodiscard]] std::string html(const std::string& failure) const;

 private:
  std::string title_;
  std::string subtitle_;
  std::string shortfall_;  // why the run did not get to its goal
  std::string key_figures_;
  std::string sections_;
};

}  // namespace cartwright::driver
