// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FRAME_BRIDGE_H
#define RDMA_FRAME_BRIDGE_H

#include "ns3/rdma-frame.h"
#include "ns3/rdma-process-mail.h"
#include "ns3/rdma-spin-lock.h"

#include <vector>

namespace ns3::rdma
{

class LinkEnd;
class Port;

/**
 * @ingroup gpu-rdma
 * Carries frames over the links whose ends are in different MPI processes. Until the window ends,
 * they wait at this process's stand-in for the far port.
 */
class FrameBridge : public ProcessMail
{
  public:
    /**
     * Bridges those of these ends whose peer is in another process. Every process gives the same
     * list.
     * @throws SetupError if such a link has no delay.
     */
    static void Install(const std::vector<const LinkEnd*>& ends);

    /// The stand-in at this place has got its first frame of the window.
    void OnFirstFrame(uint32_t place);

    void Collect(std::vector<Processes::Letter>& letters, const Forecast& forecast) override;
    void Deliver(const uint8_t* first, const uint8_t* end) override;

  private:
    struct End
    {
        Port* port; ///< Null if two other processes run the link.
        uint32_t node;
        uint32_t process;
    };

    /// The frame's packed extensions follow.
    struct Crossing
    {
        FrameFields fields;
        Tick arrival;
        uint32_t place;
        uint32_t extensionBytes;
    };

    std::vector<End> m_ends;
    std::vector<uint32_t> m_loaded;
    SpinLock m_lock;
};

} // namespace ns3::rdma

#endif // RDMA_FRAME_BRIDGE_H
