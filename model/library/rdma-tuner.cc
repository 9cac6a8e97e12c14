// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-tuner.h"

#include "ns3/boolean.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Tuner);

TypeId
Tuner::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Tuner")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddAttribute("Nvls",
                          "Whether it may choose to reduce in NVSwitches, as with "
                          "NCCL_NVLS_ENABLE. A scenario in which an NVLink fails turns it off.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Tuner::m_nvls),
                          MakeBooleanChecker());
    return tid;
}

} // namespace ns3::rdma
