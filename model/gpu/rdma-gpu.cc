// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-gpu.h"

#include "rdma-gpu-share.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/rdma-enum-accessor.h"
#include "ns3/rdma-hash.h"
#include "ns3/rdma-hot-memory.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Gpu);

TypeId
Gpu::AddProtocolAttributes(TypeId tid)
{
    return tid
        .AddAttribute("Generation",
                      "None, Ampere, Hopper or Blackwell. With one, a job's library is NCCL unless "
                      "it names another.",
                      EnumValue(NO_GENERATION),
                      MakePortableEnumAccessor<Generation>(&Gpu::m_generation),
                      MakeEnumChecker(NO_GENERATION,
                                      "None",
                                      AMPERE,
                                      "Ampere",
                                      HOPPER,
                                      "Hopper",
                                      BLACKWELL,
                                      "Blackwell"))
        .AddAttribute("Ll128Time",
                      "What the protocol LL128 adds to StepTime.",
                      StringValue("0s"),
                      MakeTimeAccessor(&Gpu::m_ll128Time),
                      MakeTimeChecker(Time(0), Seconds(1000)))
        .AddAttribute("SimpleTime",
                      "What the protocol Simple adds to StepTime.",
                      StringValue("0s"),
                      MakeTimeAccessor(&Gpu::m_simpleTime),
                      MakeTimeChecker(Time(0), Seconds(1000)))
        .AddAttribute("SwitchTime",
                      "The same for data that a switch has reduced or copied. In an NVLink domain "
                      "of over 8 ranks it grows in proportion, up to 32.",
                      StringValue("0s"),
                      MakeTimeAccessor(&Gpu::m_switchTime),
                      MakeTimeChecker(Time(0), Seconds(1000)))
        .AddAttribute("ProxyTime",
                      "What any protocol adds to those for data from the network.",
                      StringValue("0s"),
                      MakeTimeAccessor(&Gpu::m_proxyTime),
                      MakeTimeChecker(Time(0), Seconds(1000)))
        .AddAttribute("PostTime",
                      "What each slice of a protocol takes of the NIC's time, besides its bytes.",
                      StringValue("0s"),
                      MakeTimeAccessor(&Gpu::m_postTime),
                      MakeTimeChecker(Time(0), Seconds(1000)))
        .AddAttribute("Ll128ProxyTime",
                      "What LL128 adds to ProxyTime.",
                      StringValue("0s"),
                      MakeTimeAccessor(&Gpu::m_ll128ProxyTime),
                      MakeTimeChecker(Time(0), Seconds(1000)))
        .AddAttribute("FlushTime",
                      "What Simple adds to ProxyTime.",
                      StringValue("0s"),
                      MakeTimeAccessor(&Gpu::m_flushTime),
                      MakeTimeChecker(Time(0), Seconds(1000)))

        .AddAttribute(
            "ChannelRate",
            "How fast one channel of a protocol copies, flags included; zero for no limit.",
            DataRateValue(DataRate(0)),
            MakeDataRateAccessor(&Gpu::m_channelRate),
            MakeDataRateChecker())
        .AddAttribute("NvlsShare",
                      "The share of NVLink's rate that a protocol gets while the NVSwitch reduces. "
                      "Zero means that it cannot reduce.",
                      DoubleValue(0),
                      MakeDoubleAccessor(&Gpu::m_nvlsShare),
                      MakeDoubleChecker<double>(0, 1));
}

TypeId
Gpu::AddArithmeticAttributes(TypeId tid)
{
    return tid
        .AddAttribute("PeakFlops",
                      "Operations per second, dense in 16 bits, for compute that gives its work "
                      "and not its time. This default and the following are an H100's.",
                      DoubleValue(989e12),
                      MakeDoubleAccessor(&Gpu::peakFlops),
                      MakeDoubleChecker<double>(1))
        .AddAttribute("PeakFp8Flops",
                      "The same in 8 bits; zero if it has no such arithmetic.",
                      DoubleValue(1978e12),
                      MakeDoubleAccessor(&Gpu::peakFp8Flops),
                      MakeDoubleChecker<double>(0))
        .AddAttribute("Multiprocessors",
                      "How many share the tiles of a matrix product.",
                      UintegerValue(132),
                      MakeUintegerAccessor(&Gpu::multiprocessors),
                      MakeUintegerChecker<uint32_t>(1))
        .AddAttribute("MemoryRate",
                      "How fast such compute reads and writes memory; zero for no limit.",
                      DataRateValue(DataRate(8 * 3'350'000'000'000)),
                      MakeDataRateAccessor(&Gpu::memoryRate),
                      MakeDataRateChecker())
        .AddAttribute("MemorySize",
                      "Its bytes of memory. A model that needs more gets a warning.",
                      UintegerValue(uint64_t{80} << 30),
                      MakeUintegerAccessor(&Gpu::memoryBytes),
                      MakeUintegerChecker<uint64_t>(1))
        .AddAttribute("MatrixEfficiency",
                      "The share of PeakFlops that a model's large matrix products reach.",
                      DoubleValue(0.612),
                      MakeDoubleAccessor(&Gpu::matrixEfficiency),
                      MakeDoubleChecker<double>(0.001, 1))
        .AddAttribute("Fp8Efficiency",
                      "The same of PeakFp8Flops.",
                      DoubleValue(0.574),
                      MakeDoubleAccessor(&Gpu::fp8Efficiency),
                      MakeDoubleChecker<double>(0.001, 1))
        .AddAttribute("AttentionEfficiency",
                      "The share of PeakFlops that fused attention reaches on long sequences.",
                      DoubleValue(0.75),
                      MakeDoubleAccessor(&Gpu::attentionEfficiency),
                      MakeDoubleChecker<double>(0.001, 1))
        .AddAttribute("MemoryEfficiency",
                      "The share of MemoryRate that a model's kernels reach.",
                      DoubleValue(0.677),
                      MakeDoubleAccessor(&Gpu::memoryEfficiency),
                      MakeDoubleChecker<double>(0.001, 1))
        .AddAttribute("KernelTime",
                      "What each of them takes besides.",
                      StringValue("5us"),
                      MakeTimeAccessor(&Gpu::kernelTime),
                      MakeTimeChecker(Time(0), Seconds(1)))
        .AddAttribute(
            "ExpertTime",
            "What a pass through a layer takes for each expert on the GPU, besides its arithmetic.",
            StringValue("297us"),
            MakeTimeAccessor(&Gpu::expertTime),
            MakeTimeChecker(Time(0), Seconds(1)))
        .AddAttribute(
            "OverlapSlowdown",
            "A model's kernels take so many times as long while their rank is in a collective.",
            DoubleValue(1.92),
            MakeDoubleAccessor(&Gpu::overlapSlowdown),
            MakeDoubleChecker<double>(1, MAX_SLOWDOWN));
}

TypeId
Gpu::GetTypeId()
{
    static TypeId tid =
        AddArithmeticAttributes(AddProtocolAttributes(TypeId("ns3::rdma::Gpu").SetParent<Object>()))
            .SetGroupName("GpuRdma")
            .AddConstructor<Gpu>()
            .AddAttribute("LaunchTime",
                          "From a rank's entry into a collective until its algorithm starts.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Gpu::m_launchTime),
                          MakeTimeChecker(Time(0), Seconds(1000)))
            .AddAttribute("PeerLaunchTime",
                          "What a send, a receive or an all-to-all adds to that.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Gpu::m_peerLaunchTime),
                          MakeTimeChecker(Time(0), Seconds(1000)))
            .AddAttribute(
                "StepTime",
                "From the arrival of a rank's data until it can use it. These waits overlap.",
                StringValue("0s"),
                MakeTimeAccessor(&Gpu::m_stepTime),
                MakeTimeChecker(Time(0), Seconds(1000)))
            .AddAttribute("ReduceRate",
                          "How fast received data is added to a buffer; zero for no cost.",
                          DataRateValue(DataRate(0)),
                          MakeDataRateAccessor(&Gpu::m_reduceRate),
                          MakeDataRateChecker())
            .AddAttribute("CopyRate",
                          "How fast a rank copies to others on its host; zero for no cost. The "
                          "default is an assumption for shared memory.",
                          DataRateValue(DataRate(400'000'000'000)),
                          MakeDataRateAccessor(&Gpu::m_copyRate),
                          MakeDataRateChecker())
            .AddAttribute("CopyLatency",
                          "What a message between ranks of a host takes on top of its copy.",
                          StringValue("300ns"),
                          MakeTimeAccessor(&Gpu::m_copyLatency),
                          MakeTimeChecker(Time(0), Seconds(1000)))
            .AddAttribute(
                "NicShare",
                "The most payload that collectives move, as a share of the NIC's line rate.",
                DoubleValue(1),
                MakeDoubleAccessor(&Gpu::m_nicShare),
                MakeDoubleChecker<double>(0.001, 1))
            .AddAttribute("SliceSize",
                          "A collective cuts a message only into slices of at least so many bytes. "
                          "With the default, their headers cost under 0.2%. Under NCCL it is an "
                          "eighth of a connection's buffer.",
                          UintegerValue(65536),
                          MakeUintegerAccessor(&Gpu::m_sliceBytes),
                          MakeUintegerChecker<uint64_t>(1))
            .AddAttribute("Slowdown",
                          "All compute takes so many times as long. It may change during a run.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Gpu::SetSlowdown, &Gpu::GetSlowdown),
                          MakeDoubleChecker<double>(1, MAX_SLOWDOWN))
            .AddAttribute("RailRelay",
                          "Whether a message for another rail of another server first crosses "
                          "NVLink to the GPU on that rail, as with NCCL's PXN. One that has no "
                          "other way does so in any case.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Gpu::m_railRelay),
                          MakeBooleanChecker());
    return tid;
}

Ptr<Gpu>
Gpu::Of(const Ptr<Node>& host)
{
    if (!host->GetObject<Gpu>())
    {
        host->AggregateObject(CreateObject<Gpu>());
    }
    return host->GetObject<Gpu>();
}

void
Gpu::ApplyPreset(const GpuSettings& settings)
{
    for (const auto& [name, value] : settings)
    {
        // Config::SetDefault() replaces the pointer, even with an equal value.
        TypeId::AttributeInformation attribute;
        if (!GetTypeId().LookupAttributeByName(name, &attribute) ||
            attribute.initialValue == attribute.originalInitialValue)
        {
            SetAttribute(name, *value);
        }
    }
}

Ptr<Gpu>
Gpu::CopyIdle() const
{
    const Ptr<Gpu> copy = CopyObject<Gpu>(this);
    copy->m_reducer = {};
    copy->m_intake = {};
    return copy;
}

uint64_t
Gpu::HashCosts() const
{
    uint64_t hash = HashPair(std::llround(m_nicShare * 1e9), std::llround(m_nvlsShare * 1e9));
    for (const Time* time : {&m_stepTime,
                             &m_ll128Time,
                             &m_simpleTime,
                             &m_switchTime,
                             &m_proxyTime,
                             &m_ll128ProxyTime,
                             &m_flushTime,
                             &m_postTime,
                             &m_copyLatency})
    {
        hash = HashPair(hash, time->GetTimeStep());
    }
    for (const DataRate* rate : {&m_channelRate, &m_reduceRate, &m_copyRate})
    {
        hash = HashPair(hash, rate->GetBitRate());
    }
    return hash;
}

Tick
Gpu::GetLaunchTime(bool isPeerToPeer) const
{
    return m_launchTime.GetTimeStep() + (isPeerToPeer ? m_peerLaunchTime.GetTimeStep() : 0);
}

void
Gpu::ListHotMemory(HotMemory& hot) const
{
    hot.AddRange(&m_launchTime, &m_stepTime);
}

Tick
Gpu::GetStepTime() const
{
    return m_stepTime.GetTimeStep();
}

Tick
Gpu::GetCopyLatency() const
{
    return m_copyLatency.GetTimeStep();
}

DataRate
Gpu::GetCopyRate() const
{
    return m_copyRate;
}

uint64_t
Gpu::GetSliceBytes() const
{
    return m_sliceBytes;
}

bool
Gpu::RelaysAcrossRails() const
{
    return m_railRelay;
}

double
Gpu::GetRooflineSeconds(double flops, double bytes) const
{
    return std::max(flops / peakFlops, GetMemorySeconds(bytes));
}

void
Gpu::SetSlowdown(double factor)
{
    m_slowdown = factor;
    for (const auto& [number, known] : m_slicers)
    {
        if (const std::shared_ptr<TimeSlicer> slicer = known.lock())
        {
            slicer->SetSlowdown(factor);
        }
    }
}

double
Gpu::GetSlowdown() const
{
    return m_slowdown;
}

Gpu::Generation
Gpu::GetGeneration() const
{
    return m_generation;
}

DataRate
Gpu::GetChannelRate() const
{
    return m_channelRate;
}

double
Gpu::GetNvlsShare() const
{
    return m_nvlsShare;
}

Tick
Gpu::GetSyncTime(Protocol protocol, bool isFromSwitch) const
{
    return isFromSwitch                   ? m_switchTime.GetTimeStep()
           : protocol == Protocol::LL128  ? m_ll128Time.GetTimeStep()
           : protocol == Protocol::SIMPLE ? m_simpleTime.GetTimeStep()
                                          : 0;
}

Tick
Gpu::GetProxyTime(Protocol protocol) const
{
    return m_proxyTime.GetTimeStep() + (protocol == Protocol::SIMPLE ? m_flushTime.GetTimeStep()
                                        : protocol == Protocol::LL128
                                            ? m_ll128ProxyTime.GetTimeStep()
                                            : 0);
}

Tick
Gpu::GetPostTime() const
{
    return m_postTime.GetTimeStep();
}

Tick
Gpu::ScheduleReduction(uint64_t bytes, bool isFused, Tick now)
{
    if (m_reduceRate.GetBitRate() == 0)
    {
        return now;
    }
    const Tick start = m_reducer.GetStart(now);
    const Tick end = m_reducer.Take(bytes, static_cast<double>(m_reduceRate.GetBitRate()), now);
    return isFused ? start : end;
}

Tick
Gpu::ScheduleIntake(uint64_t bytes, double nicBitsPerSecond, Tick now)
{
    if (m_nicShare == 1 || nicBitsPerSecond == 0)
    {
        return now;
    }
    const Tick start = m_intake.GetStart(now);
    m_intake.Take(bytes, m_nicShare * nicBitsPerSecond, now);
    return start;
}

} // namespace ns3::rdma
