#pragma once

#include "running/execution.hpp"

namespace cartwright::detail {

/// The executions of a communicator's latest blocking calls. Building one takes several times as
/// long as running it on short blocks.
class ExecutionCache {
 public:
  /// Whether an execution for such a call serves others of the same sizes.
  static bool takes(const Call& call, const CommOptions& options);

  /// False if there is no execution for the call, or if it is due for a comparison in `ledger`,
  /// which may be null. Otherwise it is entered there.
  bool run(const Call& call, Algorithm algorithm, Ledger* ledger);

  void run_and_keep(const Call& call, const CallSummary& summary,
                    std::unique_ptr<Execution> execution);

 private:
  struct Key {
    Key(const Call& call, Algorithm chosen);
    bool operator==(const Key&) const = default;

    Collective collective;
    Algorithm algorithm;
    std::pair<int, Root::Group> root;
    std::size_t sizes[2];
    const DataKind* kinds[2];
    const ReductionKind* reduction;
  };
  struct Entry {
    Key key;
    std::uint64_t digest;
    std::unique_ptr<Execution> execution;
  };

  void run(std::vector<Entry>::iterator entry);

  std::vector<Entry> entries_;  // the oldest first
};

}  // namespace cartwright::detail
