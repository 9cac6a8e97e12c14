// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROCESS_MAIL_H
#define RDMA_PROCESS_MAIL_H

#include "rdma-processes.h"

#include "ns3/rdma-ticks.h"
#include "ns3/simple-ref-count.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * What nodes have sent to those of other MPI processes. The engine carries it over after each
 * window.
 */
class ProcessMail : public SimpleRefCount<ProcessMail>
{
  public:
    /// Hears that something will reach a node at this time at the earliest.
    using Forecast = std::function<void(uint32_t node, Tick arrival)>;

    virtual ~ProcessMail() = default;

    /// Appends all that waits to the letters, which are by process.
    virtual void Collect(std::vector<Processes::Letter>& letters, const Forecast& forecast) = 0;

    /// Takes what another process has appended for this one.
    virtual void Deliver(const uint8_t* first, const uint8_t* end) = 0;
};

} // namespace ns3::rdma

#endif // RDMA_PROCESS_MAIL_H
