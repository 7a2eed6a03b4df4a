#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "freshet/engine/exchange/alignment.hpp"
#include "freshet/engine/exchange/channel.hpp"
#include "freshet/engine/exchange/event_inbox.hpp"
#include "freshet/engine/graph/job_graph.hpp"

namespace freshet::engine {

/// Which worker runs what. Subtask i of every operator is in slot i.
struct Placement {
  std::vector<std::uint32_t> worker_of_slot;
  std::uint32_t self = 0;
};

/// Connects one worker's tasks with each other and with those of other workers, so that no task
/// knows where another runs. First the tasks ask for their ends, on one thread; after that
/// send_event() and receive() may be called from any.
class Router {
 public:
  using Send = std::function<void(std::uint32_t worker, std::string frame)>;

  /// All channels together get about `channel_bytes` of credit.
  Router(const JobGraph& graph, Placement placement, std::size_t channel_bytes, Send send);

  /// The channels of an edge from one producer, by consumer.
  std::vector<Channel*> channels_from(std::size_t edge, std::uint32_t producer);
  /// The channels of an edge into one consumer, each with its producer.
  std::map<std::uint32_t, Channel*> channels_into(std::size_t edge, std::uint32_t consumer);
  EventInbox& open_inbox(OperatorId id, std::uint32_t subtask, const Signal& wake);
  /// For a source that has an alignment.
  AlignmentMember& join_group(OperatorId source, const Signal& wake);

  void send_event(OperatorId to, std::uint32_t subtask, Event event);

  /// Delivers a frame from another worker. Throws if it is damaged.
  void receive(std::string frame);

 private:
  Channel& channel(std::size_t edge, std::uint32_t producer, std::uint32_t consumer);
  [[nodiscard]] bool is_local(std::uint32_t slot) const {
    return placement_.worker_of_slot[slot] == placement_.self;
  }

  const JobGraph& graph_;
  Placement placement_;
  Send send_;
  std::size_t window_bytes_;
  std::map<std::uint64_t, Channel> channels_;
  std::map<std::uint64_t, EventInbox> inboxes_;
  /// By the first source of each.
  std::map<std::uint64_t, AlignmentGroup> groups_;
};

}  // namespace freshet::engine
