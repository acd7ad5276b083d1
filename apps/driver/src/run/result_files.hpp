#pragma once

// Which files a run wrote. A name alone does not tell, as the user may have chosen it too.

#include <cartwright/comm/communicator.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cartwright::driver {

inline constexpr const char* summary_name = "summary.json";
inline constexpr const char* history_name = "history.csv";
inline constexpr const char* series_name = "fields.xmf";
inline constexpr const char* checkpoint_name = "checkpoint.h5";
inline constexpr const char* report_name = "report.html";

std::string picture_name(std::int64_t step);
std::string line_file_name(const std::string& line);

/// Whether it has the name of a file that tells how a run ended, which a restart makes obsolete.
bool is_of_the_end(const std::filesystem::path& file);

/// Of a file with the name of a snapshot or a picture.
std::optional<std::int64_t> step_of(const std::filesystem::path& file);

/// Whether it is a part of a result, or a file that MPI keeps beside an open one.
bool is_left_by_a_kill(const std::filesystem::path& file);

/// Whether it is such a file, or has both the name and the content of a result. `alone` holds only
/// the calling rank.
bool is_from_a_run(const Communicator& alone, const std::filesystem::path& file);

}  // namespace cartwright::driver
