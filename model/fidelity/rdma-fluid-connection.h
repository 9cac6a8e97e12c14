// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FLUID_CONNECTION_H
#define RDMA_FLUID_CONNECTION_H

#include "rdma-activity.h"
#include "rdma-fluid-transport.h"

#include "ns3/rdma-ring-buffer.h"

#include <boost/container/deque.hpp>
#include <map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A connection whose backlog moves as a fluid, or in pieces on the queue pair that it also has.
 * Messages arrive and complete in order, however they went. Its unit of work is a wire byte.
 */
class FluidConnection : public Connection, private Activity
{
  public:
    FluidConnection(FluidTransport& transport,
                    const QueuePairAddress& peer,
                    const ConnectionOptions& options,
                    CompletionQueue::Handler onCompletion);
    ~FluidConnection() override;
    FluidConnection(const FluidConnection&) = delete;
    FluidConnection& operator=(const FluidConnection&) = delete;

    void Post(const WorkRequest& request) override;
    void Close() override;
    void Quiesce() override;
    const QueuePair* GetQueuePair() const override;
    void SetRateLimit(DataRate limit) override;
    const TransportCounters& GetCounters() const override;

    /// @return The way of its data as the fabric now stands.
    const Trail& GetTrail();

    /// The oldest piece that went by packets has arrived.
    void OnPieceArrival();

  private:
    struct Letter
    {
        WorkRequest request;
        double begin{0}; ///< Positions in the backlog.
        double end{0};
        uint64_t sent{0}; ///< As a fluid, or given to the queue pair.
        Tick earliest{0};
        Trail::Reports reports{0, 0};
        uint32_t unarrivedPieces{0};
        uint32_t openPieces{0};
        bool isQueued{false}; ///< Some of it is in the backlog.
    };

    Plan MakePlan() override;
    double GetMark() const override;
    void OnMark(double late) override;
    void OnFlow(double units) override;
    std::optional<Part> StartPart(bool settlesSlowly) override;
    Situation& FindSituation(const Crowding& crowding) override;

    Letter& GetLetter(uint64_t number);
    const Letter* FindHead() const;
    uint64_t GetBytesBefore(const Letter& letter, double position) const;
    void SendPiece(uint64_t number, uint64_t bytes);
    double SendByPackets(double from, double until);
    void OnServed(Letter& letter, Tick time);
    void OnPieceCompletion(const WorkCompletion& completion);
    void OnPartCompletion();
    void Deliver();
    void Leave();

    FluidTransport& m_transport;
    Ptr<FluidTransport> m_peerTransport;
    QueuePairAddress m_peer;
    std::optional<uint8_t> m_stripe;
    Ptr<JobMeter> m_meter;
    CompletionQueue::Handler m_onCompletion;
    Ptr<Connection> m_verbs;
    Lineage m_lineage;
    Trail m_trail;
    uint32_t m_trailEpoch{0};
    bool m_reads{false};
    bool m_isClosed{false};
    double m_limitPace{0};
    double m_pace{0};

    boost::container::deque<Letter> m_letters;
    uint64_t m_firstLetter{0};
    std::size_t m_arrivedLetters{0};
    RingBuffer<uint64_t> m_queued; ///< The numbers of letters, as in the next.
    RingBuffer<uint64_t> m_unarrived;
    double m_backlogEnd{0};
    double m_packetsEnd{0}; ///< Packets have taken the backlog up to here.
    double m_partEnd{0};
    double m_partLimit{0};
    uint64_t m_sentPieces{0};
    uint64_t m_donePieces{0};
    uint64_t m_partPieces{0};    ///< The part is over when so many are done.
    uint64_t m_backlogPieces{0}; ///< And all that were taken from the backlog, when so many are.
    std::map<uint64_t, Situation> m_situations;
    uint64_t m_fluidBytes{0};
    mutable TransportCounters m_counters;
};

} // namespace ns3::rdma

#endif // RDMA_FLUID_CONNECTION_H
