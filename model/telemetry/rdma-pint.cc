// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pint.h"

#include "ns3/double.h"
#include "ns3/rdma-hpcc.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// Digests span the utilisations from the inverse of this up to it.
constexpr double PINT_RANGE = 512;

/// Only the power is on the wire. A real switch would be set up with the other two.
struct PintDigest
{
    static constexpr bool ECHOED = true;

    double logBase;
    double rttSeconds;
    uint16_t power;

    void Write(ExtensionCapture& capture) const
    {
        capture.Write(power, CountBytes(logBase));
    }

    static uint32_t CountBytes(double base)
    {
        static const double LEAST_FOR_ONE = std::pow(PINT_RANGE * PINT_RANGE, 1.0 / 256);
        return base >= LEAST_FOR_ONE ? 1 : 2;
    }
};

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Pint);

TypeId
Pint::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Pint")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Pint>()
            .AddAttribute("Target",
                          "As in Hpcc, as are the next two.",
                          DoubleValue(0.95),
                          MakeDoubleAccessor(&Pint::m_target),
                          MakeDoubleChecker<double>(0.01, 10))
            .AddAttribute("MaxStage",
                          "The rounds of additive increase before a multiplicative one.",
                          UintegerValue(5),
                          MakeUintegerAccessor(&Pint::m_maxStage),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("AdditiveStep",
                          "Added at each step. Zero means the same as for Hpcc.",
                          DataRateValue(DataRate(0)),
                          MakeDataRateAccessor(&Pint::m_step),
                          MakeDataRateChecker())
            .AddAttribute("LogBase",
                          "The ratio of neighbouring utilisations that a digest can tell. The "
                          "default is the HPCC simulator's, and fits one byte.",
                          DoubleValue(1.05),
                          MakeDoubleAccessor(&Pint::m_logBase),
                          MakeDoubleChecker<double>(1.001, 16))
            .AddAttribute("Probability",
                          "The share of ACKs whose digest is used.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Pint::m_probability),
                          MakeDoubleChecker<double>(0, 1));
    return tid;
}

Ptr<CongestionControl>
Pint::Fork() const
{
    return CopyObject<Pint>(this);
}

std::vector<TypeId>
Pint::GetPrograms() const
{
    return {PintEndpoint::GetTypeId(), PintReporter::GetTypeId()};
}

uint32_t
Pint::GetHeaderBytes(uint32_t /* switches */) const
{
    return PintDigest::CountBytes(m_logBase);
}

CongestionControl::WindowMode
Pint::GetUsualWindow() const
{
    return SCALED;
}

void
Pint::OnStart()
{
    SetAckEvery(1);
}

void
Pint::OnAck(const AckSample& sample)
{
    const auto* digest = sample.answer != nullptr ? sample.answer->Find<PintDigest>() : nullptr;
    if (digest == nullptr)
    {
        return;
    }
    const bool endsRound = m_rounds.Ends(sample);
    if (m_referenceRate == 0)
    {
        m_referenceRate = GetRate();
        return;
    }
    const double utilization = std::pow(m_logBase, digest->power) / PINT_RANGE;
    const bool multiplies = utilization >= m_target || m_stage >= m_maxStage;
    SetRate(Bound(m_referenceRate * (multiplies ? m_target / utilization : 1) +
                  GetWeight() * Hpcc::GetStep(m_step, GetPath(), GetBaseRttSeconds())));
    if (endsRound)
    {
        m_referenceRate = GetRate();
        m_stage = multiplies ? 0 : m_stage + 1;
    }
}

NS_OBJECT_ENSURE_REGISTERED(PintEndpoint);

TypeId
PintEndpoint::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::PintEndpoint")
                            .SetParent<EndpointProgram>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<PintEndpoint>();
    return tid;
}

int64_t
PintEndpoint::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
PintEndpoint::OnSend(const SendingEnd& sender, Frame& frame, bool /* isResend */, Tick /* now */)
{
    if (const auto* pint = dynamic_cast<const Pint*>(sender.control))
    {
        frame.Fill(PintDigest{pint->m_logBase, pint->GetBaseRttSeconds(), 0},
                   pint->GetHeaderBytes(0));
    }
}

bool
PintEndpoint::OnSample(const SendingEnd& sender, AckSample& /* sample */, Tick /* now */)
{
    const auto* pint = dynamic_cast<const Pint*>(sender.control);
    return pint == nullptr || pint->m_probability == 1 ||
           m_random->GetValue() < pint->m_probability;
}

NS_OBJECT_ENSURE_REGISTERED(PintReporter);

TypeId
PintReporter::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::PintReporter")
                            .SetParent<SwitchProgram>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<PintReporter>();
    return tid;
}

int64_t
PintReporter::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
PintReporter::OnEgress(Passage& passage, Tick now)
{
    auto* digest =
        passage.frame.kind == FrameKind::DATA ? passage.frame.Find<PintDigest>() : nullptr;
    if (digest == nullptr)
    {
        return;
    }
    const Port& port = *passage.GetEgress();
    const PortLoad seen = port.GetLoad(passage.frame);
    Average& load = m_averages[{port.GetIndex(), seen.group}];
    const double seconds = static_cast<double>(std::max<Tick>(1, now - load.time)) /
                           static_cast<double>(GetTicksPerSecond());
    const double bytesPerSecond = static_cast<double>(seen.sentBytes - load.sentBytes) / seconds +
                                  static_cast<double>(seen.queueBytes) / digest->rttSeconds;
    load.utilization +=
        std::min(seconds / digest->rttSeconds, 1.0) *
        (8 * bytesPerSecond / static_cast<double>(port.GetBitRate()) - load.utilization);
    load.time = now;
    load.sentBytes = seen.sentBytes;

    // Rounding up or down by chance keeps the mean right.
    const double value =
        std::clamp(std::ceil(load.utilization * PINT_RANGE), 1.0, PINT_RANGE * PINT_RANGE);
    const double power = std::floor(std::log(value) / std::log(digest->logBase));
    const double share = (value / std::pow(digest->logBase, power) - 1) / (digest->logBase - 1);
    digest->power = std::max(digest->power,
                             static_cast<uint16_t>(power + (m_random->GetValue() < share ? 1 : 0)));
}

} // namespace ns3::rdma
