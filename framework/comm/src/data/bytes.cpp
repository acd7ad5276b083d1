#include <cartwright/detail/bytes.hpp>

#include <algorithm>
#include <deque>
#include <mutex>

namespace cartwright::detail {
namespace {

/// Long messages' memory, kept for the next ones. `free` gives it back to the system, and the page
/// faults then take several times as long as the message.
class Spares {
 public:
  struct Spare {
    std::unique_ptr<std::byte[]> data;
    std::size_t capacity;
  };

  /// Never destroyed, since a static object may hold a message.
  static Spares& all() {
    static Spares& spares = *new Spares;
    return spares;
  }

  Spare take(std::size_t wanted) {
    const std::scoped_lock lock(mutex_);
    const auto fits = [&](const Spare& spare) {
      return spare.capacity >= wanted && spare.capacity <= 2 * wanted;
    };
    const auto found = std::ranges::find_if(spares_, fits);
    if (found == spares_.end())
      return {std::make_unique_for_overwrite<std::byte[]>(wanted), wanted};
    Spare spare = std::move(*found);
    spares_.erase(found);
    bytes_ -= spare.capacity;
    return spare;
  }

  void keep(Spare spare) {
    if (spare.capacity > most_bytes) return;
    const std::scoped_lock lock(mutex_);
    bytes_ += spare.capacity;
    spares_.push_front(std::move(spare));
    for (; bytes_ > most_bytes; spares_.pop_back()) bytes_ -= spares_.back().capacity;
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{16} << 20U;

  std::mutex mutex_;          // a Future may end on any thread
  std::deque<Spare> spares_;  // the latest first
  std::size_t bytes_ = 0;
};

}  // namespace

void Bytes::grow(std::size_t count) {
  constexpr std::size_t room_for_a_label = 128;
  const std::size_t wanted = std::max(2 * capacity_, size_ + count + room_for_a_label);
  Bytes larger;
  if (wanted < shortest_kept) {
    larger.data_ = std::make_unique_for_overwrite<std::byte[]>(wanted);
    larger.capacity_ = wanted;
  } else {
    Spares::Spare spare = Spares::all().take(wanted);
    larger.data_ = std::move(spare.data);
    larger.capacity_ = spare.capacity;
  }
  larger.append(data_.get(), size_);
  *this = std::move(larger);
}

void Bytes::keep_memory() noexcept { Spares::all().keep({std::move(data_), capacity_}); }

}  // namespace cartwright::detail
