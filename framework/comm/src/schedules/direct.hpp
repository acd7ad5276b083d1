#pragma once

#include "schedules/schedule.hpp"

namespace cartwright::detail {

/// Every block goes straight to its peer, all in one round. Short blocks for the same peer share a
/// message. The blocks that a rank sends to itself must be as long as those that receive them.
Schedule direct_schedule(const Pattern& pattern);

}  // namespace cartwright::detail
