// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nic-core.h"
#include "rdma-path-walk.h"
#include "rdma-queue-pair.h"
#include "rdma-requester.h"

#include "ns3/rdma-log.h"
#include "ns3/rdma-threads.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace ns3::rdma
{

Requester::Requester(QueuePair& queuePair, const RestingRequester& rest)
    : m_queuePair(queuePair),
      m_nic(*queuePair.m_nic),
      m_queue(rest.arbiter->GetPort().GetMtu(), rest.arbiter->GetPort().GetWire(), rest.sent),
      m_header(queuePair.MakeHeader()),
      m_pacer({m_nic.pacingCatchesUp,
               m_nic.pacingChangesAtOnce,
               rest.arbiter->GetPort().GetTimeStep()}),

      m_acked(rest.sent.packets),
      m_sent(m_acked),
      m_hasRecovered(rest.hasRecovered),
      m_rtt(rest.rtt),
      m_home(rest.home),
      m_seat(std::in_place,
             *rest.arbiter,
             *this,
             queuePair.m_priority,
             PeekPointer(queuePair.m_job))
{
    m_pacingTimer.Bind<&Requester::m_pacingTimer, &Requester::Update>(m_nic.node, this);
    m_ackTimer.Bind<&Requester::m_ackTimer, &Requester::OnAckTimeout>(m_nic.node, this);
    m_rateTimer.Bind<&Requester::m_rateTimer, &Requester::OnRateTimer>(m_nic.node, this);
    if (queuePair.m_overNvLink != IsOnNvLink())
    {
        queuePair.m_overNvLink = IsOnNvLink();
        queuePair.m_control = nullptr;
    }
    if (m_sent == 0)
    {
        StartControl(0);
    }
    else
    {
        AdoptControl();
    }
    m_timeout = m_nic.GetAckTimeout(rest.expectsLoss || ExpectsLoss(), *m_control);
    m_rate = m_lineRate;
    m_takesBus = m_nic.pcieRate.GetBitRate() > 0;
}

std::optional<RestingRequester>
Requester::GetRest(Tick now) const
{
    if (m_acked == 0 || m_acked < m_queue.GetEnd() || m_retry != Retry::NONE ||
        m_ackTimer.IsPending() || m_rateTimer.IsPending() || m_pacer.GetDue() >= now ||
        m_voidBefore > 0)
    {
        return std::nullopt;
    }
    return RestingRequester{m_home,
                            &m_seat->GetArbiter(),
                            m_queue.GetTotals(),
                            m_rtt,
                            m_hasRecovered,
                            m_timeout.least != m_nic.GetAckTimeout(false, *m_control).least};
}

bool
Requester::IsOnNvLink() const
{
    return m_nic.chooser.IsNvLink(GetPort());
}

void
Requester::StartControl(Tick now)
{
    CongestionControl& control = m_queuePair.GetControl();
    const Threads::Lock lock(control);
    control.Start({static_cast<double>(GetPort().GetBitRate()),
                   GetPort().GetMtu(),
                   m_nic.fabric.longestRtt,
                   control.UsesOwnPath() ? WalkPath(GetPort(), m_header.destination) : OwnPath{},
                   IsOnNvLink() ? nullptr : &m_nic.fabric.scale});
    m_controlSince = now;
    AdoptControl();
}

void
Requester::AdoptControl()
{
    m_control = &m_queuePair.GetControl();
    m_lineRate = m_control->GetPath().lineRate;
    m_extraBytes = m_control->GetHeaderBytes(m_nic.fabric.longestSwitches);
    m_header.ecn = m_control->UsesEcn() ? Ecn::CAPABLE : Ecn::NOT_CAPABLE;
    AdoptBoard();
}

// All that the algorithm has learnt was of the old path.
void
Requester::RestartControl(Tick now)
{
    m_queuePair.m_control = nullptr;
    StartControl(now);
    m_timeout.least = std::max(m_timeout.least, m_nic.GetAckTimeout(true, *m_control).least);
    // No rate equals this, so the next Update() paces anew.
    m_rate = 0;
}

bool
Requester::ExpectsLoss() const
{
    return (m_queuePair.m_overNvLink ? m_nic.faults.lossyNvLink : m_nic.faults.lossyNetwork) ||
           !Contains(GetPort().GetFlowControl().GetLosslessPriorities(), m_header.priority);
}

void
Requester::ExpectLoss(Tick now)
{
    m_timeout = m_nic.GetAckTimeout(true, *m_control);
    if (m_ackTimer.IsPending() && AwaitsAck())
    {
        m_ackTimer.Set(std::min(m_ackTimer.GetDeadline(), now + m_timeout.Get(m_rtt, m_timeouts)));
    }
}

void
Requester::Review(Tick now)
{
    if (ExpectsLoss())
    {
        ExpectLoss(now);
    }
    ReviewPort(now);
    bool changed = static_cast<double>(GetPort().GetBitRate()) != m_lineRate;
    if (!changed && m_control->UsesOwnPath() &&
        !m_nic.chooser.FindWay(m_header.destination).IsEmpty())
    {
        const OwnPath path = WalkPath(GetPort(), m_header.destination);
        const OwnPath& known = m_control->GetPath().own;
        changed = path.rtt != known.rtt || path.leastRate != known.leastRate;
    }
    if (changed)
    {
        RestartControl(now);
    }
    Update(now);
}

// A port that still works is left only when nothing is on its way, so that no packet overtakes
// another.
void
Requester::ReviewPort(Tick now)
{
    Arbiter& current = m_seat->GetArbiter();
    const bool isBusy = m_claim.Get() != nullptr;
    Arbiter& next = m_home.Review(current, isBusy);
    m_claim.Set(isBusy ? &next : nullptr);
    m_leaving = &next != &current;
    if (!m_leaving)
    {
        return;
    }
    const PortChooser& chooser = m_nic.chooser;
    const bool works = chooser.FindWay(m_header.destination).Has(current) ||
                       chooser.FindNetworkWay(m_header.destination).Has(current);
    if (!works || GetNextPacket() == m_acked)
    {
        MoveTo(next, now);
    }
    if (!works && m_acked < m_sent)
    {
        ExpectLoss(now);
    }
}

void
Requester::MoveTo(Arbiter& arbiter, Tick now)
{
    RDMA_LOG(g_queuePairLog,
             INFO,
             "queue pair " << m_header.sourceQp << " moves to port "
                           << arbiter.GetPort().GetIndex());
    m_seat.emplace(arbiter, *this, m_header.priority, PeekPointer(m_queuePair.m_job));
    m_leaving = false;
    m_claim.Set(m_acked < m_queue.GetEnd() ? &arbiter : nullptr);
    const bool changesKind = std::exchange(m_queuePair.m_overNvLink, IsOnNvLink()) != IsOnNvLink();
    RestartControl(now);
    if (!changesKind)
    {
        return;
    }
    // NVLink's packets are of another size. Before the rest is cut anew, the peer must say how many
    // of the old ones it has.
    if (m_acked == m_sent && !m_recutting)
    {
        Recut();
        return;
    }
    m_recutting = true;
    AdoptBoard();
    m_voidBefore = now + 1;
    m_notBefore = std::max(m_notBefore, m_voidBefore);
    m_firstTimeout = m_voidBefore;
    m_retry = Retry::DUE;
}

void
Requester::Recut()
{
    m_queue.Recut(m_acked, GetPort().GetMtu(), GetPort().GetWire());
    m_queuePair.m_recovery = nullptr;
    m_sent = m_acked;
    m_ackAskedUpTo = m_acked;
    m_recutting = false;
    m_resending = false;
    m_hasRecovered = false;
    m_retry = Retry::NONE;
    m_timeouts = 0;
    AdoptBoard();
}

} // namespace ns3::rdma
