// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_COURIER_H
#define RDMA_COURIER_H

#include "rdma-envelope.h"
#include "rdma-rank-directory.h"
#include "rdma-stripe-counter.h"

#include "ns3/rdma-gpu.h"

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace ns3::rdma
{

class Outline;

/**
 * @ingroup gpu-rdma
 * Carries one rank's envelopes to the others: by memory within a host, by NVLink within a server,
 * and otherwise by the network. Each peer gets its connections on first use. Data for one peer
 * arrives in the order of sending.
 */
class Courier
{
  public:
    /// Takes what a Courier has to report. It is never called from inside Send().
    class Client
    {
      public:
        virtual ~Client() = default;

        /// An envelope has arrived in full.
        virtual void OnArrival(const Envelope& envelope) = 0;

        /// Data of this rank's has reached its peer.
        virtual void OnDelivery(const Envelope& envelope) = 0;

        /// The connection to a rank has failed.
        virtual void OnFailure(uint32_t peer, CompletionStatus status) = 0;
    };

    /// Enters this rank's address in the directory, which has a place for every rank. On a host
    /// that is not built it enters only the node, and can send nothing.
    Courier(const Ptr<Node>& host,
            uint32_t rank,
            const std::shared_ptr<RankDirectory>& directory,
            const MessagingOptions& options,
            Client& client);
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;

    uint32_t GetRank() const;
    const RankDirectory& GetDirectory() const;
    Gpu& GetGpu() const;

    /// @return What all its connections over the network count their bytes in.
    JobMeter& GetMeter() const;

    /// @return Whether a rank is on this server.
    bool IsNear(uint32_t peer) const;

    /// @return Whether the fabric as built leads to a rank, maybe through a relay. All
    /// processes must ask.
    bool Reaches(uint32_t peer) const;

    const Outline& GetHost() const;

    /// @return The host's, or its sample.
    Nic& GetNic() const;

    /// @return The rates of its host's ports together, to the network or over NVLink.
    double GetBitRate(bool ofNvLink) const;

    /// @return The rank to which an envelope for another host goes first: its peer, or a relay.
    uint32_t FindNext(const Envelope& envelope) const;

    /// @return The connections to such a rank, which are made on first use.
    const std::vector<Ptr<Connection>>& GetConnections(uint32_t next, uint32_t circuit);

    /// @return The stripe of the n-th of those.
    uint8_t GetStripe(uint32_t next, uint32_t connection) const;

    /**
     * Before the run, sets a circuit aside: a connection that carries only the envelopes that name
     * it, so that switches can tell its packets.
     * @return The queue pair number at which it ends.
     */
    uint32_t AddCircuit(uint32_t circuit, Courier& receiver);

    /// Sends an envelope to any rank, this one included.
    void Send(const Envelope& envelope);

    /// Its rank has ended, though it may still relay for others. Idle connections keep no timer
    /// going.
    void Quiesce() const;

    /// Stops sending for good.
    void Disconnect();

    /// @return Whether anything that it sent is still on its way.
    bool IsSending() const;

    /// @return The WRITEs that peers acknowledged, less those received.
    int64_t GetMessageBalance() const;

    /// @return About how much payload has reached the next rank so far.
    uint64_t GetAckedBytes() const;

    /// @return The part of that which is in whole messages.
    uint64_t GetCompletedBytes() const;

  private:
    friend class Prefetcher;

    /// The way to one rank on another node.
    struct Route
    {
        Courier* courier; ///< It keeps each connection's handler small enough to need no memory of
                          ///< its own.
        std::vector<Ptr<Connection>> connections;
        RingBuffer<Parcel> open;                ///< The data that is not acknowledged.
        std::unique_ptr<StripeCounter> stripes; ///< Null with one connection.
    };

    bool HasWayTo(const RankAddress& peer) const;
    std::optional<uint32_t> FindRelay(const RankAddress& peer) const;
    void Forward(const Parcel& parcel, uint32_t next);
    uint32_t CountStripesTo(uint32_t peer) const;
    Route& GetRoute(uint32_t next, uint32_t circuit);
    void OnCopied(const Envelope& envelope, Tick now);
    void OnCompletion(uint32_t next,
                      Route& route,
                      uint32_t connection,
                      const WorkCompletion& completion);
    void OnStripe(uint32_t previous,
                  uint32_t stripe,
                  uint32_t stripes,
                  const WorkCompletion& message);
    void OnParcel(uint32_t previous, Parcel parcel);

    Client& m_client;
    uint32_t m_rank;
    std::shared_ptr<const RankDirectory> m_directory;
    MessagingOptions m_options;
    const Outline& m_host;
    Nic& m_nic;
    Ptr<Transport> m_transport;
    Ptr<Transport> m_nvLink; ///< Null if the host has none.
    Ptr<Gpu> m_gpu;
    Ptr<JobMeter> m_meter;
    uint32_t m_stripeNumbers{0}; ///< Set aside for each peer over the network.

    std::map<uint32_t, Route> m_routes; ///< By rank, and past those by circuit.
    std::map<uint32_t, uint32_t> m_circuitEnds;
    std::map<uint32_t, StripeCounter> m_arriving;
    SerialResource m_copier;
    DelayLine<Courier, Envelope> m_copying{this, &Courier::OnCopied};
    uint64_t m_openWrites{0};
    uint64_t m_copiedBytes{0};
    uint64_t m_completedBytes{0};
    int64_t m_completedWrites{0};
    int64_t m_receivedWrites{0};
    bool m_connected{true};
};

} // namespace ns3::rdma

#endif // RDMA_COURIER_H
