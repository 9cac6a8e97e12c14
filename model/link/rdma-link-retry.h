// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LINK_RETRY_H
#define RDMA_LINK_RETRY_H

#include "rdma-frame-loss.h"
#include "rdma-link-protocol.h"

#include "ns3/rdma-node-timer.h"
#include "ns3/traced-callback.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Link-level retry: a frame that the link corrupts is sent again one round trip later, and so is
 * all that followed it. Those followers simply wait here, which takes the same time.
 */
class LinkRetry : public LinkProtocol
{
  public:
    static TypeId GetTypeId();

    /// Sets the chance that an attempt is corrupted.
    void SetLossRate(double rate);

    void SetStream(int64_t stream);

    /// What becomes of a frame that starts to leave.
    enum class Fate : uint8_t
    {
        ARRIVES,
        KEPT, ///< It was moved here, and will be offered as a control frame.
        FLUSHED,
    };

    /// @param end When its last bit leaves.
    Fate Attempt(Frame& frame, Tick end);

    /// @return Whether other frames must wait for one.
    bool IsReplaying() const
    {
        return m_replays > 0;
    }

    std::optional<Frame> MakeControlFrame(Tick now) override;

  protected:
    void DoDispose() override;

  private:
    void OnNack(Tick now);

    uint32_t m_mostReplays{0};
    uint32_t m_replays{0}; ///< Of the kept frame.
    std::optional<Frame> m_kept;
    FrameLoss m_corruption;
    NodeTimer m_timer;
    TracedCallback<const Frame&> m_replayTrace;
};

} // namespace ns3::rdma

#endif // RDMA_LINK_RETRY_H
