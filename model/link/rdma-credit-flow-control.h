// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CREDIT_FLOW_CONTROL_H
#define RDMA_CREDIT_FLOW_CONTROL_H

#include "rdma-flow-control.h"

#include "ns3/rdma-node-timer.h"
#include "ns3/traced-callback.h"

#include <array>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Credit-based flow control with InfiniBand's cumulative counts, one set per priority, which it
 * calls a virtual lane.
 *
 * A port sends only what its peer has room for. Because the counts are cumulative, any update makes
 * good an earlier one that was lost, and the credits of lost frames come back. doc/links.rst has
 * more.
 */
class CreditFlowControl : public FlowControl
{
  public:
    /// The signature of the Credits trace source.
    using CreditsTracedCallback = void (*)(uint8_t priority, uint64_t bytes);

    /// Of a port's buffer for each priority, in bytes.
    struct Sizes
    {
        int64_t capacity;
        int64_t block;
    };

    static TypeId GetTypeId();

    /// @return What its settings and its node's links come to.
    Sizes DeriveSizes() const;

    /// For the far end of a cut link, whose node only another process has built.
    void FixSizes(const Sizes& sizes);

    void SetUsedPriorities(PriorityMask used) override;
    PriorityMask GetLosslessPriorities() const override;
    uint64_t GetHeadroom() const override;
    std::optional<uint64_t> GetCreditBytes() const override;
    std::string Configure() override;
    bool CountsFrames() const override;
    void OnTransmit(const Frame& frame, Tick now) override;
    void OnReceive(const Frame& frame) override;
    void OnLinkUp() override;
    void OnAdmit(const Frame& frame, const BufferAccount& account) override;
    void OnRelease(const Frame& frame, const BufferAccount& account) override;
    std::optional<Frame> MakeControlFrame(Tick now) override;
    void OnControlFrame(const Frame& frame, Tick now) override;

  protected:
    void DoDispose() override;

  private:
    friend class Prefetcher;

    /// All in bytes, with each frame rounded up to 64.
    struct Account
    {
        int64_t sent{0};
        int64_t sendLimit{0};
        int64_t received{0};
        int64_t stored{0};
        int64_t offered{0}; ///< The limit that the peer was last told.
    };

    void SetPriorities(uint16_t priorities);
    uint16_t GetPriorities() const;
    int64_t GetLoopBytes() const;
    int64_t GetOffer(const Account& account) const;
    void OfferIfWorthwhile(uint8_t priority);
    void Schedule(PriorityMask priorities);
    void UpdateBlocked(uint8_t priority, Tick now);
    void AskForUpdates(Tick now);

    PriorityMask m_credited{0};
    PriorityMask m_toSend{0};  ///< The priorities for which an update waits for the wire.
    PriorityMask m_toAsk{0};   ///< Those of them that want an answer.
    PriorityMask m_starved{0}; ///< The priorities that were blocked since the last request.
    int64_t m_largestFrame{0};
    int64_t m_updateStep{0};
    Sizes m_own{0, 1};
    Sizes m_peer{0, 1};
    std::array<Account, PRIORITIES> m_state{};
    Tick m_askInterval{0};
    uint32_t m_fruitlessAsks{0};
    NodeTimer m_askTimer;
    uint16_t m_priorities{0};
    uint64_t m_creditBytes{0};
    uint64_t m_blockBytes{0};
    TracedCallback<uint8_t, uint64_t> m_creditsTrace;
};

} // namespace ns3::rdma

#endif // RDMA_CREDIT_FLOW_CONTROL_H
