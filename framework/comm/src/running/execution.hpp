#pragma once

#include "running/local_work.hpp"
#include "running/mailbox.hpp"
#include "running/operation.hpp"

namespace cartwright::detail {

/// Runs a schedule on a call's buffers, as often as it is started.
class Execution : public Operation {
 public:
  Execution(Channel channel, const Schedule& schedule, Operands operands);

  /// Lets messages within a node bypass MPI where that is faster. The sizes of the messages must
  /// be known to agree. Collective.
  void open_mailboxes(const Machine& machine);

  [[nodiscard]] ScheduleSummary summary() const override { return summary_; }
  [[nodiscard]] Operands& operands() { return operands_; }

  /// The memory that this holds between runs.
  [[nodiscard]] std::size_t own_bytes() const { return own_bytes_; }

 protected:
  void load(const Schedule& schedule, Operands operands);

  void begin() override;
  bool advance(bool may_block) override;
  [[nodiscard]] bool has_duties() const override;
  void cancel() override;

 private:
  struct Transfer {
    int peer;
    std::size_t bytes;
    std::vector<Slice> parts = {};
    std::shared_ptr<std::byte> packed = nullptr;
    std::unique_ptr<Mailbox> mailbox = nullptr;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  struct Stage {
    std::vector<Transfer> sends;
    std::vector<Transfer> receives;
    LocalWork work;
  };

  std::vector<Transfer> transfers_for(const std::vector<Message>& messages, bool receiving);
  [[nodiscard]] bool lies_in_one_row(const Transfer& transfer) const;
  std::byte* row_of(Transfer& transfer);
  void pack(const Transfer& send, std::byte* row) const;
  void unpack(const Transfer& receive, const std::byte* row) const;

  void begin_stage(Stage& stage);
  bool finish_stage(Stage& stage, bool may_block);
  bool collect(Transfer& receive, bool may_block);

  Channel channel_;
  Operands operands_;
  std::vector<Stage> stages_;
  ScheduleSummary summary_;
  std::size_t own_bytes_ = 0;
  std::size_t last_stage_with_messages_ = 0;

  std::size_t stage_ = 0;
  std::size_t received_ = 0;  // in this stage
  std::size_t sent_ = 0;
};

/// Runs a pattern of few bytes to its end, on contiguous memory: buffer 1 is `send`, 2 `receive`.
void exchange_now(Channel channel, const Schedule& schedule, std::span<std::byte> send,
                  std::span<std::byte> receive = {});

}  // namespace cartwright::detail
