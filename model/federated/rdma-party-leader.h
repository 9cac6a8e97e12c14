// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PARTY_LEADER_H
#define RDMA_PARTY_LEADER_H

#include "rdma-bandwidth-arbiter.h"
#include "rdma-query-optimizer.h"
#include "rdma-worker-mesh.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Takes a party's workers through the phases of each iteration, and meets the other leaders.
 */
class PartyLeader
{
  public:
    using IterationHandler = std::function<void(const PartyRecord& record)>;

    /// Enters its address in the plan. The host's wide-area links must be there.
    PartyLeader(const Ptr<Node>& host,
                FederationPlan& plan,
                uint32_t party,
                WorkerMesh& mesh,
                WorkerMesh::Client& client,
                IterationHandler onIteration);
    PartyLeader(const PartyLeader&) = delete;
    PartyLeader& operator=(const PartyLeader&) = delete;

    void Start();

    /// A worker has pulled, or has computed and waited so long for its GPU.
    void OnWorkerDone(Tick gpuWait);

    /// Stops for good.
    void Disconnect();

    /// @return Such as "waiting for the other parties".
    std::string DescribePhase() const;

    /// Adds what is under way.
    void AddProgress(WorkProgress& progress) const;

  private:
    enum class Phase : uint8_t
    {
        COMPUTE,
        TRANSFER,
        WAIT,
        OVER,
    };

    /// What has come from the other parties for one iteration.
    struct Meeting
    {
        uint32_t ready{0};
        uint32_t results{0};
        double slowest{0};
    };

    const Party& GetParty() const;
    void Broadcast(WorkerMesh::Topic topic, uint64_t value);
    void BeginIteration(uint32_t iteration);
    void BeginTransfer();
    void BeginWait();
    void Upload(Tick now);
    void OnUploaded(uint32_t party, const WorkCompletion& completion);
    void OnMessage(const WorkCompletion& message);
    void EndIfMet();

    const FederationPlan& m_plan;
    WorkerMesh& m_mesh;
    WorkerMesh::Client& m_client;
    IterationHandler m_onIteration;
    Ptr<Transport> m_wan; ///< Null if there is no other party.
    std::vector<Ptr<Connection>> m_others;
    Ptr<BandwidthArbiter> m_arbiter;
    Ptr<QueryOptimizer> m_optimizer;
    Phase m_phase{Phase::COMPUTE};
    PartyRecord m_record;
    uint32_t m_busyWorkers{0};
    uint32_t m_openSends{0};
    int64_t m_balance{0};
    NodeTimer m_encryptionTimer;
    std::map<uint32_t, Meeting> m_meetings; ///< By iteration, as another party may be one ahead.
};

} // namespace ns3::rdma

#endif // RDMA_PARTY_LEADER_H
