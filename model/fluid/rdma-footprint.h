// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FOOTPRINT_H
#define RDMA_FOOTPRINT_H

#include "rdma-fluid-fabric.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The bytes that some connections put on each link, when they move in step as one fluid.
 */
struct Footprint
{
    struct Mark
    {
        uint32_t link;
        double bytes;
        double connections;
        bool isSprayed{false};
    };

    std::vector<Mark> marks{}; ///< By link, after Close().
    double sendingTicks{0};    ///< The most that a sender needs, after Close().
    bool isBroken{false};      ///< Some Trail is, as with the next two.
    bool isLossy{false};
    bool isGuessed{false};
    bool isSprayed{false}; ///< Some Mark is.

    /// @param lastScale What a switch that reduces or copies makes of the bytes for the last link.
    void Add(const Trail& trail, double wireBytes, double lastScale = 1);

    /// Sums what was added.
    void Close(const FluidFabric& fabric);

    /// @return The loads if the bytes take so many ticks.
    std::vector<LinkUse> GetUses(double ticks) const;

  private:
    struct Sender
    {
        uint32_t link;
        uint32_t node;
        double bytes;
        double busTicks;
    };

    std::vector<Sender> m_senders;
};

} // namespace ns3::rdma

#endif // RDMA_FOOTPRINT_H
