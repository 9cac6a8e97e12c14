// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nic-core.h"

#include "ns3/boolean.h"
#include "ns3/object-vector.h"
#include "ns3/pointer.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::rdma
{

namespace
{

NicCore*
GetCoreOf(const ObjectBase* nic)
{
    return &dynamic_cast<const Nic&>(*nic).GetCore();
}

/// Passes an access to a Nic's attribute on to its core.
class CoreAttributeAccessor : public AttributeAccessor
{
  public:
    explicit CoreAttributeAccessor(const Ptr<const AttributeAccessor>& inner)
        : m_inner(inner)
    {
    }

    bool Set(ObjectBase* nic, const AttributeValue& value) const override
    {
        return m_inner->Set(GetCoreOf(nic), value);
    }

    bool Get(const ObjectBase* nic, AttributeValue& value) const override
    {
        return m_inner->Get(GetCoreOf(nic), value);
    }

    bool HasGetter() const override
    {
        return true;
    }

    bool HasSetter() const override
    {
        return true;
    }

  private:
    Ptr<const AttributeAccessor> m_inner;
};

/// The same for a trace source.
class CoreTraceAccessor : public TraceSourceAccessor
{
  public:
    explicit CoreTraceAccessor(const Ptr<const TraceSourceAccessor>& inner)
        : m_inner(inner)
    {
    }

    bool ConnectWithoutContext(ObjectBase* nic, const CallbackBase& sink) const override
    {
        return m_inner->ConnectWithoutContext(GetCoreOf(nic), sink);
    }

    bool Connect(ObjectBase* nic, std::string context, const CallbackBase& sink) const override
    {
        return m_inner->Connect(GetCoreOf(nic), context, sink);
    }

    bool DisconnectWithoutContext(ObjectBase* nic, const CallbackBase& sink) const override
    {
        return m_inner->DisconnectWithoutContext(GetCoreOf(nic), sink);
    }

    bool Disconnect(ObjectBase* nic, std::string context, const CallbackBase& sink) const override
    {
        return m_inner->Disconnect(GetCoreOf(nic), context, sink);
    }

  private:
    Ptr<const TraceSourceAccessor> m_inner;
};

Ptr<const AttributeAccessor>
InCore(const Ptr<const AttributeAccessor>& inner)
{
    return Create<CoreAttributeAccessor>(inner);
}

Ptr<const TraceSourceAccessor>
InCore(const Ptr<const TraceSourceAccessor>& inner)
{
    return WatchSinks(Create<CoreTraceAccessor>(inner));
}

TypeId
AddRetryAttributes(TypeId tid)
{
    return tid
        .AddAttribute("RnrTimer",
                      "How long a receiver with no receive posted asks the sender to wait. The "
                      "default is NCCL's code 12.",
                      StringValue("640us"),
                      InCore(MakeTimeAccessor(&NicCore::rnrTimer)),
                      MakeTimeChecker(Time(0)))
        .AddAttribute("RnrRetryCount",
                      "How many such waits in a row a request survives. As in verbs 7, which "
                      "is NCCL's, means any number.",
                      UintegerValue(Nic::UNLIMITED_RNR_RETRIES),
                      InCore(MakeUintegerAccessor(&NicCore::rnrRetryCount)),
                      MakeUintegerChecker<uint32_t>(0, Nic::UNLIMITED_RNR_RETRIES))
        .AddAttribute("RetryCount",
                      "How many timeouts in a row a queue pair survives. The default is "
                      "NCCL's, and the most that verbs allows.",
                      UintegerValue(7),
                      InCore(MakeUintegerAccessor(&NicCore::retryCount)),
                      MakeUintegerChecker<uint32_t>())
        .AddAttribute("AckTimeout",
                      "A constant time to wait for an ACK. Zero derives it from the next two "
                      "attributes and the round-trip time.",
                      StringValue("0s"),
                      InCore(MakeTimeAccessor(&NicCore::ackTimeout)),
                      MakeTimeChecker(Time(0)))
        .AddAttribute("LosslessAckTimeout",
                      "The least derived timeout where no loss is expected, and where retries "
                      "stop backing off. The default is timeout code 14 of verbs.",
                      StringValue("67108864ns"),
                      InCore(MakeTimeAccessor(&NicCore::losslessAckTimeout)),
                      MakeTimeChecker(NanoSeconds(1)))
        .AddAttribute("LossyAckTimeout",
                      "The least derived timeout with no flow control, with lossy links, or "
                      "after a loss. The default is IRN's low timeout.",
                      StringValue("100us"),
                      InCore(MakeTimeAccessor(&NicCore::lossyAckTimeout)),
                      MakeTimeChecker(NanoSeconds(1)));
}

TypeId
AddBusAttributes(TypeId tid)
{
    return tid
        .AddAttribute("PcieRate",
                      "The payload that the NIC reads from memory per second; zero for no limit. "
                      "Sixteen lanes of PCIe 4 give about 230 Gb/s.",
                      DataRateValue(DataRate(0)),
                      InCore(MakeDataRateAccessor(&NicCore::pcieRate)),
                      MakeDataRateChecker())
        .AddAttribute("DmaLatency",
                      "What a request that is larger than InlineSize waits for its first bytes, on "
                      "top of Latency. Real NICs take about 700 ns.",
                      StringValue("0s"),
                      InCore(MakeTimeAccessor(&NicCore::dmaLatency)),
                      MakeTimeChecker(Time(0)))
        .AddAttribute("InlineSize",
                      "The most bytes that come with a request itself. The default is that of "
                      "perftest's latency tests.",
                      UintegerValue(220),
                      InCore(MakeUintegerAccessor(&NicCore::inlineBytes)),
                      MakeUintegerChecker<uint64_t>())
        .AddAttribute("DmaEngines",
                      "How many requests fetch their first 4 KiB side by side. That share of its "
                      "time adds to the gap of MessageRate.",
                      UintegerValue(4),
                      InCore(MakeUintegerAccessor(&NicCore::dmaEngines)),
                      MakeUintegerChecker<uint32_t>(1));
}

TypeId
AddTraceSources(TypeId tid)
{
    return tid
        .AddTraceSource("Deliver",
                        "A data packet was accepted. Each is accepted once, and in order.",
                        InCore(MakeTraceSourceAccessor(&NicCore::deliverTrace)),
                        "ns3::rdma::Frame::TracedCallback")
        .AddTraceSource("Discard",
                        "A data packet came twice, out of order, or for no queue pair.",
                        InCore(MakeTraceSourceAccessor(&NicCore::discardTrace)),
                        "ns3::rdma::Frame::TracedCallback")
        .AddTraceSource("Resend",
                        "A data packet is leaving again.",
                        InCore(MakeTraceSourceAccessor(&NicCore::resendTrace)),
                        "ns3::rdma::Frame::TracedCallback")
        .AddTraceSource("Timeout",
                        "A queue pair waited in vain for an ACK.",
                        InCore(MakeTraceSourceAccessor(&NicCore::timeoutTrace)),
                        "ns3::rdma::Nic::TimeoutTracedCallback")
        .AddTraceSource("Rate",
                        "A queue pair's sending rate changed.",
                        InCore(MakeTraceSourceAccessor(&NicCore::rateTrace)),
                        "ns3::rdma::Nic::RateTracedCallback")
        .AddTraceSource("Rtt",
                        "An ACK gave a queue pair a round-trip time.",
                        InCore(MakeTraceSourceAccessor(&NicCore::rttTrace)),
                        "ns3::rdma::Nic::RttTracedCallback");
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Nic);

TypeId
Nic::GetTypeId()
{
    static TypeId tid =
        AddTraceSources(
            AddBusAttributes(AddRetryAttributes(TypeId("ns3::rdma::Nic").SetParent<Object>())))
            .SetGroupName("GpuRdma")
            .AddConstructor<Nic>()
            .AddAttribute(
                "AckEvery",
                "A sender asks for an ACK once per so many packets of a message, and at its end.",
                UintegerValue(8),
                InCore(MakeUintegerAccessor(&NicCore::ackEvery)),
                MakeUintegerChecker<uint32_t>(1, 1 << 20))
            .AddAttribute(
                "Priority",
                "The traffic class of new queue pairs. The default is the usual one for RoCE.",
                UintegerValue(DEFAULT_PRIORITY),
                InCore(MakeUintegerAccessor(&NicCore::priority)),
                MakeUintegerChecker<uint8_t>(0, PRIORITIES - 1))
            .AddAttribute(
                "ControlPriority",
                "The traffic class of CNPs and programs' frames, and of ACKs if the congestion "
                "control asks. The default is NVIDIA's for CNPs.",
                UintegerValue(CONTROL_PRIORITY),
                InCore(MakeUintegerAccessor(&NicCore::controlPriority)),
                MakeUintegerChecker<uint8_t>(0, PRIORITIES - 1))
            .AddAttribute(
                "Latency",
                "The time from posting a request until it may leave, and again from a message's "
                "arrival until its completion. Real NICs take about 400 ns each way.",
                StringValue("0s"),
                InCore(MakeTimeAccessor(&NicCore::latency)),
                MakeTimeChecker(Time(0)))
            .AddAttribute("MessageRate",
                          "The most requests per second that the NIC starts; zero for no limit. "
                          "One posting thread reaches about 5.5 million.",
                          UintegerValue(0),
                          InCore(MakeUintegerAccessor(&NicCore::messageRate)),
                          MakeUintegerChecker<uint64_t>())
            .AddAttribute("Pacing",
                          "Whether packets are spaced to the congestion control's rate. Without it "
                          "only a window holds a sender back.",
                          BooleanValue(true),
                          InCore(MakeBooleanAccessor(&NicCore::paces)),
                          MakeBooleanChecker())
            .AddAttribute("PacingCatchesUp",
                          "Whether a packet that left late lets the next one leave sooner.",
                          BooleanValue(true),
                          InCore(MakeBooleanAccessor(&NicCore::pacingCatchesUp)),
                          MakeBooleanChecker())
            .AddAttribute("PacingChangesAtOnce",
                          "Whether a new rate applies to the gap that is running, and not from the "
                          "next packet.",
                          BooleanValue(true),
                          InCore(MakeBooleanAccessor(&NicCore::pacingChangesAtOnce)),
                          MakeBooleanChecker())
            .AddAttribute("QueueDepth",
                          "How many open requests a send queue holds, and a receive queue.",
                          UintegerValue(32768),
                          InCore(MakeUintegerAccessor(&NicCore::queueDepth)),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("MaxOutstandingReads",
                          "How many READs of a queue pair may await their response, as "
                          "max_rd_atomic of verbs. The default is the most that ConnectX allows.",
                          UintegerValue(16),
                          InCore(MakeUintegerAccessor(&NicCore::maxOutstandingReads)),
                          MakeUintegerChecker<uint32_t>(1))
            .AddAttribute("Ports",
                          "The NIC's ports.",
                          TypeId::ATTR_GET,
                          ObjectVectorValue(),
                          MakeObjectVectorAccessor(&Nic::m_ports),
                          MakeObjectVectorChecker<Port>())
            .AddAttribute("NvLinkPorts",
                          "The GPU's ports to NVSwitches.",
                          TypeId::ATTR_GET,
                          ObjectVectorValue(),
                          MakeObjectVectorAccessor(&Nic::m_nvLinkPorts),
                          MakeObjectVectorChecker<Port>())
            .AddAttribute("Programs",
                          "Its endpoint programs.",
                          TypeId::ATTR_GET,
                          ObjectVectorValue(),
                          MakeObjectVectorAccessor(&Nic::GetProgram, &Nic::GetProgramCount),
                          MakeObjectVectorChecker<EndpointProgram>())
            .AddAttribute("CongestionControl",
                          "The prototype that each new queue pair forks.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          InCore(MakePointerAccessor(&NicCore::congestionControl)),
                          MakePointerChecker<CongestionControl>())
            .AddAttribute("LossRecovery",
                          "The prototype that a queue pair forks on its first loss.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          InCore(MakePointerAccessor(&NicCore::lossRecovery)),
                          MakePointerChecker<LossRecovery>());
    return tid;
}

} // namespace ns3::rdma
