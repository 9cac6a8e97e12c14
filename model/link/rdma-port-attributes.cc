// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-link.h"
#include "rdma-port.h"

#include "ns3/boolean.h"
#include "ns3/pointer.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::rdma
{

namespace
{

/// Reads a port's protocol or aggregate of a class that builds on ports, and so is known by name.
class AttachedAccessor : public AttributeAccessor
{
  public:
    explicit AttachedAccessor(std::string type)
        : m_type(std::move(type))
    {
    }

    bool Set(ObjectBase* /* object */, const AttributeValue& /* value */) const override
    {
        return false;
    }

    bool Get(const ObjectBase* object, AttributeValue& value) const override
    {
        auto* pointer = dynamic_cast<PointerValue*>(&value);
        if (pointer == nullptr)
        {
            return false;
        }
        const auto& port = dynamic_cast<const Port&>(*object);
        const TypeId type = TypeId::LookupByName(m_type);
        pointer->SetObject(port.GetObject<Object>(type));
        for (const Ptr<LinkProtocol>& protocol : port.GetProtocols())
        {
            if (protocol->GetInstanceTypeId().IsChildOf(type))
            {
                pointer->SetObject(protocol);
            }
        }
        return true;
    }

    bool HasGetter() const override
    {
        return true;
    }

    bool HasSetter() const override
    {
        return false;
    }

  private:
    std::string m_type;
};

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Port);

TypeId
Port::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Port")
            .SetParent<PortDevice>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Port>()
            .AddAttribute("Mtu",
                          "The largest payload of a packet, in bytes. The default is the largest "
                          "that verbs allows. All ports of a fabric must agree.",
                          UintegerValue(4096),
                          MakeUintegerAccessor(&Port::SetMtu, &Port::GetMtu),
                          MakeUintegerChecker<uint16_t>(1, wire::MAX_MTU))
            .AddAttribute("InfiniBand",
                          "Whether frames have InfiniBand's headers and not those of RoCEv2. All "
                          "ports of a fabric must agree.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Port::SetInfiniBand, &Port::IsInfiniBand),
                          MakeBooleanChecker())
            .AddAttribute("UltraEthernet",
                          "Whether frames have the headers of Ultra Ethernet Transport and not "
                          "those of RoCEv2.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Port::m_isUltraEthernet),
                          MakeBooleanChecker())
            .AddAttribute("HeaderSize",
                          "All the wire bytes of a data packet beyond its payload, in place of the "
                          "real headers and padding. Zero keeps those.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Port::m_headerBytes),
                          MakeUintegerChecker<uint32_t>(0, 100))
            .AddAttribute("AckSize",
                          "The wire bytes of an ACK. Zero means the real size.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Port::m_ackBytes),
                          MakeUintegerChecker<uint32_t>(0, 100))
            .AddAttribute(
                "TimeStep",
                "Each frame's time, and each pacing gap, is rounded down to a multiple of this, as "
                "in simulators with a coarse clock. Zero keeps the exact rate.",
                StringValue("0s"),
                MakeTimeAccessor(&Port::m_timeStep),
                MakeTimeChecker(Time(0), MicroSeconds(1)))
            .AddAttribute("FlowControl",
                          "This port's link flow control.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&Port::m_flowControl),
                          MakePointerChecker<FlowControl>())
            .AddAttribute("JobControl",
                          "What acts on the jobs of frames here, if anything.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          Create<AttachedAccessor>("ns3::rdma::JobControl"),
                          MakePointerChecker<LinkProtocol>())
            .AddAttribute("Scheduler",
                          "What chooses between this port's priorities.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&Port::m_scheduler),
                          MakePointerChecker<EgressScheduler>())
            .AddAttribute("TxQueue",
                          "On the first port of a host with IP, its IpLosses, for FlowMonitor.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          Create<AttachedAccessor>("ns3::rdma::IpLosses"),
                          MakePointerChecker<Object>())
            .AddTraceSource("Tx",
                            "A frame starts to leave.",
                            MakeNodeTraceAccessor(&Port::m_txTrace),
                            "ns3::rdma::Frame::TracedCallback")
            .AddTraceSource("Rx",
                            "A frame has arrived in full.",
                            MakeNodeTraceAccessor(&Port::m_rxTrace),
                            "ns3::rdma::Frame::TracedCallback")
            .AddTraceSource("Loss",
                            "A frame would have arrived now, but the link lost it.",
                            MakeNodeTraceAccessor(&Port::m_lossTrace),
                            "ns3::rdma::Frame::TracedCallback")
            .AddTraceSource("Discard",
                            "A frame was thrown away in place of being sent.",
                            MakeNodeTraceAccessor(&Port::m_discardTrace),
                            "ns3::rdma::Frame::TracedCallback")
            .AddTraceSource("QueueBytes",
                            "The length of a priority's egress queue changed.",
                            MakeNodeTraceAccessor(&Port::m_queueTrace),
                            "ns3::rdma::Port::QueueTracedCallback")
            .AddTraceSource("Blocked",
                            "The set of priorities that flow control holds back changed.",
                            MakeNodeTraceAccessor(&Port::m_blockedTrace),
                            "ns3::rdma::Port::BlockedTracedCallback");
    return tid;
}

} // namespace ns3::rdma
