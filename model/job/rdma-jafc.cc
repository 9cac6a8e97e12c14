// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-jafc.h"

#include "rdma-fair-turns.h"

#include "ns3/double.h"
#include "ns3/uinteger.h"

#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Jafc);

TypeId
Jafc::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Jafc")
            .SetParent<JobBackpressure>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Jafc>()
            .AddAttribute(
                "Queues",
                "The queues for jobs at each egress port of a switch. Further jobs share them.",
                UintegerValue(8),
                MakeUintegerAccessor(&Jafc::m_queues),
                MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("MinShare",
                          "The share of a link that each waiting job gets at least, unless an "
                          "equal share is less. More jobs than Queues divide that many shares.",
                          DoubleValue(0.01),
                          MakeDoubleAccessor(&Jafc::m_minShare),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("Aging",
                          "How fast a waiting job moves up, where 1 follows fair sharing. Less "
                          "favours small jobs.",
                          DoubleValue(1.125),
                          MakeDoubleAccessor(&Jafc::m_aging),
                          MakeDoubleChecker<double>(0, 10))
            .AddAttribute("ClassesPerOctave",
                          "Into how many classes a doubling of volume is cut. Phases that would "
                          "end within half a class of each other are level, and the lower job "
                          "number goes first, so that all ports agree.",
                          UintegerValue(8),
                          MakeUintegerAccessor(&Jafc::m_classesPerOctave),
                          MakeUintegerChecker<uint32_t>(1, JobTag::STEPS_PER_OCTAVE));
    return tid;
}

Jafc::Jafc() = default;

Jafc::~Jafc() = default;

uint32_t
Jafc::GetQueueCount() const
{
    return m_queues;
}

double
Jafc::GetMinShare() const
{
    return m_minShare;
}

double
Jafc::GetShareAmong(std::size_t lanes) const
{
    const double equalShare = 1 / static_cast<double>(lanes);
    return std::min(GetMinShare() * std::min(1.0, m_queues * equalShare), equalShare);
}

FairTurns&
Jafc::GetTurns()
{
    if (!m_turns)
    {
        m_turns = std::make_unique<FairTurns>(std::exp2(1.0 / m_classesPerOctave) - 1, m_aging);
    }
    return *m_turns;
}

uint64_t
Jafc::GetRank(const JobTag& tag)
{
    // In units of 64 bytes, 48 bits last for days at any rate.
    constexpr double LATEST = 0x1p48 - 1;
    return static_cast<uint64_t>(std::clamp(GetTurns().GetEnd(tag) / 64, 0.0, LATEST)) << 16 |
           tag.job;
}

std::optional<JobControl::FluidRank>
Jafc::RankPhase(uint16_t /* job */, double start, double seconds) const
{
    // A subclass may have other rules.
    return typeid(*this) == typeid(Jafc)
               ? std::optional(FluidRank{m_aging * start + seconds, m_minShare})
               : std::nullopt;
}

void
Jafc::OnDeparture(const Frame& frame, const JobTag& tag)
{
    GetTurns().Count(tag, frame.source, frame.payloadBytes);
}

// A lane earns its share of each frame that leaves, and goes ahead once that pays for its own.
JobLane&
Jafc::Select(const std::vector<JobLane*>& lanes)
{
    JobLane* first = lanes.front();
    JobLane* owed = nullptr;
    uint64_t firstRank = UINT64_MAX;
    for (JobLane* lane : lanes)
    {
        if (const uint64_t rank = lane->tag.job != NO_JOB ? GetRank(lane->tag) : UINT64_MAX;
            rank < firstRank)
        {
            first = lane;
            firstRank = rank;
        }
        if (lane->credit >= lane->nextBytes && (owed == nullptr || lane->credit > owed->credit))
        {
            owed = lane;
        }
    }
    JobLane& chosen = owed != nullptr ? *owed : *first;
    const double equalShare = 1 / static_cast<double>(lanes.size());
    const double jobShare = GetShareAmong(lanes.size());
    for (JobLane* lane : lanes)
    {
        const bool isJob = lane->tag.job != NO_JOB;
        lane->credit += (isJob ? jobShare : equalShare) * chosen.nextBytes;
        lane->yields = isJob && lane != first;
    }
    chosen.credit = std::max(0.0, chosen.credit - chosen.nextBytes);
    return chosen;
}

/// All jobs earn the same, so a lane holds its credit less what they have earned, and keeps its
/// place.
class Jafc::Order : public LaneOrder
{
  public:
    explicit Order(Jafc& scheme)
        : m_scheme(scheme)
    {
    }

    void Add(JobLane& lane) override
    {
        lane.credit -= m_earned;
        m_byCredit.emplace(std::pair(-lane.credit, lane.place), &lane);
        lane.rank = m_scheme.GetRank(lane.tag);
        m_byRank.emplace(lane.rank, lane.place, &lane);
    }

    void Remove(JobLane& lane) override
    {
        m_byCredit.erase({-lane.credit, lane.place});
        m_byRank.erase({lane.rank, lane.place, &lane});
        lane.credit += m_earned;
    }

    void Update(JobLane& lane) override
    {
        if (const uint64_t rank = m_scheme.GetRank(lane.tag); rank != lane.rank)
        {
            m_byRank.erase({std::exchange(lane.rank, rank), lane.place, &lane});
            m_byRank.emplace(rank, lane.place, &lane);
        }
    }

    JobLane& Select(JobLane* untagged) override
    {
        JobLane* chosen = m_byCredit.begin()->second;
        double credit = chosen->credit + m_earned;
        if (untagged != nullptr && untagged->credit > credit)
        {
            chosen = untagged;
            credit = untagged->credit;
        }
        const double bytes = chosen->nextBytes;
        chosen = credit >= bytes ? chosen : std::get<JobLane*>(*m_byRank.begin());
        const std::size_t lanes = m_byRank.size() + (untagged != nullptr ? 1 : 0);
        m_earned += m_scheme.GetShareAmong(lanes) * bytes;
        if (untagged != nullptr)
        {
            untagged->credit += bytes / static_cast<double>(lanes);
        }
        if (chosen == untagged)
        {
            chosen->credit -= bytes;
            return *chosen;
        }
        auto entry = m_byCredit.extract({-chosen->credit, chosen->place});
        chosen->credit = std::max(-m_earned, chosen->credit - bytes);
        entry.key().first = -chosen->credit;
        m_byCredit.insert(std::move(entry));
        return *chosen;
    }

  private:
    Jafc& m_scheme;
    double m_earned{0};
    std::map<std::pair<double, uint32_t>, JobLane*> m_byCredit; ///< The richest first.
    std::set<std::tuple<uint64_t, uint32_t, JobLane*>> m_byRank;
};

std::unique_ptr<LaneOrder>
Jafc::MakeLaneOrder()
{
    return std::make_unique<Order>(*this);
}

} // namespace ns3::rdma
