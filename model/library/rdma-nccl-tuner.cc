// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nccl-tuner.h"

#include "ns3/boolean.h"
#include "ns3/rdma-direct.h"
#include "ns3/rdma-double-binary-tree.h"
#include "ns3/rdma-pat.h"
#include "ns3/rdma-ring.h"
#include "ns3/rdma-schedule-patterns.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch-algorithms.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace ns3::rdma
{

namespace
{

constexpr uint32_t STEPS = 8; ///< Of a connection's buffer.
constexpr uint64_t KIB = 1024;

std::vector<std::pair<NcclAlgorithm, TypeId>>
ListAlgorithms()
{
    return {{NcclAlgorithm::TREE, DoubleBinaryTree::GetTypeId()},
            {NcclAlgorithm::RING, Ring::GetTypeId()},
            {NcclAlgorithm::COLLNET, CollNet::GetTypeId()},
            {NcclAlgorithm::NVLS, Nvls::GetTypeId()},
            {NcclAlgorithm::NVLS_TREE, NvlsTree::GetTypeId()},
            {NcclAlgorithm::PAT, Pat::GetTypeId()}};
}

uint32_t
RoundUpToPower(double count)
{
    return 1U << CeilLog2(static_cast<uint32_t>(std::ceil(count)));
}

/// Cuts one call as topoGetAlgoInfo() and calcCollChunking() do.
class Cutter
{
  public:
    Cutter(const Call& call, const Group& group, const NcclModel& model, uint32_t channels)
        : m_call(call),
          m_group(group),
          m_model(model),
          m_givenChannels(channels)
    {
    }

    Tuning Cut(NcclAlgorithm algorithm, Protocol protocol) const
    {
        const uint32_t channels =
            m_givenChannels > 0 ? m_givenChannels : CountChannels(algorithm, protocol);
        Tuning tuning{protocol,
                      channels,
                      channels,
                      GetStepBytes(protocol, m_group.GetCosts().sliceBytes),
                      1,
                      STEPS,
                      0};
        const double perChannel = static_cast<double>(m_call.bytes) / channels;
        const double perHead = perChannel / m_group.CountHeads();
        // Smaller chunks fill a pipeline sooner.
        const auto shrink = [&tuning](double bytes, double chunks, uint64_t least) {
            while (bytes < chunks * static_cast<double>(tuning.chunkBytes) &&
                   tuning.chunkBytes > least)
            {
                tuning.chunkBytes /= 2;
            }
        };
        const double ranksPerServer =
            static_cast<double>(m_group.GetSize()) / m_group.GetIslandCount();
        const double depth =
            (1 + std::floor(std::log2(m_group.GetIslandCount()))) / ranksPerServer + 0.1;
        switch (algorithm)
        {
        case NcclAlgorithm::RING:
            CutRing(tuning, perChannel);
            break;
        case NcclAlgorithm::TREE:
            shrink(perChannel, protocol == Protocol::LL128 ? 64 * depth : 0, 128 * KIB);
            shrink(perChannel, protocol == Protocol::LL128 ? 16 * depth : 0, 32 * KIB);
            break;
        case NcclAlgorithm::PAT:
            shrink(perChannel, m_call.kind == CollectiveKind::ALL_GATHER ? 32 : 16, 64 * KIB);
            break;
        case NcclAlgorithm::COLLNET:
            shrink(perHead, 64, 128 * KIB);
            shrink(perHead, 8, 32 * KIB);
            break;
        default:
            const bool isTree = algorithm == NcclAlgorithm::NVLS_TREE;
            shrink(0, 1, 128 * KIB);
            shrink(perHead, isTree ? 4 : 64, 64 * KIB);
            shrink(perHead, isTree ? 1 : 8, 32 * KIB);
            shrink(perHead, isTree ? 0 : 2, 16 * KIB);
            tuning.chunkBytes = std::max<uint64_t>(1,
                                                   tuning.chunkBytes * m_group.CountHeads() /
                                                       m_group.GetLargestIsland());
        }
        // A switch needs every member's slice, so none may wait for a slot.
        if (algorithm >= NcclAlgorithm::COLLNET && algorithm <= NcclAlgorithm::NVLS_TREE)
        {
            tuning.window = STEPS;
            tuning.slots = 2 * STEPS;
        }
        return tuning;
    }

  private:
    /// Each needs so many bytes for its threads, and so much traffic to be worth launching.
    uint32_t CountChannels(NcclAlgorithm algorithm, Protocol protocol) const
    {
        if (algorithm == NcclAlgorithm::NVLS || algorithm == NcclAlgorithm::NVLS_TREE)
        {
            return m_model.CountNvlsChannels();
        }
        const uint64_t forThreads = protocol == Protocol::SIMPLE       ? 32 * KIB
                                    : protocol == Protocol::LL128      ? 5 * KIB
                                    : algorithm == NcclAlgorithm::RING ? 4 * KIB * m_group.GetSize()
                                                                       : 4 * KIB;
        const uint64_t forTraffic = 32 * KIB / (m_call.kind == CollectiveKind::ALL_REDUCE ? 2 : 1) /
                                    (protocol == Protocol::LL ? 4 : 1);
        return std::clamp<uint64_t>(m_call.bytes / std::max(forThreads, forTraffic),
                                    1,
                                    m_model.CountChannels());
    }

    /// A channel takes one chunk round the ring before it starts the next.
    void CutRing(Tuning& tuning, double perChannel) const
    {
        if (HasRoot(m_call.kind))
        {
            return;
        }
        if (tuning.protocol == Protocol::SIMPLE)
        {
            tuning.chunkBytes *= 4;
            tuning.chunkSlices = perChannel / m_group.GetSize() > 32 * KIB ? 2 : 1;
            tuning.slots = STEPS / 2;
        }
        tuning.window = tuning.chunkSlices;
    }

    const Call& m_call;
    const Group& m_group;
    const NcclModel& m_model;
    uint32_t m_givenChannels;
};

} // namespace

NS_OBJECT_ENSURE_REGISTERED(NcclTuner);

TypeId
NcclTuner::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::NcclTuner")
            .SetParent<Tuner>()
            .SetGroupName("GpuRdma")
            .AddConstructor<NcclTuner>()
            .AddAttribute("CollNet",
                          "Whether it may choose to reduce in the network's switches, as with "
                          "NCCL_COLLNET_ENABLE.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&NcclTuner::m_collNet),
                          MakeBooleanChecker())
            .AddAttribute("PeerChunkSize",
                          "The bytes of a chunk of a send or an all-to-all across servers, as "
                          "NCCL_P2P_NET_CHUNKSIZE. A channel has eight on their way.",
                          UintegerValue(128 * KIB),
                          MakeUintegerAccessor(&NcclTuner::m_peerChunkBytes),
                          MakeUintegerChecker<uint64_t>(4, uint64_t{1} << 40))
            .AddAttribute("SendRanks",
                          "The ranks of the communicator that a send belongs to. With more, a send "
                          "takes fewer channels.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&NcclTuner::m_sendRanks),
                          MakeUintegerChecker<uint32_t>(2));
    return tid;
}

// It doubles the channels that it finds, so each NIC has two.
uint32_t
NcclTuner::CountConnections() const
{
    return 2;
}

// As ncclTopoComputeP2pChannels() and addP2pToPlan().
Tuning
NcclTuner::TunePeers(const Call& call, const Group& group, const LibraryWishes& wishes) const
{
    const NcclModel model(group);
    const bool isNear = group.GetIslandCount() == 1;
    const uint32_t all = RoundUpToPower(model.CountChannels());
    const uint64_t ranks =
        call.kind == CollectiveKind::SEND_RECEIVE ? m_sendRanks : group.GetSize();
    uint32_t most = isNear ? all : std::min(RoundUpToPower(model.GetNicRate() / 14), all);
    while (!isNear && most > 1 && most * ((ranks + STEPS - 1) / STEPS) > all)
    {
        most /= 2;
    }
    const uint64_t bytes =
        call.bytes / (call.kind == CollectiveKind::ALL_TO_ALL ? group.GetSize() : 1);
    const uint64_t step = isNear ? group.GetCosts().sliceBytes : m_peerChunkBytes;
    // A peer has its share of the channels, and more only if those would be long busy.
    uint32_t share = most;
    while (share > 1 && share * ranks > all)
    {
        share /= 2;
    }
    uint32_t channels =
        std::clamp<uint64_t>((bytes * (isNear ? 8 : 2) + step - 1) / step, 1, share);
    while (bytes > channels * step * (isNear ? 32 : 1) && 2 * channels <= most)
    {
        channels *= 2;
    }
    channels = wishes.channels > 0 ? wishes.channels : channels;
    const Protocol protocol = wishes.protocol != Protocol::NONE        ? wishes.protocol
                              : isNear && bytes <= 16 * KIB * channels ? Protocol::LL
                                                                       : Protocol::SIMPLE;
    const uint64_t chunk = protocol != Protocol::SIMPLE
                               ? GetStepBytes(protocol, group.GetCosts().sliceBytes)
                           : isNear || bytes >= STEPS * step ? step
                                                             : step / (bytes < step ? 4 : 2);
    const uint32_t used = std::max(channels, std::min(all, channels * (group.GetSize() - 1)));
    return {protocol, channels, used, chunk, 1, STEPS, 0};
}

std::vector<Choice>
NcclTuner::ListChoices(const Call& call,
                       const Group& group,
                       const std::optional<TypeId>& algorithm,
                       const LibraryWishes& wishes) const
{
    if (IsPeerToPeer(call.kind) || group.GetSize() == 1)
    {
        return {
            {algorithm.value_or(IsPeerToPeer(call.kind) ? Direct::GetTypeId() : Ring::GetTypeId()),
             TunePeers(call, group, wishes)}};
    }
    const NcclModel model(group);
    const Cutter cutter(call, group, model, wishes.channels);
    const CollectiveKind kind =
        call.kind == CollectiveKind::BARRIER ? CollectiveKind::ALL_REDUCE : call.kind;
    std::multimap<double, Choice> ranked;
    std::multimap<double, Protocol> ofRing;
    bool isKnown = false;
    for (const auto& [own, type] : ListAlgorithms())
    {
        const bool isNamed = algorithm && (*algorithm == type || algorithm->IsChildOf(type));
        const bool usesNvls = own == NcclAlgorithm::NVLS || own == NcclAlgorithm::NVLS_TREE;
        const bool usesSharp = own == NcclAlgorithm::COLLNET ||
                               (own == NcclAlgorithm::NVLS && group.GetIslandCount() > 1);
        const bool mayRun =
            algorithm ? isNamed : (MayChooseNvls() || !usesNvls) && (m_collNet || !usesSharp);
        isKnown = isKnown || isNamed;
        // Among those that it would not run, Simple comes first.
        for (const Protocol protocol : {Protocol::SIMPLE, Protocol::LL128, Protocol::LL})
        {
            if ((wishes.protocol != Protocol::NONE && protocol != wishes.protocol) ||
                (own > NcclAlgorithm::RING && protocol != Protocol::SIMPLE))
            {
                continue;
            }
            const double time = model.Estimate(kind, call.bytes, own, protocol);
            if (own == NcclAlgorithm::RING)
            {
                ofRing.emplace(time, protocol);
            }
            if (mayRun && (isNamed || std::isfinite(time)))
            {
                ranked.emplace(time, Choice{algorithm.value_or(type), cutter.Cut(own, protocol)});
            }
        }
    }
    if (isKnown && ranked.empty())
    {
        throw SetupError(algorithm->GetName(), " has only the protocol simple");
    }

    std::vector<Choice> choices;
    for (const auto& [time, choice] : ranked)
    {
        choices.push_back(choice);
    }
    // Any other algorithm takes the protocol that a ring would, and a tree's chunks.
    if (!isKnown)
    {
        const Tuning tuning = cutter.Cut(NcclAlgorithm::TREE, ofRing.begin()->second);
        for (const Choice& other : m_fallback->ListChoices(call, group, algorithm, {}))
        {
            if (!other.algorithm.IsChildOf(SwitchCollective::GetTypeId()))
            {
                choices.push_back({other.algorithm, tuning});
            }
        }
    }
    return choices;
}

} // namespace ns3::rdma
