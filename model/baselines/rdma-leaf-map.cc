// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-leaf-map.h"

#include "ns3/rdma-outline.h"
#include "ns3/rdma-port.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <unordered_map>

namespace ns3::rdma
{

namespace
{

/// One direction of a link between switches.
struct Trunk
{
    uint32_t peer; ///< Its place among the switches.
    Tick rtt;
};

/// @return For each switch, the longest round trip from the first on a path of fewest links.
std::vector<Tick>
FindRtts(const std::vector<std::vector<Trunk>>& trunks, uint32_t first)
{
    std::vector<Tick> rtts(trunks.size(), 0);
    std::vector<uint32_t> distances(trunks.size(), UINT32_MAX);
    distances[first] = 0;
    std::vector<uint32_t> reached{first};
    for (std::size_t next = 0; next < reached.size(); ++next)
    {
        const uint32_t place = reached[next];
        for (const auto& [peer, rtt] : trunks[place])
        {
            if (distances[peer] == UINT32_MAX)
            {
                distances[peer] = distances[place] + 1;
                reached.push_back(peer);
            }
            if (distances[peer] == distances[place] + 1)
            {
                rtts[peer] = std::max(rtts[peer], rtts[place] + rtt);
            }
        }
    }
    return rtts;
}

} // namespace

LeafMap::LeafMap(const std::vector<const Outline*>& switches,
                 const std::vector<Ptr<Port>>& ports,
                 const std::string& scheme)
{
    std::vector<uint32_t> ids;
    std::unordered_map<uint32_t, uint32_t> places;
    for (const Outline* node : switches)
    {
        ids.push_back(node->GetId());
        places.emplace(ids.back(), ids.size() - 1);
    }
    std::vector<std::vector<Trunk>> trunks(switches.size());
    std::vector<uint32_t> leafPlaces;
    for (uint32_t place = 0; place < switches.size(); ++place)
    {
        for (const LinkEnd* end : switches[place]->GetEnds())
        {
            const uint32_t peer = end->GetPeer().GetNode().GetId();
            if (const auto known = places.find(peer); known != places.end())
            {
                const Link& link = end->GetLink();
                const Port& port = end->GetPortOr(*ports.front());
                trunks[place].push_back(
                    {known->second,
                     2 * link.GetDelayTicks() +
                         port.GetWireTime(port.GetLargestFrame(), link.GetBitRate()) +
                         port.GetWireTime(port.GetWire().GetAckBytes(), link.GetBitRate())});
                continue;
            }
            if (Find(ids[place]) == NO_LEAF)
            {
                Assign(ids[place], leafPlaces.size());
                leafPlaces.push_back(place);
            }
            if (Find(peer) != NO_LEAF && Find(peer) != Find(ids[place]))
            {
                throw SetupError(scheme,
                                 " works between leaves, so a host may hang on only one of each "
                                 "plane. Host ",
                                 peer,
                                 " hangs on switches ",
                                 ids[leafPlaces[Find(peer)]],
                                 " and ",
                                 ids[place],
                                 ", which other switches join");
            }
            Assign(peer, Find(ids[place]));
        }
    }
    for (const uint32_t from : leafPlaces)
    {
        const std::vector<Tick> rtts = FindRtts(trunks, from);
        m_rtts.emplace_back();
        for (const uint32_t to : leafPlaces)
        {
            m_rtts.back().push_back(rtts[to]);
            m_longestRtt = std::max(m_longestRtt, rtts[to]);
        }
    }
}

void
LeafMap::Assign(uint32_t node, uint32_t leaf)
{
    m_leaves.resize(std::max<std::size_t>(m_leaves.size(), node + 1), NO_LEAF);
    m_leaves[node] = leaf;
}

} // namespace ns3::rdma
