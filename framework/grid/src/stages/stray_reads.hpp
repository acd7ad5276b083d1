#pragma once

#include <cartwright/detail/stage_state.hpp>

namespace cartwright::detail {

/// Looks whether a kernel of some stages has read what it may not. A StrayRead counts through the
/// inputs of all of them.
class StrayWatch {
 public:
  /// Before the kernels run.
  explicit StrayWatch(std::span<const StageState> stages);

  /// Now and then asks whether there is a stray read to report, so that a long `iterate` does not
  /// run to its end first. Collective.
  [[nodiscard]] bool ends_early(std::int64_t passes_left) const;

  /// Throws on all ranks if there was one on any. Collective.
  void report() const;

 private:
  [[nodiscard]] StrayRead stray_read() const;
  [[nodiscard]] bool has_strayed() const;

  std::span<const StageState> stages_;
  const AnyField& first_;
};

/// The first output, or else the first input. Its settings hold for the call.
inline const AnyField& first_field_of(const StageState& stage) {
  return stage.outputs.empty() ? stage.inputs.front().field : stage.outputs.front().field;
}

}  // namespace cartwright::detail
