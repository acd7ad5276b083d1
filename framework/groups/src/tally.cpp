#include "tally.hpp"

#include <cartwright/comm/member_error.hpp>
#include <cartwright/detail/group_combiners.hpp>

#include "registry.hpp"

#include <algorithm>

namespace cartwright::detail {

void check_same_length(std::size_t left, std::size_t right) {
  if (left == right) return;
  throw std::length_error("results of the lengths " + std::to_string(left) + " and " +
                          std::to_string(right) + " cannot be combined element by element");
}

MemberFailure MemberFailure::current(int member) {
  try {
    throw;
  } catch (const std::exception& failure) {
    return {member, failure.what()};
  } catch (...) {
    return {member, "an exception of unknown type"};
  }
}

std::exception_ptr MemberFailure::exception() const {
  return std::make_exception_ptr(MemberError(member, message));
}

Tally::Tally(int member, Bytes value, FunctionId combiner) {
  runs_.push_back({member, member + 1, combiner, std::move(value)});
}

Bytes Tally::message() const {
  Bytes bytes;
  Packer archive(bytes);
  archive(failure_.has_value(), runs_.size());
  if (failure_) archive(failure_->member, failure_->message);
  for (const auto& [first, end, combiner, value] : runs_) {
    archive(first, end, combiner, value.size());
    archive.put(value.span().data(), value.size());
  }
  return bytes;
}

Tally Tally::read(std::span<const std::byte> message) {
  Unpacker archive(message);
  bool has_failed = false;
  std::size_t count = 0;
  archive(has_failed, count);
  Tally tally;
  if (has_failed) {
    MemberFailure& failure = tally.failure_.emplace();
    archive(failure.member, failure.message);
  }
  tally.runs_.resize(count);
  for (auto& [first, end, combiner, value] : tally.runs_) {
    archive(first, end, combiner, count);
    archive.get(value.extend(count), count);
  }
  return tally;
}

void Tally::add(Tally other) {
  if (other.failure_ && (!failure_ || other.failure_->member < failure_->member))
    failure_ = std::move(other.failure_);
  std::ranges::move(other.runs_, std::back_inserter(runs_));
}

void Tally::fold(int self) {
  std::vector<Run> runs = std::exchange(runs_, {});
  if (failure_) return;
  std::ranges::sort(runs, {}, &Run::first);
  try {
    for (Run& run : runs) {
      if (!runs_.empty()) {
        Run& last = runs_.back();
        if (run.combiner != last.combiner) {
          throw std::runtime_error("members " + std::to_string(last.first) + " and " +
                                   std::to_string(run.first) +
                                   " combine one call's results by different functions or types");
        }
        const Combiner combiner = combiner_with(run.combiner);
        if (combiner.is_commutative || last.end == run.first) {
          last.value = combiner.combine(last.value.span(), run.value.span());
          last.end = run.end;
          continue;
        }
      }
      runs_.push_back(std::move(run));
    }
  } catch (...) {
    *this = Tally(MemberFailure::current(self));
  }
}

Outcome Tally::outcome() && {
  if (failure_) return {.is_ready = true, .failure = failure_->exception()};
  return {.is_ready = true, .value = std::move(runs_.at(0).value)};
}

}  // namespace cartwright::detail
