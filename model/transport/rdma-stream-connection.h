// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_STREAM_CONNECTION_H
#define RDMA_STREAM_CONNECTION_H

#include "rdma-stream-framing.h"
#include "rdma-stream-transport.h"

#include "ns3/rdma-delay-line.h"
#include "ns3/sequence-number.h"
#include "ns3/tcp-header.h"
#include "ns3/tcp-socket-base.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Either end of a StreamTransport's connection: turns messages into records on a socket, and back.
 */
class StreamConnection : public Connection
{
  public:
    /// @param onCompletion Empty at the end that accepted the connection.
    StreamConnection(StreamTransport& transport,
                     uint64_t key,
                     const Ptr<Socket>& socket,
                     CompletionQueue::Handler onCompletion);

    /// Starts the handshake.
    void Open(const QueuePairAddress& peer);

    /// Lets go of the socket and the node without a word to the peer.
    void Detach();

    void Post(const WorkRequest& request) override;
    void Close() override;
    const TransportCounters& GetCounters() const override;

  private:
    /// A message that is not yet all in the socket.
    struct Outgoing
    {
        Operation operation;
        uint64_t bytes;
        uint32_t tag;
        Tick notBefore;
        uint64_t address{0};
    };

    /// A record that the peer's TCP has yet to acknowledge.
    struct Written
    {
        uint64_t streamEnd;
        uint32_t payloadBytes;
        bool last;
    };

    void OnConnected();
    void StartHeld(Tick now);
    void Start(const WorkRequest& request, Tick now);
    void OnEnded();
    void Pump(Tick now);
    bool WriteRecord(Tick now);
    void OnAcknowledged();
    void OnReadable();
    void OnRecord(const StreamRecord& record);
    void OnSegment(Ptr<const Packet> payload,
                   const TcpHeader& header,
                   Ptr<const TcpSocketBase> socket);
    void CompleteFinished(Tick now);
    void Fail(CompletionStatus status);
    void Schedule(const WorkCompletion& completion, Tick ready);
    void Deliver(const WorkCompletion& completion, Tick now);
    void KeepAlive(Tick now);
    void Count(uint64_t TransportCounters::*counter, uint64_t amount);
    Tick GetCpuTime(uint32_t bytes, bool withMessage) const;

    StreamTransport& m_transport;
    uint64_t m_key;
    Ptr<Socket> m_socket; ///< Null once detached.
    CompletionQueue::Handler m_onCompletion;
    const Listener* m_listener{nullptr};
    uint32_t m_index{0}; ///< Among the listener's connections; or the peer's number.
    std::optional<CompletionStatus>
        m_failure; ///< Of the next request, once the connection is dead.
    TransportCounters m_counters;

    RingBuffer<WorkRequest> m_requests; ///< Posted and not completed; or the READs being served.
    RingBuffer<Outgoing> m_outgoing;
    RingBuffer<Written> m_written;
    uint64_t m_messageOffset{0}; ///< In the oldest outgoing message.
    uint64_t m_streamBytes{0};   ///< Zero at the initiator until the handshake is over.
    uint32_t m_socketCapacity;
    uint32_t m_ackedMessages{0}; ///< Of m_requests, from the oldest.
    /// The last of m_requests: before the handshake, or behind a READ over the limit.
    uint32_t m_heldRequests{0};
    uint32_t m_unansweredReads{0};
    uint32_t m_answeredReads{0};
    uint32_t m_peerNode{0}; ///< At the initiator.
    SequenceNumber32 m_highestSent{0};
    bool m_recordIsCopied{false};
    bool m_owesOpening{false};
    Tick m_sendCpuFree{0};
    NodeTimer m_pumpTimer;
    NodeTimer m_keepAliveTimer;

    StreamParser m_parser;
    uint64_t m_arrivingBytes{0};
    Tick m_receiveCpuFree{0};
    DelayLine<StreamConnection, WorkCompletion> m_reports{this, &StreamConnection::Deliver};
};

} // namespace ns3::rdma

#endif // RDMA_STREAM_CONNECTION_H
