// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RCCC_H
#define RDMA_RCCC_H

#include "ns3/rdma-congestion-control.h"
#include "ns3/rdma-endpoint-program.h"
#include "ns3/rdma-ring-buffer.h"

#include <unordered_map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Ultra Ethernet's receiver-credit congestion control, alone. A CreditExchange does the work.
 */
class Rccc : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    bool UsesEcn() const override;
    bool UsesControlPriority() const override;
    std::vector<TypeId> GetPrograms() const override;
};

/**
 * @ingroup gpu-rdma
 * Both ends of RCCC at one NIC. Senders ask for credit in their packets, and each port of the
 * receiver grants it in turn, at nearly its own rate. Amounts are wire bytes, and cumulative.
 */
class CreditExchange : public EndpointProgram
{
  public:
    static TypeId GetTypeId();

    uint32_t GetHeaderBytes(uint32_t switches) const override;

  private:
    struct Request
    {
        uint64_t granted; ///< As far as the sender knows.
        uint64_t wanted;
        bool isStarved; ///< It has waited a timeout, so the last grant may be lost.
    };

    struct Grant
    {
        static constexpr uint32_t WIRE_BYTES = 0;
        uint64_t granted;
    };

    struct Account
    {
        FrameFields header{};
        int64_t credit{0};
        uint64_t granted{0};
        uint64_t wanted{0};
        int64_t backlog{0}; ///< What it could send if it had the credit.
        Tick blockedSince{NEVER};
        bool speculates{false};
        bool isWatched{false};
        bool isStarved{false};
    };

    struct Client
    {
        FrameFields answer; ///< What its grants have in common.
        uint64_t granted;
        uint64_t wanted;
        uint32_t port{0};
        bool isActive{false};
        bool isIdle{false}; ///< It is in line for credit that it has not asked for.
    };

    /// Those of one port, by queue pair.
    struct Pacer
    {
        RingBuffer<uint32_t> active;
        RingBuffer<uint32_t> idle;
        bool isRunning{false};
    };

    void OnStart() override;
    void OnPost(const SendingEnd& sender, Tick now) override;
    void OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now) override;
    bool OnReceive(Port& port, Frame& frame, Tick now) override;
    void OnAck(const SendingEnd& sender, const AckSample& sample, Tick now) override;
    void OnLoss(const SendingEnd& sender, const LossSample& loss, Tick now) override;
    void OnClose(uint32_t queuePair) override;

    // At the sender.
    Account& Note(const SendingEnd& sender, uint64_t leavingResend = 0);
    Request MakeRequest(Account& account) const;
    void OnFeedback(Account& account, Tick now);
    void Review(Account& account, Tick now);
    void Watch(uint32_t queuePair);

    // At the receiver.
    void OnRequest(const Port& port, const Frame& frame, const Request& request);
    void Pace(uint32_t port);
    void SendGrant(Client& client);

    uint32_t m_requestBytes{0};
    uint32_t m_grantBytes{0};
    double m_rateShare{0};
    double m_bdps{0};
    int64_t m_mostCredit{0};
    Time m_patience;
    std::unordered_map<uint32_t, Account> m_accounts;
    std::unordered_map<uint32_t, Client> m_clients;
    std::vector<Pacer> m_pacers;
};

} // namespace ns3::rdma

#endif // RDMA_RCCC_H
