#include "running/execution.hpp"

#include <cartwright/error.hpp>

#include <cartwright/comm/blocking_section.hpp>
#include "data/mpi_types.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

// A mailbox costs two copies. MPI needs only one for a long message that is not packed.
constexpr std::size_t longest_plain_mail = std::size_t{1} << 15U;
constexpr std::size_t longest_packed_mail = std::size_t{1} << 23U;

}  // namespace

Execution::Execution(Channel channel, const Schedule& schedule, Operands operands)
    : channel_(std::move(channel)) {
  load(schedule, std::move(operands));
}

void Execution::load(const Schedule& schedule, Operands operands) {
  operands_ = std::move(operands);
  summary_ = schedule.summary();
  own_bytes_ = schedule.scratch_bytes;
  last_stage_with_messages_ = 0;
  stages_.clear();
  for (const auto& [sends, receives, steps, then] : schedule.rounds) {
    const bool has_messages = !sends.empty() || !receives.empty();
    if (has_messages) last_stage_with_messages_ = stages_.size();
    if (has_messages || !steps.empty()) {
      stages_.push_back({transfers_for(sends, /*receiving=*/false),
                         transfers_for(receives, /*receiving=*/true), LocalWork(steps, operands_)});
    }
    if (!then.empty()) stages_.push_back({{}, {}, LocalWork(then, operands_)});
  }
  operands_.settle(schedule.scratch_bytes);
  for (Stage& stage : stages_) stage.work.prepare(operands_);
}

std::vector<Execution::Transfer> Execution::transfers_for(const std::vector<Message>& messages,
                                                          bool receiving) {
  std::vector<Transfer> transfers;
  transfers.reserve(messages.size());
  for (const Message& message : messages) {
    std::vector<Slice>& parts =
        transfers.emplace_back(Transfer{message.peer, message.bytes()}).parts;
    for (const Slice& block : message.blocks) {
      if (!parts.empty() && block.follows(parts.back())) {
        parts.back().bytes += block.bytes;
      } else if (block.bytes > 0) {
        parts.push_back(block);
      }
    }
    const auto way = parts.size() == 1 ? Operands::Way::given_to_mpi : Operands::Way::copied;
    for (const Slice& part : parts) {
      receiving ? operands_.note_write(part, way) : operands_.note_read(part, way);
    }
  }
  return transfers;
}

void Execution::open_mailboxes(const Machine& machine) {
  const BlockingSection section(channel_.ranks->library.get(), channel_.ranks->may_serve);
  NodeMemory& memory = NodeMemory::of(*channel_.ranks);
  const int self = channel_.ranks->rank;
  const auto is_near = [&](const Transfer& transfer) {
    return machine.location(transfer.peer).node == machine.location(self).node &&
           memory.is_shared_with(transfer.peer);
  };
  const auto gains = [&](const Transfer& send) {
    return send.bytes <= (lies_in_one_row(send) ? longest_plain_mail : longest_packed_mail);
  };
  std::vector<Transfer*> sends;
  std::vector<Transfer*> receives;
  std::vector<std::size_t> sizes;
  for (Stage& stage : stages_) {
    for (Transfer& send : stage.sends) {
      if (!is_near(send)) continue;
      sends.push_back(&send);
      if (gains(send)) sizes.push_back(Mailbox::bytes_for(send.bytes));
    }
    for (Transfer& receive : stage.receives) {
      if (is_near(receive)) receives.push_back(&receive);
    }
  }

  // Each sender decides, and tells the receiver where the mailbox is, or that there is none.
  const std::vector<SharedPlace> allocated = memory.allocate(sizes);
  auto next = allocated.begin();
  std::vector<SharedPlace> told;
  std::vector<SharedPlace> heard(receives.size());
  Schedule telling{.algorithm = "direct", .rounds = {Round{}}};
  constexpr std::size_t each = sizeof(SharedPlace);
  for (Transfer* send : sends) {
    telling.rounds[0].sends.push_back({send->peer, {{1, told.size() * each, each}}});
    const SharedPlace place = told.emplace_back(gains(*send) ? *next++ : SharedPlace{});
    if (place.window == SharedPlace::nowhere) continue;
    send->mailbox =
        std::make_unique<Mailbox>(memory.address(self, place), send->bytes, Mailbox::End::sender);
    ++summary_.shared_memory_messages;
  }
  for (std::size_t i = 0; i < receives.size(); ++i) {
    telling.rounds[0].receives.push_back({receives[i]->peer, {{2, i * each, each}}});
  }
  exchange_now(channel_, telling, std::as_writable_bytes(std::span(told)),
               std::as_writable_bytes(std::span(heard)));
  for (std::size_t i = 0; i < receives.size(); ++i) {
    if (heard[i].window == SharedPlace::nowhere) continue;
    receives[i]->mailbox = std::make_unique<Mailbox>(memory.address(receives[i]->peer, heard[i]),
                                                     receives[i]->bytes, Mailbox::End::receiver);
  }
}

bool Execution::lies_in_one_row(const Transfer& transfer) const {
  return transfer.parts.size() == 1 && operands_.address(transfer.parts.front()) != nullptr;
}

std::byte* Execution::row_of(Transfer& transfer) {
  if (lies_in_one_row(transfer)) return operands_.address(transfer.parts.front());
  if (!transfer.packed && transfer.bytes > 0) {
    transfer.packed = allocate_on_host(transfer.bytes);
    own_bytes_ += transfer.bytes;
  }
  return transfer.packed.get();
}

void Execution::pack(const Transfer& send, std::byte* row) const {
  for (const Slice& part : send.parts) {
    operands_.read(part, row);
    row += part.bytes;
  }
}

void Execution::unpack(const Transfer& receive, const std::byte* row) const {
  for (const Slice& part : receive.parts) {
    operands_.write(part, row);
    row += part.bytes;
  }
}

void Execution::begin() {
  operands_.before_run();
  stage_ = 0;
  if (!stages_.empty()) begin_stage(stages_.front());
}

void Execution::begin_stage(Stage& stage) {
  received_ = sent_ = 0;
  MPI_Comm comm = channel_.lane->comm();
  for (Transfer& receive : stage.receives) {
    if (receive.mailbox) continue;
    const MpiBytes bytes(receive.bytes);
    MPI_Irecv(row_of(receive), bytes.count(), bytes.type(), receive.peer, channel_.tag, comm,
              &receive.request);
  }
  for (Transfer& send : stage.sends) {
    if (send.mailbox) {
      pack(send, send.mailbox->free_slot());
      send.mailbox->post();
      continue;
    }
    std::byte* row = row_of(send);
    if (send.packed) pack(send, row);
    const MpiBytes bytes(send.bytes);
    MPI_Isend(row, bytes.count(), bytes.type(), send.peer, channel_.tag, comm, &send.request);
  }
  stage.work.run(operands_);
}

bool Execution::collect(Transfer& receive, bool may_block) {
  if (receive.mailbox) {
    const std::byte* message = receive.mailbox->message();
    if (message == nullptr) return false;
    unpack(receive, message);
    receive.mailbox->take();
    return true;
  }
  MPI_Status status;
  bool truncated = false;
  if (!is_complete(receive.request, may_block, status, truncated)) return false;
  const std::size_t arrived = bytes_in(status);
  if (!truncated && arrived == receive.bytes) {
    if (receive.packed) unpack(receive, receive.packed.get());
    return true;
  }
  if (truncated) end_job_if_overrun(channel_.call, receive.peer, arrived, receive.bytes);
  fail(std::make_exception_ptr(InputError(fmt::format(
      "{}: rank {} has room for {} bytes from rank {}, which sent {}; give both ends the same size",
      channel_.call, channel_.ranks->rank, receive.bytes, receive.peer,
      truncated && arrived <= receive.bytes ? "more" : std::to_string(arrived)))));
  return true;
}

bool Execution::finish_stage(Stage& stage, bool may_block) {
  const auto blocking = [&] { return may_block && !is_winding_down(); };
  for (; received_ < stage.receives.size(); ++received_) {
    if (!collect(stage.receives[received_], blocking())) return false;
  }
  for (; sent_ < stage.sends.size(); ++sent_) {
    Transfer& send = stage.sends[sent_];
    MPI_Status status;
    bool truncated = false;
    // The next run must find room at once: this rank may block in MPI right after it starts.
    if (send.mailbox ? !send.mailbox->has_room()
                     : !is_complete(send.request, blocking(), status, truncated)) {
      return false;
    }
  }
  return true;
}

bool Execution::advance(bool may_block) {
  while (stage_ < stages_.size()) {
    if (!finish_stage(stages_[stage_], may_block)) return false;
    if (++stage_ < stages_.size()) begin_stage(stages_[stage_]);
  }
  operands_.after_run();
  return true;
}

bool Execution::has_duties() const { return stage_ < last_stage_with_messages_; }

void Execution::cancel() {
  if (stage_ >= stages_.size()) return;
  for (Transfer& receive : stages_[stage_].receives) {
    if (receive.request != MPI_REQUEST_NULL) MPI_Cancel(&receive.request);
  }
}

void exchange_now(Channel channel, const Schedule& schedule, std::span<std::byte> send,
                  std::span<std::byte> receive) {
  Operation::started(
      std::make_unique<Execution>(std::move(channel), schedule, Operands{send, receive}))
      .wait();
}

}  // namespace cartwright::detail
