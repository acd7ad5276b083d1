#pragma once

#include "running/node_memory.hpp"

#include <new>

namespace cartwright::detail {

/// One end of a channel in shared memory for messages of one size. The sender packs into it and the
/// receiver unpacks from it. Its two slots take turns, so a sender may be one exchange ahead.
class Mailbox {
 public:
  enum class End { sender, receiver };

  static std::size_t bytes_for(std::size_t message_bytes) {
    return sizeof(Header) + slots * slot_bytes(message_bytes);
  }

  /// The sender's end must be made first.
  Mailbox(std::byte* block, std::size_t message_bytes, End end)
      : header_(end == End::sender ? new(block) Header : reinterpret_cast<Header*>(block)),
        slots_(block + sizeof(Header)),
        slot_bytes_(slot_bytes(message_bytes)) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    if (mpi_is_running()) --header_->lease.users;
  }

  [[nodiscard]] bool has_room() const {
    return count_ < header_->taken.load(std::memory_order_acquire) + slots;
  }
  [[nodiscard]] std::byte* free_slot() const { return slot(); }  // if it has room
  void post() { header_->posted.store(++count_, std::memory_order_release); }

  /// Null until the next message is there.
  [[nodiscard]] const std::byte* message() const {
    return header_->posted.load(std::memory_order_acquire) > count_ ? slot() : nullptr;
  }
  void take() { header_->taken.store(++count_, std::memory_order_release); }

 private:
  static constexpr std::size_t slots = 2;
  static constexpr std::size_t line = NodeMemory::line_bytes;

  struct Header {
    NodeMemory::Lease lease;
    alignas(line) std::atomic<std::uint64_t> posted{0};
    alignas(line) std::atomic<std::uint64_t> taken{0};
  };
  static_assert(std::atomic<std::uint64_t>::is_always_lock_free, "processes share no locks");

  static std::size_t slot_bytes(std::size_t bytes) { return (bytes + line - 1) / line * line; }
  [[nodiscard]] std::byte* slot() const { return slots_ + count_ % slots * slot_bytes_; }

  Header* header_;
  std::byte* slots_;
  std::size_t slot_bytes_;
  std::uint64_t count_ = 0;  // of the messages that this end is done with
};

}  // namespace cartwright::detail
