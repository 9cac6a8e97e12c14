// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ENDPOINT_PROGRAM_H
#define RDMA_ENDPOINT_PROGRAM_H

#include "rdma-node-program.h"

#include "ns3/rdma-congestion-control.h"

namespace ns3::rdma
{

class JobMeter;

/// The sending half of a queue pair, as a program sees it during one hook.
struct SendingEnd
{
    const FrameFields&
        header; ///< What all its packets share, such as `sourceQp` and `destination`.
    Port& port;
    CongestionControl* control; ///< Null for datagrams.
    const JobMeter* job;        ///< Null for traffic of no job. It does not count this packet yet.
    uint64_t unsentBytes{0};    ///< Payload that is posted and has never left.
    uint64_t unackedBytes{0};   ///< Payload that has left and is not acknowledged.
    Tick controlSince{0};       ///< Answers to packets that left earlier tell of another path.
    uint64_t lostBytes{0};      ///< Payload that a Scoreboard is yet to send again.
};

/**
 * @ingroup gpu-rdma
 * The seam for what a whole NIC does with frames, across its queue pairs. Each NIC has its own
 * instances, which run in the order in which they were added. They do not see NVLink.
 *
 * Threads: see NodeProgram.
 */
class EndpointProgram : public NodeProgram
{
  public:
    /// What a program needs from its NIC.
    class Host
    {
      public:
        virtual ~Host() = default;
        virtual void Emit(Frame&& frame, Port* port) = 0;
        virtual void SetBlocked(uint32_t queuePair, const EndpointProgram& by, bool blocked) = 0;
        virtual bool IsOpen(uint32_t queuePair) const = 0;
        virtual const FabricScale& GetScale() const = 0;
        virtual uint32_t GetLongestSwitches() const = 0;
    };

    static TypeId GetTypeId();

  protected:
    /// Sends a frame of its own by a port that leads to its destination, if any does. It goes ahead
    /// of the data in its priority.
    void Emit(Frame frame);

    /// The same by a given port.
    void Emit(Frame frame, Port& port);

    /// Keeps a reliable queue pair from sending, as for want of credit, or lets it go on. One that
    /// is blocked in OnSend() asks for an ACK. Only a retry after a timeout still leaves.
    void SetBlocked(uint32_t queuePair, bool blocked);

    /// @return Whether the NIC has a queue pair with this number.
    bool IsOpen(uint32_t queuePair) const;

    const FabricScale& GetScale() const;

    /// @return The most switches on any path.
    uint32_t GetLongestSwitches() const;

  private:
    friend class EndpointPrograms;

    enum Hook : uint32_t
    {
        ON_POST = 1,
        ON_SEND = 2,
        ON_DEPARTURE = 4,
        ON_RECEIVE = 8,
        ON_ANSWER = 16,
        ON_SAMPLE = 32,
        ON_ACK = 64,
        ON_CLOSE = 128,
        ON_LOSS = 256,
    };

    /// A reliable queue pair has another message to send.
    virtual void OnPost(const SendingEnd& sender, Tick now);

    /// A data packet starts to leave. Set its `entropy` or `ackRequest`, or add to it.
    virtual void OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now);

    /// Any other frame starts to leave: an answer, IP, or one that was emitted.
    virtual void OnDeparture(Port& port, Frame& frame, Tick now);

    /// A frame has arrived. @return False to consume it, so that no queue pair sees it.
    virtual bool OnReceive(Port& port, Frame& frame, Tick now);

    /// A data packet has drawn an ACK, a NAK or a CNP. The first two have taken its echoed
    /// extensions.
    virtual void OnAnswer(Port& port, const Frame& trigger, Frame& answer);

    /// An answer has told a sender news. @return False to keep the sample from its rate control.
    virtual bool OnSample(const SendingEnd& sender, AckSample& sample, Tick now);

    /// The same, once the rate control has had its turn.
    virtual void OnAck(const SendingEnd& sender, const AckSample& sample, Tick now);

    /// A Scoreboard has found a packet to be lost.
    virtual void OnLoss(const SendingEnd& sender, const LossSample& loss, Tick now);

    /// A queue pair was closed or reset, so what is kept for it can go.
    virtual void OnClose(uint32_t queuePair);

    Host* m_host{nullptr};
};

} // namespace ns3::rdma

#endif // RDMA_ENDPOINT_PROGRAM_H
