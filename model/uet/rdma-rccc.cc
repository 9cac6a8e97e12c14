// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-rccc.h"

#include "rdma-uet-delivery.h"

#include "ns3/double.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Rccc);

TypeId
Rccc::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Rccc")
                            .SetParent<CongestionControl>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Rccc>();
    return tid;
}

Ptr<CongestionControl>
Rccc::Fork() const
{
    return CopyObject<Rccc>(this);
}

// The choice of paths reads the marks.
bool
Rccc::UsesEcn() const
{
    return true;
}

bool
Rccc::UsesControlPriority() const
{
    return true;
}

std::vector<TypeId>
Rccc::GetPrograms() const
{
    return {CreditExchange::GetTypeId()};
}

NS_OBJECT_ENSURE_REGISTERED(CreditExchange);

TypeId
CreditExchange::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::CreditExchange")
            .SetParent<EndpointProgram>()
            .SetGroupName("GpuRdma")
            .AddConstructor<CreditExchange>()
            .AddAttribute("RequestSize",
                          "The wire bytes of the request in each data packet.",
                          UintegerValue(4),
                          MakeUintegerAccessor(&CreditExchange::m_requestBytes),
                          MakeUintegerChecker<uint32_t>(0, 16))
            .AddAttribute("GrantSize",
                          "The most bytes of one grant.",
                          UintegerValue(16384),
                          MakeUintegerAccessor(&CreditExchange::m_grantBytes),
                          MakeUintegerChecker<uint32_t>(256))
            .AddAttribute("RateShare",
                          "The share of a port's rate that is granted.",
                          DoubleValue(0.99),
                          MakeDoubleAccessor(&CreditExchange::m_rateShare),
                          MakeDoubleChecker<double>(0.001, 1000))
            .AddAttribute("MaxCredit",
                          "What a sender starts with and may hold, in bandwidth-delay products.",
                          DoubleValue(1.5),
                          MakeDoubleAccessor(&CreditExchange::m_bdps),
                          MakeDoubleChecker<double>(0, 1e6));
    return tid;
}

uint32_t
CreditExchange::GetHeaderBytes(uint32_t /* switches */) const
{
    return m_requestBytes;
}

void
CreditExchange::OnStart()
{
    m_mostCredit =
        std::max<int64_t>(GetScale().frameBytes, std::llround(m_bdps * GetScale().GetBdpBytes()));
    m_patience = UnorderedDelivery().GetTimeout(GetScale());
    m_pacers.resize(GetPorts().size());
}

CreditExchange::Account&
CreditExchange::Note(const SendingEnd& sender, uint64_t leavingResend)
{
    Account& account = m_accounts[sender.header.sourceQp];
    account.header = sender.header;
    const uint32_t mtu = sender.port.GetMtu();
    const uint64_t window = sender.control->GetWindow();
    const uint64_t payload =
        std::min(sender.unsentBytes + sender.lostBytes - std::min(sender.lostBytes, leavingResend),
                 std::max(window, window + 2 * uint64_t{mtu}));
    account.backlog = static_cast<int64_t>(
        payload + (payload + mtu - 1) / mtu * (sender.port.GetWire().overhead + m_requestBytes));
    return account;
}

CreditExchange::Request
CreditExchange::MakeRequest(Account& account) const
{
    int64_t extra = std::min(account.backlog, m_mostCredit) - account.credit;
    // Its first grant ends the speculation, so it must ask for one.
    extra = account.speculates && account.backlog > 0
                ? std::max<int64_t>(extra, GetScale().frameBytes)
                : extra;
    account.wanted = std::max(account.wanted, account.granted + std::max<int64_t>(extra, 0));
    return {account.granted, account.wanted, std::exchange(account.isStarved, false)};
}

void
CreditExchange::OnPost(const SendingEnd& sender, Tick now)
{
    const bool wasIdle =
        sender.unackedBytes == 0 && m_accounts[sender.header.sourceQp].backlog == 0;
    Account& account = Note(sender);
    if (wasIdle && account.credit < std::min(account.backlog + 1, m_mostCredit))
    {
        account.credit = m_mostCredit;
        account.speculates = true;
    }
    // Even an empty message needs some credit.
    account.backlog = std::max<int64_t>(account.backlog, 1);
    Review(account, now);
}

void
CreditExchange::OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now)
{
    if (sender.control == nullptr)
    {
        return;
    }
    Account& account = Note(sender, isResend ? frame.payloadBytes : 0);
    account.credit -= frame.wireBytes + m_requestBytes;
    frame.Add(MakeRequest(account), m_requestBytes);
    Review(account, now);
}

void
CreditExchange::OnAck(const SendingEnd& sender, const AckSample& /* sample */, Tick now)
{
    OnFeedback(Note(sender), now);
}

void
CreditExchange::OnLoss(const SendingEnd& sender, const LossSample& /* loss */, Tick now)
{
    OnFeedback(Note(sender), now);
}

void
CreditExchange::OnFeedback(Account& account, Tick now)
{
    account.credit = std::exchange(account.speculates, false) ? std::min<int64_t>(account.credit, 0)
                                                              : account.credit;
    Review(account, now);
}

void
CreditExchange::Review(Account& account, Tick now)
{
    const uint32_t queuePair = account.header.sourceQp;
    const bool isBlocked = account.credit <= 0;
    if (isBlocked != (account.blockedSince != NEVER))
    {
        account.blockedSince = isBlocked ? now : NEVER;
        SetBlocked(queuePair, isBlocked);
    }
    if (!isBlocked)
    {
        return;
    }
    // No packet will carry the request.
    if (account.backlog > 0 && account.wanted <= account.granted)
    {
        Frame frame = MakeControlFrame(account.header.destination);
        frame.sourceQp = queuePair;
        frame.destinationQp = account.header.destinationQp;
        frame.entropy = account.header.entropy;
        frame.Add(MakeRequest(account), 0);
        Emit(std::move(frame));
    }
    if (!std::exchange(account.isWatched, true))
    {
        Schedule(m_patience, [this, queuePair] { Watch(queuePair); });
    }
}

/// A sender that has heard nothing for a timeout sends one packet, which says so.
void
CreditExchange::Watch(uint32_t queuePair)
{
    const auto found = m_accounts.find(queuePair);
    if (found == m_accounts.end())
    {
        return;
    }
    Account& account = found->second;
    const Tick now = GetNowTicks();
    account.isWatched = false;
    if (account.blockedSince != NEVER && now - account.blockedSince >= m_patience.GetTimeStep())
    {
        account.credit = 1;
        account.isStarved = true;
    }
    Review(account, now);
}

bool
CreditExchange::OnReceive(Port& port, Frame& frame, Tick now)
{
    if (const auto* request = frame.Find<Request>())
    {
        OnRequest(port, frame, *request);
        return frame.kind != FrameKind::CONTROL;
    }
    const auto* grant = frame.kind == FrameKind::CONTROL ? frame.Find<Grant>() : nullptr;
    if (const auto found =
            grant != nullptr ? m_accounts.find(frame.destinationQp) : m_accounts.end();
        found != m_accounts.end())
    {
        Account& account = found->second;
        account.credit = std::exchange(account.speculates, false)
                             ? std::min<int64_t>(account.credit, 0)
                             : account.credit;
        const uint64_t before =
            std::exchange(account.granted, std::max(account.granted, grant->granted));
        account.credit =
            std::min(m_mostCredit, account.credit + static_cast<int64_t>(account.granted - before));
        account.blockedSince = account.blockedSince != NEVER ? now : NEVER;
        Review(account, now);
    }
    return grant == nullptr;
}

void
CreditExchange::OnRequest(const Port& port, const Frame& frame, const Request& request)
{
    const uint32_t queuePair = frame.destinationQp;
    Client& client = m_clients.try_emplace(queuePair, Client{{}, request.granted, request.granted})
                         .first->second;
    client.answer = MakeControlFrame(frame.source);
    client.answer.sourceQp = queuePair;
    client.answer.destinationQp = frame.sourceQp;
    client.answer.entropy = frame.entropy;
    client.port = port.GetIndex();
    client.wanted = std::max(client.wanted, request.wanted);
    if (request.isStarved)
    {
        SendGrant(client);
    }
    if (client.wanted > client.granted && !std::exchange(client.isActive, true))
    {
        Pacer& pacer = m_pacers[client.port];
        pacer.active.Push(queuePair);
        if (!std::exchange(pacer.isRunning, true))
        {
            Pace(client.port);
        }
    }
}

void
CreditExchange::Pace(uint32_t port)
{
    Pacer& pacer = m_pacers[port];
    uint64_t bytes = 0;
    while (bytes == 0 && !(pacer.active.IsEmpty() && pacer.idle.IsEmpty()))
    {
        const bool wasAsked = !pacer.active.IsEmpty();
        const uint32_t queuePair = (wasAsked ? pacer.active : pacer.idle).Pop();
        const auto found = m_clients.find(queuePair);
        if (found == m_clients.end())
        {
            continue;
        }
        Client& client = found->second;
        const uint64_t most = client.wanted + (wasAsked ? 0 : m_mostCredit);
        bytes = std::min<uint64_t>(m_grantBytes, most - std::min(most, client.granted));
        client.granted += bytes;
        if (bytes > 0)
        {
            SendGrant(client);
        }
        (wasAsked ? client.isActive : client.isIdle) = false;
        if (client.wanted > client.granted && !std::exchange(client.isActive, true))
        {
            pacer.active.Push(queuePair);
        }
        else if (bytes > 0 && !client.isActive && !std::exchange(client.isIdle, true))
        {
            pacer.idle.Push(queuePair);
        }
    }
    pacer.isRunning = bytes > 0;
    if (pacer.isRunning)
    {
        const double rate = m_rateShare * static_cast<double>(GetPorts()[port]->GetBitRate());
        Schedule(Seconds(8 * static_cast<double>(bytes) / rate), [this, port] { Pace(port); });
    }
}

void
CreditExchange::SendGrant(Client& client)
{
    Frame frame{client.answer, {}};
    // Grants take many paths, so that one that is dead loses few.
    ++client.answer.entropy;
    frame.Add(Grant{client.granted});
    Emit(std::move(frame));
}

void
CreditExchange::OnClose(uint32_t queuePair)
{
    m_accounts.erase(queuePair);
    m_clients.erase(queuePair);
}

} // namespace ns3::rdma
