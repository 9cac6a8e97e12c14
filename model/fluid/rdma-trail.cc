// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-trail.h"

#include "ns3/rdma-nic-core.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

Operation
GetDataOperation(Opcode opcode)
{
    return opcode == Opcode::READ ? Operation::READ_RESPONSE
           : IsSend(opcode)       ? Operation::SEND
                                  : Operation::WRITE;
}

} // namespace

double
Trail::GetWireBytes(Opcode opcode, uint64_t bytes) const
{
    const Operation operation = GetDataOperation(opcode);
    const uint64_t packets = wire::GetPacketCount(bytes, mtu);
    uint64_t total = packets * extraBytes + (HasImmediate(opcode) ? wire::IMMEDIATE : 0) +
                     format.GetDataBytes(operation,
                                         static_cast<uint32_t>(bytes - (packets - 1) * mtu),
                                         packets == 1,
                                         true);
    if (packets > 1)
    {
        total += format.GetDataBytes(operation, mtu, true, false) +
                 (packets - 2) * format.GetDataBytes(operation, mtu, false, false);
    }
    return static_cast<double>(total);
}

// The first packet is the largest, and each switch stores it whole.
double
Trail::GetFlightTicks(Opcode opcode, uint64_t bytes) const
{
    return delay + GetWireBytes(opcode, std::min<uint64_t>(bytes, mtu)) *
                       (ticksPerByte - slowestTicksPerByte);
}

double
Trail::GetAnswerTicks() const
{
    return delay + format.GetAckBytes() * ticksPerByte;
}

Tick
Trail::Fetch(Opcode opcode, uint64_t bytes, Tick now, long double& nextMessage) const
{
    if (sender == nullptr || sender->messageRate == 0)
    {
        return now;
    }
    return sender->ScheduleMessage(now, bytes, nextMessage) - sender->GetFetchTicks(bytes) +
           std::llround(GetWireBytes(opcode, bytes) / topRate);
}

Trail::Reports
Trail::GetReports(Opcode opcode, uint64_t bytes, Tick served, Tick earliest) const
{
    const bool isRead = opcode == Opcode::READ;
    const Tick senderLatency = sender != nullptr ? sender->latency.GetTimeStep() : 0;
    const Tick left = std::max(served, earliest) +
                      (sender != nullptr ? sender->GetFetchTicks(isRead ? 0 : bytes) : 0);
    const double flight = GetFlightTicks(opcode, bytes);
    // A READ's request has the larger header, and the responder acknowledges it ahead of the data.
    const double request = isRead ? (wire::RETH - wire::AETH) * ticksPerByte +
                                        format.GetAckBytes() * slowestTicksPerByte
                                  : 0;
    const Tick completion =
        left + std::llround(std::ceil(flight + GetAnswerTicks() + request)) + senderLatency;
    return {isRead ? completion
                   : std::min<Tick>(completion, left + std::llround(flight) + receiverLatency),
            completion};
}

} // namespace ns3::rdma
