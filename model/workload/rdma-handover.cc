// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-handover.h"

#include "ns3/channel.h"
#include "ns3/rdma-node-pair.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-setup-error.h"

#include <array>

namespace ns3::rdma
{

namespace
{

/// Engines keep the nodes of a channel with no delay together. Nothing is attached to this one.
class HostTie : public Channel, public NodePair
{
  public:
    HostTie(uint32_t a, uint32_t b)
        : m_ids{a, b}
    {
    }

    std::size_t GetNDevices() const override
    {
        return 0;
    }

    Ptr<NetDevice> GetDevice(std::size_t /* i */) const override
    {
        return nullptr;
    }

    std::array<uint32_t, 2> GetNodeIds() const override
    {
        return m_ids;
    }

    Time GetDelay() const override
    {
        return Time(0);
    }

  private:
    std::array<uint32_t, 2> m_ids;
};

} // namespace

void
TieHosts(const Ptr<Node>& a, const Ptr<Node>& b, const std::string& cause)
{
    if (a->GetSystemId() != b->GetSystemId())
    {
        throw SetupError(cause,
                         " joins hosts ",
                         a->GetId(),
                         " and ",
                         b->GetId(),
                         ", which different processes run; run it without MPI");
    }
    if (Outline::Of(a).ListAllEnds().empty() || Outline::Of(b).ListAllEnds().empty())
    {
        throw SetupError(cause, " names a host that has no link");
    }
    CreateObject<HostTie>(a->GetId(), b->GetId()); // The ChannelList keeps it.
}

Handover::Handover(const Ptr<Node>& target)
{
    m_timer.Bind<&Handover::Fire>(target, this);
}

void
Handover::Push(std::function<void()> action)
{
    m_actions.emplace_back(GetNowTicks() + 1, std::move(action));
    m_timer.Set(m_actions.front().first);
}

void
Handover::Clear()
{
    m_actions.clear();
    m_timer.Cancel();
}

bool
Handover::IsEmpty() const
{
    return m_actions.empty();
}

void
Handover::Fire(Tick now)
{
    while (!m_actions.empty() && m_actions.front().first <= now)
    {
        const std::function<void()> action = std::move(m_actions.front().second);
        m_actions.pop_front();
        action();
    }
    m_timer.Set(m_actions.empty() ? NEVER : m_actions.front().first);
}

} // namespace ns3::rdma
