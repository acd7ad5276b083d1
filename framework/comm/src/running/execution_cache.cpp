#include "running/execution_cache.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

constexpr std::size_t most_entries = 8;
constexpr std::size_t most_bytes_per_entry = std::size_t{1} << 22U;

}  // namespace

ExecutionCache::Key::Key(const Call& call, Algorithm chosen)
    : collective(call.collective),
      algorithm(chosen),
      root(call.root.rank(), call.root.group()),
      sizes{call.send.bytes, call.receive.bytes},
      kinds{call.send.kind, call.receive.kind},
      reduction(call.reduction.kind) {}

bool ExecutionCache::takes(const Call& call, const CommOptions& options) {
  const Signature& signature = signature_of(call.collective);
  return signature.is_regular() && options.checks != Checks::all && !options.all_on_device &&
         call.send.in_wire_order && call.receive.in_wire_order &&
         (call.collective == Collective::bcast || !may_overlap(call.send, call.receive));
}

bool ExecutionCache::run(const Call& call, Algorithm algorithm, Ledger* ledger) {
  const auto entry = std::ranges::find(entries_, Key(call, algorithm), &Entry::key);
  if (entry == entries_.end() || (ledger != nullptr && !ledger->try_enter(entry->digest)))
    return false;
  entry->execution->operands().rebind(call);
  run(entry);
  return true;
}

void ExecutionCache::run_and_keep(const Call& call, const CallSummary& summary,
                                  std::unique_ptr<Execution> execution) {
  entries_.push_back({Key(call, summary.algorithm), summary.digest(), std::move(execution)});
  run(std::prev(entries_.end()));
  if (entries_.back().execution->own_bytes() > most_bytes_per_entry) entries_.pop_back();
  if (entries_.size() > most_entries) entries_.erase(entries_.begin());
}

void ExecutionCache::run(std::vector<Entry>::iterator entry) {
  try {
    entry->execution->start();
    entry->execution->wait();
  } catch (...) {
    Operation::retire(std::move(entry->execution));
    entries_.erase(entry);
    throw;
  }
}

}  // namespace cartwright::detail
