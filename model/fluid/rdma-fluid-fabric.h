// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FLUID_FABRIC_H
#define RDMA_FLUID_FABRIC_H

#include "rdma-fluid-network.h"
#include "rdma-trail.h"

#include "ns3/rdma-frame.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <map>

namespace ns3::rdma
{

class Link;
class LinkEnd;
class LoadBalancer;
class Nic;
class Outline;
class Port;
struct Footprint;

/// What fluids have put on a port's link.
struct FluidTraffic
{
    double bytes{0};
    double ticks{0}; ///< That they took at the rates of the time.
};

/// @return Whether fluids can take the paths that a balancer would choose.
bool CanFollow(const LoadBalancer& balancer);

/**
 * @ingroup gpu-rdma
 * A fabric as fluids see it. A port's outgoing link gets its number when a trail first crosses it.
 * It asks other processes what they alone have built, so all must find the same trails.
 */
class FluidFabric
{
  public:
    /// @param onChange Called when one of those links has changed. Refresh() must follow.
    explicit FluidFabric(std::function<void(const Link&)> onChange);

    /// An ideal one, to compare a run with: its links have their rates as built, and those between
    /// switches hold nothing back.
    FluidFabric() = default;

    bool IsIdeal() const;

    /// @return Room for the trails of some connections that keep none themselves.
    std::vector<Trail>& GetTrailsOf(uint64_t key);

    /// The fluids of the run.
    FluidNetwork& GetNetwork();

    /// The same links with nothing else on them. Only the network's switches are congestible.
    FluidNetwork& GetEmptyNetwork();

    /**
     * @param header Of the connection's packets.
     * @param number A stripe's number; of other connections, what breaks ties between ports.
     */
    Trail FindTrail(const FrameFields& header, uint32_t number, bool isStripe);

    /// Reads all links anew. Trails that were found before are out of date.
    void Refresh();

    /// @return How often Refresh() was called, plus one.
    uint32_t GetEpoch() const;

    const LinkEnd& GetEnd(uint32_t link) const;
    double GetCapacity(uint32_t link) const;
    bool IsNvLink(uint32_t link) const;

    /// Counts a share of a footprint's bytes.
    void AddTraffic(const Footprint& footprint, double share);

    FluidTraffic GetTraffic(const Port& port) const;

  private:
    struct Entry
    {
        const LinkEnd* end;
        double capacity{0};
        bool isNvLink{false};
        FluidTraffic traffic{};
    };

    /// What only a sender's own NIC can say of a trail.
    struct Departure
    {
        bool isBroken{false};
        std::optional<uint32_t> port{};
        bool isNvLink{false};
        WireFormat format{ROCE_V2};
        uint32_t mtu{0};
        uint32_t extraBytes{0};
    };

    /// Ports that a connection's data has reached, with its share at each.
    using Front = std::vector<std::pair<const LinkEnd*, double>>;
    /// For a sender that avoids slow paths: how wide the way on from each switch is.
    using Widths = std::map<const Outline*, double>;

    uint32_t Find(const LinkEnd& end);
    void Read(uint32_t link);
    const Port& ChoosePort(const Nic& nic, uint32_t destination, uint32_t number, bool isStripe);
    Departure Depart(const Nic& nic, uint32_t destination, uint32_t number, bool isStripe);
    Front Cross(const Front& front, const Frame& frame, bool splits, Widths* widths, Trail& trail);
    void OnChange(const Link& link);

    std::function<void(const Link&)> m_onChange;
    boost::unordered_flat_map<const LinkEnd*, uint32_t> m_numbers;
    std::vector<Entry> m_links;
    boost::unordered_flat_map<uint64_t, std::vector<Trail>> m_trails;
    FluidNetwork m_network;
    FluidNetwork m_emptyNetwork;
    uint32_t m_epoch{1};
};

} // namespace ns3::rdma

#endif // RDMA_FLUID_FABRIC_H
