#pragma once

#include <cartwright/io/hdf5.hpp>

#include "common/measurement.hpp"

#include <filesystem>
#include <string>

namespace cartwright::app {

/// A CSV file of measurements against time. It only ever holds whole rows.
class History {
 public:
  explicit History(std::filesystem::path path) : path_(std::move(path)) {}

  void add(const Moment& moment, const Measurements& measurements);

  /// Writes the rows that were added since the last call.
  void flush();

 private:
  std::filesystem::path path_;
  std::string pending_;
  std::uintmax_t written_bytes_ = 0;
};

}  // namespace cartwright::app
