// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-blame.h"

#include "ns3/node-list.h"
#include "ns3/rdma-call-model.h"
#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-gpu.h"
#include "ns3/rdma-job-rank.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-messenger.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-port.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-scheduled-collective.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"
#include "ns3/rdma-verbs-transport.h"

#include <algorithm>
#include <map>
#include <set>

namespace ns3::rdma
{

namespace
{

/// @return The least rate that a link had between two times.
double
GetLeastBytesPerTick(const Link& link, Tick first, Tick last)
{
    uint64_t least = UINT64_MAX;
    Tick from = 0;
    for (const PastRate& past : link.GetPastRates())
    {
        least = from <= last && past.until > first ? std::min(least, past.bitsPerSecond) : least;
        from = past.until;
    }
    least = from <= last ? std::min(least, link.GetBitRate()) : least;
    return static_cast<double>(least) / 8 / static_cast<double>(GetTicksPerSecond());
}

/// @return Whether a link was ever slow, lost or held back a frame, or had a queue at a switch.
bool
WasInTheWay(const Port& port)
{
    const PortCounters& counters = port.GetCounters();
    const auto* device = dynamic_cast<const Switch*>(port.GetOwner());
    const Link& link = port.GetEnd().GetLink();
    return !link.GetPastRates().empty() || link.GetBitRate() != link.GetBuiltRate() ||
           link.HasBeenFaulty() || counters.lostFrames + counters.discardedFrames > 0 ||
           port.HasBeenBlocked() ||
           (device != nullptr &&
            (counters.peakQueueBytes > uint64_t{2} * port.GetLargestFrame() ||
             device->GetCounters().drops + device->GetCounters().ecnMarks > 0));
}

/// Then no link is to blame, which spares rehearsals that cost a third of the run itself.
bool
HadFreeWay(const ApplicationContainer& ranks)
{
    bool isFree = !Coordinator::Of(ranks.Get(0)->GetNode()) &&
                  std::none_of(ranks.Begin(), ranks.End(), [](const Ptr<Application>& rank) {
                      return rank->GetNode()->GetNApplications() > 1 ||
                             DynamicCast<JobRank>(rank)->HasOverlappedCalls();
                  });
    for (auto node = NodeList::Begin(); isFree && node != NodeList::End(); ++node)
    {
        for (uint32_t i = 0; isFree && i < (*node)->GetNDevices(); ++i)
        {
            const Ptr<Port> port = DynamicCast<Port>((*node)->GetDevice(i));
            isFree = port && !WasInTheWay(*port);
        }
    }
    return Processes::Sum(isFree ? 0 : 1) == 0;
}

/// @return Those of a port that this process runs, and else zeros.
PortCounters
GetOwnCounters(const LinkEnd& end)
{
    return end.GetPort() != nullptr ? end.GetPort()->GetCounters() : PortCounters{};
}

/// Judges the calls that go through one NIC of each rank.
class LinkJudge
{
  public:
    LinkJudge(const ApplicationContainer& ranks, uint32_t nic)
        : m_plan(*DynamicCast<JobRank>(ranks.Get(0))->GetPlan()),
          m_model(m_fabric, m_messengers),
          m_coordinator(Coordinator::Of(ranks.Get(0)->GetNode()))
    {
        for (auto rank = ranks.Begin(); rank != ranks.End(); ++rank)
        {
            m_messengers.push_back(DynamicCast<JobRank>(*rank)->GetMessenger(nic));
        }
    }

    /// @return A link and its cost, if the calls were late.
    std::optional<std::pair<const LinkEnd*, Tick>> Judge(const CriticalPath::Item& calls)
    {
        const JobPlan::CallForm& form = m_plan.GetForms()[calls.subject];
        const Group& group = m_plan.GetGroup(form);
        // Only a schedule can be rehearsed. A rank that acts early needs no late one.
        if (group.GetSize() == 1 || form.algorithm->ActsEarly() ||
            dynamic_cast<const ScheduledCollective*>(form.algorithm) == nullptr)
        {
            return std::nullopt;
        }
        const CallModel::Estimate& ideal =
            m_model.Find({&form.task->call, &group, form.algorithm, form.tuning});
        if (ideal.timing == nullptr || ideal.footprint->marks.empty())
        {
            return std::nullopt;
        }
        const Tick launch = m_messengers[group.GetJobRank(0)]->GetCourier().GetGpu().GetLaunchTime(
            IsPeerToPeer(form.task->call.kind));
        const double healthy =
            ideal.timing->ticks + static_cast<double>(ideal.timing->tail + launch);
        const double excess =
            static_cast<double>(calls.ticks) / static_cast<double>(calls.count) - healthy;
        // A rehearsal and packets differ by a few percent with nothing in the way.
        constexpr double NOISE = 0.05;
        if (excess <= NOISE * healthy)
        {
            return std::nullopt;
        }
        const LinkEnd* end = FindOverloaded(*ideal.footprint, calls, healthy + excess / 2);
        end = end != nullptr ? end : FindLossy(*ideal.footprint, group);
        return std::pair{end != nullptr ? end : FindBusiest(*ideal.footprint),
                         std::llround(excess * static_cast<double>(calls.count))};
    }

  private:
    /// @return The link that needs longest for the call's own bytes, if that is over a time.
    const LinkEnd* FindOverloaded(const Footprint& footprint,
                                  const CriticalPath::Item& calls,
                                  double most) const
    {
        const LinkEnd* worst = nullptr;
        for (const Footprint::Mark& mark : footprint.marks)
        {
            const LinkEnd& end = m_fabric.GetEnd(mark.link);
            if (const double ticks =
                    mark.bytes / GetLeastBytesPerTick(end.GetLink(), calls.first, calls.last);
                ticks > most)
            {
                worst = &end;
                most = ticks;
            }
        }
        return worst;
    }

    /// @return The port with the highest score above zero, summed over all processes.
    static const LinkEnd* FindHighest(const std::vector<const LinkEnd*>& ends,
                                      const std::function<double(const LinkEnd&)>& getScore)
    {
        std::vector<double> scores(ends.size());
        std::transform(ends.begin(), ends.end(), scores.begin(), [&](const LinkEnd* end) {
            return getScore(*end);
        });
        scores = Processes::Gather(std::move(scores));
        for (std::size_t i = ends.size(); i < scores.size(); ++i)
        {
            scores[i % ends.size()] += std::exchange(scores[i], 0);
        }
        const auto highest = std::max_element(scores.begin(), scores.end());
        return highest != scores.end() && *highest > 0 ? ends[highest - scores.begin()] : nullptr;
    }

    /// Routes have left a link that is down, so all links of the nodes on the way are suspects.
    const LinkEnd* FindLossy(const Footprint& footprint, const Group& group) const
    {
        uint64_t resent = 0;
        for (uint32_t place = 0; place < group.GetSize(); ++place)
        {
            resent += m_messengers[group.GetJobRank(place)]
                          ->GetCourier()
                          .GetNic()
                          .GetCounters()
                          .resentPackets;
        }
        if (Processes::Sum(resent) == 0)
        {
            return nullptr;
        }
        std::set<const Outline*> seen;
        std::vector<const LinkEnd*> ends;
        for (const Footprint::Mark& mark : footprint.marks)
        {
            const LinkEnd& end = m_fabric.GetEnd(mark.link);
            ends.push_back(&end);
            if (const Outline& node = end.GetNode();
                Switch::Like(node) != nullptr && seen.insert(&node).second)
            {
                ends.insert(ends.end(), node.GetEnds().begin(), node.GetEnds().end());
            }
        }
        return FindHighest(ends, [](const LinkEnd& end) {
            const auto count = [](const PortCounters& counters) {
                return counters.lostFrames + counters.discardedFrames;
            };
            return static_cast<double>(count(GetOwnCounters(end)) +
                                       count(GetOwnCounters(end.GetPeer())));
        });
    }

    /// Other traffic was in the way. NVLink is the busiest by far, but seldom the cause.
    const LinkEnd* FindBusiest(const Footprint& footprint) const
    {
        std::array<std::vector<const LinkEnd*>, 2> ends;
        for (const Footprint::Mark& mark : footprint.marks)
        {
            ends[m_fabric.IsNvLink(mark.link) ? 1 : 0].push_back(&m_fabric.GetEnd(mark.link));
        }
        return FindHighest(ends[ends[0].empty() ? 1 : 0], [this](const LinkEnd& end) {
            const double fluid =
                m_coordinator ? m_coordinator->GetFabric().GetTraffic(*end.GetPort()).bytes : 0;
            // Of idle links the slowest is blamed.
            const double least = end.GetNode().IsRunHere() ? 1 : 0;
            return (least + fluid + static_cast<double>(GetOwnCounters(end).sentBytes)) /
                   static_cast<double>(end.GetLink().GetBitRate());
        });
    }

    const JobPlan& m_plan;
    std::vector<Messenger*> m_messengers;
    FluidFabric m_fabric;
    CallModel m_model;
    Ptr<Coordinator> m_coordinator;
};

} // namespace

std::vector<Culprit>
AssignBlame(std::vector<CriticalPath::Item> path, const ApplicationContainer& ranks)
{
    const Ptr<JobRank> first = DynamicCast<JobRank>(ranks.Get(0));
    if (first->GetMessenger(0) == nullptr)
    {
        throw SetupError("blame needs the network, so ask for it before Simulator::Destroy()");
    }
    // Streams have no paths that a rehearsal could follow. A trace may have millions of sizes.
    int rehearsals =
        first->GetPlan()->GetSettings().messaging.transport == VerbsTransport::GetTypeId() &&
                !HadFreeWay(ranks)
            ? 10'000
            : 0;
    std::stable_sort(path.begin(), path.end(), [](const auto& a, const auto& b) {
        return a.ticks > b.ticks;
    });
    std::map<std::pair<uint32_t, std::optional<uint32_t>>, Tick> costs;
    std::map<uint32_t, LinkJudge> judges;
    for (const CriticalPath::Item& item : path)
    {
        if (item.nic == CriticalPath::Item::OF_GPU)
        {
            costs[{ranks.Get(item.subject)->GetNode()->GetId(), std::nullopt}] += item.ticks;
        }
        else if (const auto verdict =
                     rehearsals-- > 0
                         ? judges.try_emplace(item.nic, ranks, item.nic).first->second.Judge(item)
                         : std::nullopt)
        {
            const uint32_t node = verdict->first->GetNode().GetId();
            const uint32_t peer = verdict->first->GetPeer().GetNode().GetId();
            costs[{std::min(node, peer), std::max(node, peer)}] += verdict->second;
        }
    }
    std::vector<Culprit> culprits;
    culprits.reserve(costs.size());
    for (const auto& [place, cost] : costs)
    {
        culprits.push_back({place.first, place.second, TimeStep(cost)});
    }
    std::stable_sort(culprits.begin(), culprits.end(), [](const Culprit& a, const Culprit& b) {
        return a.cost > b.cost;
    });
    return culprits;
}

} // namespace ns3::rdma
