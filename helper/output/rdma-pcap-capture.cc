// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pcap-capture.h"

#include "ns3/boolean.h"
#include "ns3/rdma-frame-header.h"
#include "ns3/rdma-route-builder.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-threads.h"
#include "ns3/trace-helper.h"

#include <array>
#include <boost/endian/conversion.hpp>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// Wireshark reads InfiniBand only inside records of the Extensible Record Format, as ibdump
/// writes.
constexpr uint32_t LINK_TYPE_ERF = 197;

Ptr<Packet>
WrapInErf(const Ptr<Packet>& packet)
{
    constexpr uint8_t TYPE_INFINIBAND = 21;
    constexpr uint8_t VARYING_LENGTH = 4;
    std::array<uint8_t, 16> header{};
    boost::endian::store_little_u64(
        header.data(),
        static_cast<uint64_t>(std::ldexp(Simulator::Now().GetSeconds(), 32)));
    header[8] = TYPE_INFINIBAND;
    header[9] = VARYING_LENGTH;
    boost::endian::store_big_u16(&header[10], header.size() + packet->GetSize());
    boost::endian::store_big_u16(&header[14], packet->GetSize());
    Ptr<Packet> record = Create<Packet>(header.data(), header.size());
    record->AddAtEnd(packet);
    return record;
}

} // namespace

Ptr<PcapFileWrapper>
CapturePcap(const Ptr<Node>& node, const std::string& path)
{
    auto file = CreateObjectWithAttributes<PcapFileWrapper>("NanosecMode", BooleanValue(true));
    file->Open(path, std::ios::out);
    if (file->Fail())
    {
        throw SetupError(path, ": cannot be written");
    }
    const std::vector<Ptr<Port>> ports = GetPortsOf(node);
    const WireFormat format = ports.empty() ? ROCE_V2 : ports.front()->GetWire();
    file->Init(format.isInfiniBand ? LINK_TYPE_ERF : uint32_t{PcapHelper::DLT_EN10MB});
    const Callback<void, const Frame&> write([file, format](const Frame& frame) {
        const Threads::Lock lock;
        if (const Ptr<Packet> packet = file->Fail() ? nullptr : ToPacket(frame, format))
        {
            file->Write(Simulator::Now(), format.isInfiniBand ? WrapInErf(packet) : packet);
        }
    });
    const Threads::SafeSinks safe;
    for (const Ptr<Port>& port : ports)
    {
        port->TraceConnectWithoutContext("Tx", write);
        port->TraceConnectWithoutContext("Rx", write);
    }
    return file;
}

} // namespace ns3::rdma
