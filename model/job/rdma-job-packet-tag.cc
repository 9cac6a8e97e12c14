// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-packet-tag.h"

namespace ns3::rdma
{

void
JobTag::Write(ExtensionCapture& capture) const
{
    capture.reservedBits |= 0x40;
    capture.Write(job, 2);
    capture.Write(iteration, 2);
    capture.Write(volumeCode, 2);
    capture.Write(phase, 2);
    capture.tags->AddPacketTag(JobPacketTag(*this));
}

NS_OBJECT_ENSURE_REGISTERED(JobPacketTag);

TypeId
JobPacketTag::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::JobPacketTag")
                            .SetParent<Tag>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<JobPacketTag>();
    return tid;
}

JobPacketTag::JobPacketTag(const JobTag& tag)
    : m_tag(tag)
{
}

const JobTag&
JobPacketTag::Get() const
{
    return m_tag;
}

TypeId
JobPacketTag::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
JobPacketTag::GetSerializedSize() const
{
    return sizeof(JobTag);
}

void
JobPacketTag::Serialize(TagBuffer buffer) const
{
    buffer.WriteU16(m_tag.job);
    buffer.WriteU16(m_tag.iteration);
    buffer.WriteU16(m_tag.volumeCode);
    buffer.WriteU16(m_tag.phase);
}

void
JobPacketTag::Deserialize(TagBuffer buffer)
{
    m_tag = {buffer.ReadU16(), buffer.ReadU16(), buffer.ReadU16(), buffer.ReadU16()};
}

void
JobPacketTag::Print(std::ostream& os) const
{
    os << "job " << m_tag.job << " iteration " << m_tag.iteration << " volume "
       << m_tag.GetVolume();
}

} // namespace ns3::rdma
