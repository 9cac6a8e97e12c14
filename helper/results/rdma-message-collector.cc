// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-message-collector.h"

#include "ns3/rdma-job-rank.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-threads.h"

#include <algorithm>
#include <tuple>

namespace ns3::rdma
{

void
MessageCollector::Watch(const ApplicationContainer& ranks)
{
    const auto job = static_cast<uint32_t>(m_jobs.size());
    const JobPlan* plan = DynamicCast<JobRank>(ranks.Get(0))->GetPlan().get();
    m_jobs.push_back(plan->GetSettings().name);
    const Callback<void, const MessageRecord&> sink([this, job, plan](const MessageRecord& record) {
        Threads::InOrder([this, job, plan, record] {
            m_messages.push_back({job,
                                  plan->GetIterationOf(record.tag),
                                  plan->GetCall(plan->GetCallOf(record.tag)).step,
                                  record});
        });
    });
    const Threads::SafeSinks safe;
    for (auto rank = ranks.Begin(); rank != ranks.End(); ++rank)
    {
        (*rank)->TraceConnectWithoutContext("Message", sink);
    }
}

void
MessageCollector::Finish()
{
    // Engines differ in the order of nodes, but not in that within one.
    m_messages = Processes::Gather(std::move(m_messages));
    std::stable_sort(m_messages.begin(),
                     m_messages.end(),
                     [](const MessageResult& a, const MessageResult& b) {
                         return std::tie(a.record.end, a.record.source) <
                                std::tie(b.record.end, b.record.source);
                     });
}

const std::vector<MessageResult>&
MessageCollector::GetMessages() const
{
    return m_messages;
}

const std::string&
MessageCollector::GetJobName(uint32_t job) const
{
    return m_jobs.at(job);
}

} // namespace ns3::rdma
