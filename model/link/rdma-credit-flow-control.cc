// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-credit-flow-control.h"

#include "rdma-link.h"
#include "rdma-port.h"

#include "ns3/rdma-credit-update.h"
#include "ns3/rdma-log.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

namespace
{

constexpr int64_t UNIT_BYTES = 64;

/// With less, the updates of a short link with small frames would take much of its time.
constexpr int64_t LEAST_DEFAULT_BYTES = 16384;

/// An update goes out when this share of the buffer has come free.
constexpr int64_t UPDATES_PER_BUFFER = 4;

/// A blocked port asks for an update after so many credit loops, and ever less often in vain.
constexpr int64_t LOOPS_PER_ASK = 4;
constexpr uint32_t MAX_ASK_DOUBLINGS = 6;

int64_t
RoundUp(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/// @return A count that only grows, from its old value in bytes and its new one in blocks mod 4096.
int64_t
Unwrap(int64_t bytes, uint32_t blocks, int64_t blockBytes)
{
    const int64_t known = bytes / blockBytes;
    const int64_t advance = (blocks - known) & (CreditUpdate::MODULUS - 1);
    return std::max(bytes, (known + advance) * blockBytes);
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(CreditFlowControl);

TypeId
CreditFlowControl::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::CreditFlowControl")
            .SetParent<FlowControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<CreditFlowControl>()
            .AddAttribute(
                "Priorities",
                "The priorities that have credits: bit p stands for priority p, and 256 for "
                "those that RDMA traffic uses. Both ends of a link must agree.",
                UintegerValue(PRIORITIES_IN_USE),
                MakeUintegerAccessor(&CreditFlowControl::SetPriorities,
                                     &CreditFlowControl::GetPriorities),
                MakeUintegerChecker<uint16_t>(0, PRIORITIES_IN_USE))
            .AddAttribute(
                "Credits",
                "The bytes of buffer that this port offers per priority. Zero means twice "
                "the credit loop, which fills the link, plus room for paused jobs.",
                UintegerValue(0),
                MakeUintegerAccessor(&CreditFlowControl::m_creditBytes),
                MakeUintegerChecker<uint64_t>(0, uint64_t{1} << 50))
            .AddAttribute("BlockSize",
                          "The bytes in which updates count; at most 2,048 blocks can be on offer. "
                          "Zero means InfiniBand's 64, doubled until the credits fit.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&CreditFlowControl::m_blockBytes),
                          MakeUintegerChecker<uint64_t>(0, uint64_t{1} << 40))
            .AddTraceSource("Credits",
                            "The bytes that this port may send on a priority changed.",
                            MakeNodeTraceAccessor(&CreditFlowControl::m_creditsTrace),
                            "ns3::rdma::CreditFlowControl::CreditsTracedCallback");
    return tid;
}

void
CreditFlowControl::DoDispose()
{
    m_askTimer.Unbind();
    FlowControl::DoDispose();
}

void
CreditFlowControl::SetPriorities(uint16_t priorities)
{
    m_priorities = priorities;
    m_credited = Resolve(priorities);
}

uint16_t
CreditFlowControl::GetPriorities() const
{
    return m_priorities;
}

void
CreditFlowControl::SetUsedPriorities(PriorityMask used)
{
    FlowControl::SetUsedPriorities(used);
    m_credited = Resolve(m_priorities);
}

PriorityMask
CreditFlowControl::GetLosslessPriorities() const
{
    return m_credited;
}

uint64_t
CreditFlowControl::GetHeadroom() const
{
    return DeriveSizes().capacity;
}

std::optional<uint64_t>
CreditFlowControl::GetCreditBytes() const
{
    return m_own.capacity;
}

bool
CreditFlowControl::CountsFrames() const
{
    return true;
}

int64_t
CreditFlowControl::GetLoopBytes() const
{
    return GetPort().GetLoopBytes(RoundUp(GetPort().GetLargestFrame(), UNIT_BYTES),
                                  GetPort().GetWire().creditBytes);
}

CreditFlowControl::Sizes
CreditFlowControl::DeriveSizes() const
{
    // Small frames take more credit than wire time, as each is rounded up.
    const int64_t fullFrame =
        GetPort().GetWire().GetDataBytes(Operation::WRITE, GetPort().GetMtu(), false, false);
    const double rounding =
        static_cast<double>(RoundUp(fullFrame, UNIT_BYTES)) / static_cast<double>(fullFrame);
    // Frames that wait for another protocol must not use up the credits of the rest.
    int64_t reserved = 0;
    for (const Ptr<LinkProtocol>& protocol : GetPort().GetProtocols())
    {
        reserved += static_cast<int64_t>(protocol->GetReservedBytes());
    }
    const int64_t wanted =
        m_creditBytes > 0
            ? static_cast<int64_t>(m_creditBytes)
            : std::max<int64_t>(
                  LEAST_DEFAULT_BYTES,
                  std::llround(rounding * static_cast<double>(2 * GetLoopBytes() + reserved)));
    int64_t block = m_blockBytes > 0 ? static_cast<int64_t>(m_blockBytes) : UNIT_BYTES;
    while (m_blockBytes == 0 && wanted > block * CreditUpdate::MAX_BLOCKS)
    {
        block *= 2;
    }
    return {std::min<int64_t>(wanted / block, CreditUpdate::MAX_BLOCKS) * block, block};
}

void
CreditFlowControl::FixSizes(const Sizes& sizes)
{
    m_creditBytes = sizes.capacity;
    m_blockBytes = sizes.block;
}

std::string
CreditFlowControl::Configure()
{
    const std::string link = Concat("the link from node ",
                                    GetPort().GetPeerId(),
                                    " to node ",
                                    GetPort().GetNode()->GetId());
    // Link training, in which real ports learn each other's buffers.
    const auto* peer =
        dynamic_cast<const CreditFlowControl*>(&GetPort().GetPeer().GetFlowControl());
    if (peer == nullptr || peer->m_credited != m_credited)
    {
        throw SetupError(link, " needs credits on the same priorities at both ends");
    }
    m_own = DeriveSizes();
    m_peer = peer->DeriveSizes();
    m_largestFrame = RoundUp(GetPort().GetLargestFrame(), UNIT_BYTES);
    const int64_t spare = m_own.capacity - m_largestFrame - 2 * m_own.block;
    if (spare < 0)
    {
        throw SetupError(link,
                         " has credits for ",
                         m_own.capacity,
                         " bytes, but one frame and two blocks need ",
                         m_own.capacity - spare,
                         "; see ns3::rdma::CreditFlowControl::Credits and BlockSize");
    }
    m_updateStep = std::max<int64_t>(1, std::min(m_own.capacity / UPDATES_PER_BUFFER, spare));
    for (Account& account : m_state)
    {
        account = {0, m_peer.capacity, 0, 0, m_own.capacity};
    }
    const auto ticksPerByte = static_cast<double>(GetPort().GetWireTime(UINT16_MAX)) / UINT16_MAX;
    m_askInterval =
        std::max(1LL,
                 std::llround(LOOPS_PER_ASK * ticksPerByte * static_cast<double>(GetLoopBytes())));

    const int64_t needed = GetLoopBytes() + m_updateStep;
    return m_own.capacity >= needed
               ? ""
               : Concat(link,
                        " has credits for ",
                        m_own.capacity,
                        " bytes, but needs about ",
                        GetLoopBytes() * UPDATES_PER_BUFFER / (UPDATES_PER_BUFFER - 1),
                        " to run at its full rate");
}

void
CreditFlowControl::OnTransmit(const Frame& frame, Tick now)
{
    if (Contains(m_credited, frame.priority))
    {
        m_state[frame.priority].sent += RoundUp(frame.wireBytes, UNIT_BYTES);
        UpdateBlocked(frame.priority, now);
    }
}

// The port cannot know the next frame's size before it pulls it, so it waits for the largest.
void
CreditFlowControl::UpdateBlocked(uint8_t priority, Tick now)
{
    const int64_t available = m_state[priority].sendLimit - m_state[priority].sent;
    NS_ASSERT_MSG(available >= 0, "A frame was sent without credit");
    m_creditsTrace(priority, available);
    const PriorityMask others = GetPort().GetBlocked() & ~MaskOf(priority);
    if (available >= m_largestFrame)
    {
        GetPort().SetBlocked(others, now);
        return;
    }
    GetPort().SetBlocked(others | MaskOf(priority), now);
    m_starved |= MaskOf(priority);
    if (!m_askTimer.IsBound())
    {
        m_askTimer.Bind<&CreditFlowControl::AskForUpdates>(GetPort().GetNode(), this);
    }
    m_askTimer.Set(std::min(m_askTimer.GetDeadline(), now + (m_askInterval << m_fruitlessAsks)));
}

// Even a priority that is free again asks, or credits lost with a frame would slow it for good.
void
CreditFlowControl::AskForUpdates(Tick now)
{
    if (!GetPort().IsLinkUp())
    {
        return;
    }
    m_toAsk |= m_starved;
    Schedule(m_starved);
    m_starved = GetPort().GetBlocked();
    // The count of asks in vain starts anew with each update that brings credit.
    ReportBlocked(m_starved != 0 && m_fruitlessAsks > 0, now);
    m_fruitlessAsks = std::min(m_fruitlessAsks + 1, MAX_ASK_DOUBLINGS);
    m_askTimer.Set(m_starved != 0 ? now + (m_askInterval << m_fruitlessAsks) : NEVER);
}

void
CreditFlowControl::OnLinkUp()
{
    m_starved = m_credited;
    m_fruitlessAsks = 0;
    if (m_askTimer.IsBound())
    {
        m_askTimer.Set(GetNowTicks());
    }
}

void
CreditFlowControl::OnAdmit(const Frame& frame, const BufferAccount& /* account */)
{
    m_state[frame.priority].stored += RoundUp(frame.wireBytes, UNIT_BYTES);
}

void
CreditFlowControl::OnRelease(const Frame& frame, const BufferAccount& /* account */)
{
    m_state[frame.priority].stored -= RoundUp(frame.wireBytes, UNIT_BYTES);
    OfferIfWorthwhile(frame.priority);
}

void
CreditFlowControl::OnReceive(const Frame& frame)
{
    if (Contains(m_credited, frame.priority))
    {
        m_state[frame.priority].received += RoundUp(frame.wireBytes, UNIT_BYTES);
        OfferIfWorthwhile(frame.priority);
    }
}

int64_t
CreditFlowControl::GetOffer(const Account& account) const
{
    return account.received + m_own.capacity - account.stored;
}

void
CreditFlowControl::OfferIfWorthwhile(uint8_t priority)
{
    if (GetOffer(m_state[priority]) - m_state[priority].offered >= m_updateStep)
    {
        Schedule(MaskOf(priority));
    }
}

void
CreditFlowControl::Schedule(PriorityMask priorities)
{
    if ((priorities & ~m_toSend) != 0)
    {
        m_toSend |= priorities;
        RequestControlSlot();
    }
}

std::optional<Frame>
CreditFlowControl::MakeControlFrame(Tick /* now */)
{
    if (m_toSend == 0)
    {
        return std::nullopt;
    }
    const uint8_t number = HighestOf(m_toSend);
    Account& account = m_state[number];
    account.offered = GetOffer(account);
    const CreditUpdate update{number,
                              static_cast<uint32_t>(account.sent / m_peer.block),
                              static_cast<uint32_t>(account.offered / m_own.block),
                              Contains(m_toAsk, number)};
    m_toAsk &= ~MaskOf(number);
    Schedule(std::exchange(m_toSend, 0) & ~MaskOf(number));
    return update.ToFrame(GetPort().GetWire().creditBytes);
}

void
CreditFlowControl::OnControlFrame(const Frame& frame, Tick now)
{
    const CreditUpdate update = CreditUpdate::FromFrame(frame);
    Account& account = m_state[update.priority];
    // The link keeps order, so whatever was sent before this and has not arrived never will.
    account.received = Unwrap(account.received, update.sentBlocks, m_own.block);
    const int64_t limit = Unwrap(account.sendLimit, update.limitBlocks, m_peer.block);
    if (limit > account.sendLimit)
    {
        account.sendLimit = limit;
        RDMA_LOG(g_flowControlLog,
                 DEBUG,
                 "port " << GetPort().GetIndex() << " has credit for " << limit - account.sent
                         << " bytes");
        m_fruitlessAsks = 0;
        UpdateBlocked(update.priority, now);
    }
    if (update.wantsAnswer)
    {
        Schedule(MaskOf(update.priority));
    }
    OfferIfWorthwhile(update.priority);
}

} // namespace ns3::rdma
