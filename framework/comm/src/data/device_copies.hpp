#pragma once

#include "data/strided_copy.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace cartwright::detail {

/// Copies between strided arrays on the device, all made by one kernel. None may write what another
/// reads or writes.
class DeviceCopies {
 public:
  struct Copy {
    Runs runs;
    CopyEnds ends;
    std::int64_t first_word = 0;  // among those of all copies; this class sets it
  };

  DeviceCopies() = default;
  explicit DeviceCopies(std::vector<Copy> copies);

  /// On the default instance. It does not wait.
  void launch() const;

 private:
  template <class Word>
  void launch_with() const;

  std::vector<Copy> copies_;
  std::shared_ptr<std::byte> on_device_;  // the same, if there are several
  std::size_t word_bytes_ = 1;
  std::int64_t words_ = 0;
};

}  // namespace cartwright::detail
