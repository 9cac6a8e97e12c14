// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NIC_PROGRAMS_H
#define RDMA_NIC_PROGRAMS_H

#include "ns3/rdma-endpoint-programs.h"

namespace ns3::rdma
{

class NicCore;

/**
 * @ingroup gpu-rdma
 * Does what a NIC's programs ask for.
 */
class NicPrograms : public EndpointPrograms, private EndpointProgram::Host
{
  public:
    explicit NicPrograms(NicCore& nic)
        : m_nic(nic)
    {
    }

    void Add(const Ptr<EndpointProgram>& program);

    /// @return Whether any of these hooks is to be called for the frames of a port.
    bool Uses(uint32_t hooks, const Port& port) const
    {
        return ProgramList::Uses(hooks) && IsOfNetwork(port);
    }

  private:
    bool IsOfNetwork(const Port& port) const;
    void Emit(Frame&& frame, Port* port) override;
    void SetBlocked(uint32_t queuePair, const EndpointProgram& by, bool blocked) override;
    bool IsOpen(uint32_t queuePair) const override;
    const FabricScale& GetScale() const override;
    uint32_t GetLongestSwitches() const override;

    NicCore& m_nic;
};

} // namespace ns3::rdma

#endif // RDMA_NIC_PROGRAMS_H
