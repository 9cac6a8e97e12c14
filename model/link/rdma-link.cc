// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-link.h"

#include "rdma-outline.h"
#include "rdma-port.h"

#include "ns3/abort.h"
#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/string.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Link);

TypeId
Link::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Link")
            .SetParent<Channel>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Link>()
            .AddAttribute("DataRate",
                          "The rate of each direction, from 1 Mb/s to 1,000 Tb/s.",
                          DataRateValue(DataRate(100'000'000'000)),
                          MakeDataRateAccessor(&Link::SetDataRate, &Link::GetDataRate),
                          MakeDataRateChecker())
            .AddAttribute("Delay",
                          "The one-way propagation delay. It cannot change once the run has begun.",
                          StringValue("1us"),
                          MakeTimeAccessor(&Link::SetDelay, &Link::GetDelay),
                          MakeTimeChecker(Time(0), Seconds(MAX_LINK_DELAY_SECONDS)))
            .AddAttribute("LossRate",
                          "The chance of losing a data or acknowledgement frame.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&Link::SetLossRate, &Link::GetLossRate),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("ControlLossRate",
                          "The chance of losing a pause or credit frame.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&Link::SetControlLossRate, &Link::GetControlLossRate),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("Retry",
                          "Whether each end sends again what LossRate strikes, after the link's "
                          "round trip. It cannot change once the run has begun.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Link::SetRetry, &Link::HasRetry),
                          MakeBooleanChecker())
            .AddAttribute("Up",
                          "Whether the link carries frames. While it is down, its ports throw away "
                          "what they would send.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Link::SetUp, &Link::IsUp),
                          MakeBooleanChecker())
            .AddTraceSource("Fault",
                            "The link went down, or was given a loss rate.",
                            MakeTraceSourceAccessor(&Link::m_faultTrace),
                            "ns3::rdma::Link::FaultTracedCallback")
            .AddTraceSource("Change",
                            "One of the link's attributes was set.",
                            MakeTraceSourceAccessor(&Link::m_changeTrace),
                            "ns3::rdma::Link::FaultTracedCallback");
    return tid;
}

void
Link::DoDispose()
{
    m_ends = {};
    m_faultTrace = {};
    m_changeTrace = {};
    Channel::DoDispose();
}

void
Link::Connect(const Plug& a, const Plug& b)
{
    NS_ABORT_MSG_IF(m_ends[0].m_node, "A link has only two ends");
    m_isNvLink = a.isNvLinkOfHost || b.isNvLinkOfHost;
    for (const std::size_t side : {0, 1})
    {
        const Plug& plug = side == 0 ? a : b;
        LinkEnd& end = m_ends[side];
        end.m_link = this;
        end.m_node = plug.node;
        end.m_port = plug.port;
        end.m_index = plug.node->AddEnd(end, plug.isNvLinkOfHost);
    }
    for (const LinkEnd& end : m_ends)
    {
        if (end.m_port != nullptr)
        {
            end.m_port->Attach(end);
        }
    }
    ReportFaultIf(!m_up || m_lossRate > 0);
}

bool
Link::IsRunning() const
{
    const LinkEnd& end = m_ends[0];
    return end.m_port != nullptr ? end.m_port->IsInitialized()
                                 : end.m_node != nullptr && end.m_node->IsInitialized();
}

void
Link::UpdatePorts()
{
    for (const LinkEnd& end : m_ends)
    {
        if (end.m_port != nullptr)
        {
            end.m_port->ReadLinkSettings();
        }
    }
    m_changeTrace(*this);
}

void
Link::SetDataRate(DataRate rate)
{
    NS_ABORT_MSG_IF(rate.GetBitRate() < MIN_LINK_RATE || rate.GetBitRate() > MAX_LINK_RATE,
                    "A link's rate must be from 1 Mb/s to 1,000 Tb/s, not " << rate);
    if (m_ends[0].m_node != nullptr && rate != m_rate && GetNowTicks() > 0)
    {
        m_pastRates.push_back({GetBitRate(), GetNowTicks()});
    }
    m_rate = rate;
    UpdatePorts();
}

bool
Link::SetDelay(const Time& delay)
{
    // Frames in flight would overtake each other, and the engine's windows would be wrong.
    if (IsRunning())
    {
        return false;
    }
    m_delay = delay;
    UpdatePorts();
    return true;
}

void
Link::SetLossRate(double lossRate)
{
    m_lossRate = lossRate;
    UpdatePorts();
    ReportFaultIf(lossRate > 0);
}

bool
Link::SetRetry(bool retries)
{
    if (IsRunning())
    {
        return false;
    }
    m_retries = retries;
    UpdatePorts();
    return true;
}

bool
Link::HasRetry() const
{
    return m_retries;
}

void
Link::SetControlLossRate(double lossRate)
{
    m_controlLossRate = lossRate;
    UpdatePorts();
}

void
Link::SetUp(bool up)
{
    m_up = up;
    UpdatePorts();
    ReportFaultIf(!up);
}

void
Link::ReportFaultIf(bool faulty)
{
    // What is set before both ends are plugged in may yet be taken back.
    if (faulty && m_ends[0].m_node != nullptr)
    {
        m_hasBeenFaulty = true;
        m_faultTrace(*this);
    }
}

bool
Link::HasBeenFaulty() const
{
    return m_hasBeenFaulty;
}

double
Link::GetControlLossRate() const
{
    return m_controlLossRate;
}

bool
Link::IsUp() const
{
    return m_up;
}

DataRate
Link::GetDataRate() const
{
    return m_rate;
}

Time
Link::GetDelay() const
{
    return m_delay;
}

double
Link::GetLossRate() const
{
    return m_lossRate;
}

std::array<uint32_t, 2>
Link::GetNodeIds() const
{
    // A link that joins nothing yet is as a loop.
    return m_ends[0].m_node != nullptr
               ? std::array{m_ends[0].m_node->GetId(), m_ends[1].m_node->GetId()}
               : std::array{0U, 0U};
}

std::size_t
Link::GetNDevices() const
{
    return m_ends[0].m_port != nullptr ? m_ends.size() : 0;
}

Ptr<NetDevice>
Link::GetDevice(std::size_t i) const
{
    return m_ends.at(i).m_port;
}

} // namespace ns3::rdma
