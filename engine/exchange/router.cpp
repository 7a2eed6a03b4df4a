#include "freshet/engine/exchange/router.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/exchange/partitioner.hpp"

namespace freshet::engine {
namespace {

/// Numbers a subtask of an operator or an edge.
std::uint64_t number(std::uint64_t owner, std::uint32_t subtask) {
  return (owner * max_parallelism) + subtask;
}

/// At most this many channels have an end in one slot.
std::size_t channels_per_slot(const JobGraph& graph) {
  std::size_t count = 1;
  for (const Edge& edge : graph.edges) {
    if (graph.vertex_of[edge.from] == graph.vertex_of[edge.to]) continue;
    count += edge.exchange == Exchange::forward
                 ? 1
                 : graph.operators[edge.from].parallelism + graph.operators[edge.to].parallelism;
  }
  return count;
}

}  // namespace

Router::Router(const JobGraph& graph, Placement placement, std::size_t channel_bytes, Send send)
    : graph_(graph), placement_(std::move(placement)), send_(std::move(send)) {
  const auto slots = std::ranges::count(placement_.worker_of_slot, placement_.self);
  const std::size_t channels = channels_per_slot(graph) * std::max<std::size_t>(slots, 1);
  window_bytes_ = std::max<std::size_t>(channel_bytes / channels, 1);
}

std::vector<Channel*> Router::channels_from(std::size_t edge, std::uint32_t producer) {
  const Edge& link = graph_.edges[edge];
  std::vector<Channel*> channels;
  for (const std::uint32_t consumer :
       counterparts(link.exchange, producer, graph_.operators[link.from].parallelism,
                    graph_.operators[link.to].parallelism)) {
    channels.push_back(&channel(edge, producer, consumer));
  }
  return channels;
}

std::map<std::uint32_t, Channel*> Router::channels_into(std::size_t edge, std::uint32_t consumer) {
  const Edge& link = graph_.edges[edge];
  std::map<std::uint32_t, Channel*> channels;
  for (const std::uint32_t producer :
       counterparts(link.exchange, consumer, graph_.operators[link.to].parallelism,
                    graph_.operators[link.from].parallelism)) {
    channels[producer] = &channel(edge, producer, consumer);
  }
  return channels;
}

EventInbox& Router::open_inbox(OperatorId id, std::uint32_t subtask, const Signal& wake) {
  return inboxes_.try_emplace(number(id, subtask), wake).first->second;
}

AlignmentMember& Router::join_group(OperatorId source, const Signal& wake) {
  const std::string& name = graph_.operators[source].alignment->group;
  OperatorId first = source;
  std::set<std::uint32_t> peers;
  for (OperatorId id = 0; id < graph_.operators.size(); ++id) {
    const OperatorNode& node = graph_.operators[id];
    if (!node.alignment || node.alignment->group != name) continue;
    first = std::min(first, id);
    peers.insert(placement_.worker_of_slot.begin(),
                 placement_.worker_of_slot.begin() + node.parallelism);
  }
  peers.erase(placement_.self);

  const auto announce = [this, first, peers](Timestamp progress) {
    for (const std::uint32_t peer : peers) {
      ByteWriter frame = start_frame(FrameKind::progress, first);
      frame.write_fixed(placement_.self);
      frame.write_fixed(progress.time_since_epoch().count());
      send_(peer, frame.take());
    }
  };
  AlignmentGroup& group = groups_.try_emplace(first, announce).first->second;
  for (const std::uint32_t peer : peers) group.set_peer(peer, no_timestamp);
  return group.add_member(wake);
}

void Router::send_event(OperatorId to, std::uint32_t subtask, Event event) {
  const OperatorNode& node = graph_.operators[to];
  if (subtask >= node.parallelism) {
    throw Error(std::format("'{}' has no subtask with the index {}", node.name, subtask));
  }
  if (is_local(subtask)) {
    inboxes_.at(number(to, subtask)).push(std::move(event));
    return;
  }
  ByteWriter frame = start_frame(FrameKind::event, number(to, subtask));
  frame.write_fixed(event.sender);
  frame.write_fixed(event.sender_subtask);
  frame.write_raw(event.payload);
  send_(placement_.worker_of_slot[subtask], frame.take());
}

void Router::receive(std::string frame) {
  ByteReader in(frame);
  const auto kind = static_cast<FrameKind>(in.read_fixed<std::uint8_t>());
  const std::uint64_t addressee = in.read_varint();
  if (kind == FrameKind::event) {
    inboxes_.at(addressee).push(
        {in.read_fixed<OperatorId>(), in.read_fixed<std::uint32_t>(), std::string(in.rest())});
  } else if (kind == FrameKind::progress) {
    const auto peer = in.read_fixed<std::uint32_t>();
    groups_.at(addressee).set_peer(peer, Timestamp(Duration(in.read_fixed<Duration::rep>())));
  } else {
    const std::size_t body = frame.size() - in.rest().size();
    channels_.at(addressee).receive_frame(kind, std::move(frame), body);
  }
}

Channel& Router::channel(std::size_t edge, std::uint32_t producer, std::uint32_t consumer) {
  SendFrame remote;
  if (const std::uint32_t other = is_local(producer) ? consumer : producer; !is_local(other)) {
    remote = std::bind_front(send_, placement_.worker_of_slot[other]);
  }
  const std::uint64_t id = number(number(edge, producer), consumer);
  return channels_.try_emplace(id, id, *graph_.edges[edge].prototype, window_bytes_, remote)
      .first->second;
}

}  // namespace freshet::engine
