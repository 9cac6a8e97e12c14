// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-tcp-choices.h"

#include "rdma-linux-cubic.h"
#include "rdma-transport.h"

#include "ns3/boolean.h"
#include "ns3/object-factory.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-user-defaults.h"
#include "ns3/rtt-estimator.h"
#include "ns3/tcp-congestion-ops.h"
#include "ns3/tcp-cubic.h"
#include "ns3/tcp-l4-protocol.h"
#include "ns3/tcp-recovery-ops.h"
#include "ns3/tcp-socket-base.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <tuple>

namespace ns3::rdma
{

namespace
{

constexpr int MAX_WINDOW_SCALE = 14;

template <typename Value>
auto
GetValueOf(const ObjectBase& object, const std::string& name)
{
    Value value;
    object.GetAttribute(name, value);
    return value.Get();
}

/// @return A node's SocketType, if the user set it.
std::optional<TypeId>
ReadSocketType(const TcpL4Protocol& protocol)
{
    for (const auto& [name, base] : {std::pair{"SocketType", TcpCongestionOps::GetTypeId()},
                                     {"RecoveryType", TcpRecoveryOps::GetTypeId()},
                                     {"RttEstimatorType", RttEstimator::GetTypeId()}})
    {
        CheckTcpClass(Concat("ns3::TcpL4Protocol::", name),
                      GetValueOf<TypeIdValue>(protocol, name),
                      base);
    }
    return IsSetByUser(protocol, "SocketType")
               ? std::optional(GetValueOf<TypeIdValue>(protocol, "SocketType"))
               : std::nullopt;
}

void
ReadSizes(TcpChoices& choices)
{
    // It is never opened, and only shows the defaults.
    const auto socket = CreateObject<TcpSocketBase>();
    for (const std::string name :
         {"SegmentSize", "SndBufSize", "RcvBufSize", "InitialCwnd", "ConnCount", "DataRetries"})
    {
        if (!HasUserDefault("ns3::TcpSocket::" + name))
        {
            continue;
        }
        const auto value = static_cast<uint32_t>(GetValueOf<UintegerValue>(*socket, name));
        if (value == 0)
        {
            throw SetupError("ns3::TcpSocket::", name, " must be at least 1");
        }
        if (name == "SegmentSize")
        {
            choices.segmentBytes = value;
        }
        else if (name == "SndBufSize" || name == "RcvBufSize")
        {
            choices.bufferBytes = std::min(value, choices.bufferBytes.value_or(value));
        }
        else if (name == "InitialCwnd" && value > UINT16_MAX)
        {
            throw SetupError("ns3::TcpSocket::InitialCwnd counts segments, and 65535 is the most");
        }
    }
    choices.largestWindow =
        GetValueOf<UintegerValue>(*socket, "MaxWindowSize")
        << (GetValueOf<BooleanValue>(*socket, "WindowScaling") ? MAX_WINDOW_SCALE : 0);
}

} // namespace

void
CheckTcpClass(const std::string& attribute, const TypeId& type, const TypeId& base)
{
    // ns-3 registers Cubic under the wrong parent.
    const bool isCubic = (type == TcpCubic::GetTypeId() || type.IsChildOf(TcpCubic::GetTypeId())) &&
                         base == TcpCongestionOps::GetTypeId();
    if (!isCubic && (!type.IsChildOf(base) || !type.HasConstructor()))
    {
        throw SetupError(attribute,
                         ": ",
                         type.GetName(),
                         " is not an implementation of ",
                         base.GetName());
    }
}

bool
NeedsTimestamps(const TypeId& congestionControl)
{
    return congestionControl.GetName() == "ns3::TcpLedbat" ||
           congestionControl.GetName() == "ns3::TcpLp";
}

void
CheckSuitsFabric(const TypeId& congestionControl)
{
    if (NeedsTimestamps(congestionControl) || congestionControl.GetName() == "ns3::TcpIllinois")
    {
        throw SetupError(congestionControl.GetName(),
                         " measures delay in whole milliseconds, so it cannot see a fabric's "
                         "queues; it suits only ns3::rdma::WanTransport");
    }
}

Ptr<TcpCongestionOps>
MakeTcpCongestionControl(const TypeId& type, const Time& rtt)
{
    if (type != TcpCubic::GetTypeId())
    {
        return ObjectFactory(type.GetName()).Create<TcpCongestionOps>();
    }
    const auto cubic = CreateObject<LinuxCubic>();
    // With a round trip under its 2 ms, HyStart takes all ACKs for one train, and ends slow start
    // at once.
    if (const Time gap = rtt / 8;
        gap < MilliSeconds(2) && !HasUserDefault("ns3::TcpCubic::HyStartAckDelta"))
    {
        cubic->SetAttribute("HyStartAckDelta", TimeValue(gap));
    }
    return cubic;
}

TcpChoices
ReadTcpChoices(const Transport& transport)
{
    TcpChoices choices;
    ReadSizes(choices);
    const std::optional<TypeId> socketType =
        ReadSocketType(*transport.GetNic().GetNode()->GetObject<TcpL4Protocol>());
    if (!IsSetByUser(transport, "CongestionControl"))
    {
        choices.congestionControl = socketType;
    }
    const bool hasTimeout = IsSetByUser(transport, "MinRto");
    const bool hasRetries = IsSetByUser(transport, "RetryCount");
    for (const auto& [owner, name, isOverruled] :
         {std::tuple{"ns3::TcpSocket::", "InitialCwnd", false},
          {"ns3::TcpSocket::", "DelAckCount", false},
          {"ns3::TcpSocket::", "DelAckTimeout", false},
          {"ns3::TcpSocket::", "ConnTimeout", false},
          {"ns3::TcpSocket::", "PersistTimeout", false},
          {"ns3::TcpSocket::", "ConnCount", false},
          {"ns3::TcpSocket::", "DataRetries", hasRetries},
          {"ns3::TcpSocketBase::", "MinRto", hasTimeout},
          {"ns3::TcpSocketBase::", "Timestamp", false},
          {"ns3::TcpSocketBase::", "ClockGranularity", false},
          {"ns3::TcpSocketBase::", "MaxSegLifetime", false},
          {"ns3::TcpSocketBase::", "ReTxThreshold", false}})
    {
        if (!isOverruled && HasUserDefault(Concat(owner, name)))
        {
            choices.given.insert(name);
        }
    }
    return choices;
}

} // namespace ns3::rdma
