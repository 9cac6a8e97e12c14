// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_OUTLINE_H
#define RDMA_OUTLINE_H

#include "rdma-link.h"

#include "ns3/node.h"
#include "ns3/rdma-processes.h"

#include <functional>
#include <vector>

namespace ns3::rdma
{

class PortOwner;

/**
 * @ingroup gpu-rdma
 * What every process knows of a host or a switch: its links, its routes, and what its settings are.
 * Whatever reads other nodes reads this, since a process may have built only its own.
 *
 * A node that is not built has a sample instead of its Nic or Switch: one with the same settings
 * and programs, which is on no node, has no ports and never runs.
 */
class Outline : public Object
{
  public:
    using Ends = std::vector<const LinkEnd*>;
    /// Gives the numbers of the ports that lead to a host.
    using RouteFinder = std::function<std::vector<uint32_t>(uint32_t destination)>;

    static TypeId GetTypeId();

    /// @return That of a node, which gets one if it has none. Not for code that threads run.
    static Outline& Of(const Ptr<Node>& node);

    explicit Outline(const Node& node);

    /// Before it is linked: only the process that runs the node builds it.
    /// @param owner What the sample's ports would belong to.
    void BuildInOneProcess(const Ptr<Object>& sample, PortOwner* owner);

    /// Aggregates a Nic or a Switch to the node, where GetLike() then need not search for it.
    void Install(const Ptr<Object>& device);

    /// For a node that is not built here.
    void SetRouteFinder(RouteFinder finder);

    uint32_t GetId() const
    {
        return m_id;
    }

    uint32_t GetProcess() const
    {
        return m_process;
    }

    /// The same as Processes::Runs().
    bool IsRunHere() const
    {
        return Processes::GetCount() == 1 || m_process == Processes::GetOwn();
    }

    bool IsBuilt() const
    {
        return !m_sample;
    }

    /// @return Its Nic or Switch or the sample, if that is a Device. Not for code that threads run.
    template <typename Device>
    Ptr<Device> GetLike() const
    {
        return m_like != nullptr ? Ptr<Device>(dynamic_cast<Device*>(m_like)) : GetObject<Device>();
    }

    /// @return The same as the owner of its ports, for any code. It is null until it has a link.
    PortOwner* GetOwner() const
    {
        return m_owner;
    }

    /// @return The ends of its links by their numbers, but not a host's NVLinks.
    const Ends& GetEnds() const
    {
        return m_ends;
    }

    const Ends& GetNvLinkEnds() const
    {
        return m_nvLinkEnds;
    }

    /// @return Both of those in a row.
    Ends ListAllEnds() const;

    /// @return For a node that is not built here: the ends that lead to a host, by their numbers.
    std::vector<uint32_t> FindRoutes(uint32_t destination) const;

    /// @return What a function gives where the node is built. All processes must call this.
    template <typename Find>
    auto Ask(Find find) const
    {
        return m_isBuiltInAll ? find() : Processes::Ask(m_process, find);
    }

    /// The same for the numbers below a count, each with a node of one fabric.
    template <typename GetNode, typename Find>
    static auto AskEach(std::size_t count, GetNode getNode, Find find)
    {
        if (count > 0 && !getNode(0)->m_isBuiltInAll)
        {
            const auto getProcess = [&](std::size_t i) { return getNode(i)->m_process; };
            return Processes::AskEach(count, getProcess, find);
        }
        std::vector<decltype(find(count))> items;
        items.reserve(count);
        for (std::size_t i = 0; i < count; ++i)
        {
            items.push_back(find(i));
        }
        return items;
    }

  protected:
    void DoDispose() override;

  private:
    friend class Link;

    /// @return Its number.
    uint32_t AddEnd(const LinkEnd& end, bool isNvLinkOfHost);

    uint32_t m_id;
    uint32_t m_process;
    Object* m_like{nullptr};
    PortOwner* m_owner{nullptr};
    Ends m_ends;
    Ends m_nvLinkEnds;
    bool m_isBuiltInAll{true};
    Ptr<Object> m_sample;
    RouteFinder m_routeFinder;
};

} // namespace ns3::rdma

#endif // RDMA_OUTLINE_H
