// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FEDERATION_H
#define RDMA_FEDERATION_H

#include "rdma-rpc-stack.h"

#include "ns3/object-factory.h"
#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-verbs-transport.h"
#include "ns3/rdma-wan-transport.h"

#include <optional>

namespace ns3::rdma
{

/// One party of a federated job. Each list has a value per iteration, and its last one repeats.
struct Party
{
    std::string name;
    uint32_t workers{1}; ///< The first one leads, and talks to the other parties.
    std::vector<Time> compute{Time(0)};
    std::vector<uint64_t> dataBytes{0}; ///< What its workers pull from each other, in all.
    Time jitter{};                ///< Each worker adds a uniform draw up to this to its compute.
    uint64_t resultBytes{0};      ///< Before encryption.
    DataRate encryptionRate{0};   ///< At which the leader encrypts those bytes; zero for no time.
    std::optional<WanLink> wan{}; ///< In the place of the federation's.

    Time GetCompute(uint32_t iteration) const
    {
        return compute[std::min<std::size_t>(iteration, compute.size() - 1)];
    }

    /// @return What is pulled. A lone worker has all its data.
    uint64_t GetDataBytes(uint32_t iteration) const
    {
        return workers > 1 ? dataBytes[std::min<std::size_t>(iteration, dataBytes.size() - 1)] : 0;
    }

    /// @return What one worker pulls from another.
    uint64_t GetPartitionBytes(uint32_t iteration, uint32_t from, uint32_t to) const
    {
        return GetEvenPart(GetDataBytes(iteration),
                           uint64_t{workers} * (workers - 1),
                           uint64_t{to} * (workers - 1) + (from < to ? from : from - 1));
    }
};

/// A vertical federated learning job. doc/federated.rst describes its iteration.
struct Federation
{
    std::string name;
    std::vector<Party> parties{};
    uint32_t iterations{1};
    Time start{};
    ObjectFactory rpc{"ns3::rdma::RdmaRpcStack"};
    TypeId transport{VerbsTransport::GetTypeId()};
    uint64_t queryBytes{128 << 10}; ///< The size of a response; the first one, with the optimiser.
    double encryptionFactor{32};    ///< Paillier's with 1,024-bit keys on 64-bit numbers.
    WanLink wan{};                  ///< Of each party that has none of its own.
    bool hasArbiter{false};
    bool hasOptimizer{false};
    uint16_t number{0}; ///< In job tags. Zero follows those of the jobs installed before.
};

/// A Federation on its hosts. It is complete before the run, and only read from then on.
struct FederationPlan
{
    Federation federation;
    Ptr<const RpcStack> rpc;
    std::vector<std::vector<QueuePairAddress>> workers; ///< By party.
    std::vector<QueuePairAddress> leaders;              ///< On the wide-area links.
};

/// One iteration of one party, as its leader saw it.
struct PartyRecord
{
    uint32_t iteration;
    uint32_t party;
    Tick start;
    Tick compute{0};
    Tick transfer{0};
    Tick wait{0};          ///< For the other parties' results, and for its own to reach them.
    uint64_t rateLimit{0}; ///< In bits per second for each worker; zero for none.
    bool wasLifted{false}; ///< The limit ended early, because all other parties were ready.
    uint64_t queryBytes{0};
    Tick gpuWait{0};    ///< Of `compute`: the longest that other jobs had a worker's GPU.
    Tick encryption{0}; ///< Of `wait`: before its own result could leave.

    /// The signature of FederatedWorker's Iteration trace source.
    using TracedCallback = void (*)(const PartyRecord& record);
};

} // namespace ns3::rdma

#endif // RDMA_FEDERATION_H
