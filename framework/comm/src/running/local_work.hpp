#pragma once

#include "running/operands.hpp"

namespace cartwright::detail {

/// The local steps of one round, made ready to run many times.
class LocalWork {
 public:
  /// Notes the steps' uses of the buffers.
  LocalWork(const std::vector<LocalStep>& steps, Operands& operands);

  /// After the operands are settled.
  void prepare(const Operands& operands);

  void run(const Operands& operands) const;

 private:
  /// From one strided array on the host to another, without a row between them.
  struct StridedCopy {
    Runs runs;
    CopyEnds ends;
    std::optional<CopyEnds> twin = {};
  };

  void add_strided_copy(const StridedCopy& copy);

  std::vector<LocalStep> steps_;
  std::vector<StridedCopy> strided_copies_;
  std::optional<DeviceCopies> device_copies_;
};

}  // namespace cartwright::detail
