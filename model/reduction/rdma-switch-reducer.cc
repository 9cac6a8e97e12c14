// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-switch-reducer.h"

#include "ns3/rdma-psn.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(SwitchReducer);

TypeId
SwitchReducer::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::SwitchReducer")
                            .SetParent<SwitchProgram>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<SwitchReducer>();
    return tid;
}

void
SwitchReducer::AddCircuit(Reduction reduction, const std::vector<Leg>& legs)
{
    Circuit& circuit = m_circuits.emplace_back(Circuit{reduction});
    circuit.inputs.reserve(legs.size());
    for (const Leg& leg : legs)
    {
        circuit.fromBelow += leg.comesFromBelow ? 1 : 0;
        m_inputs[{leg.destination, leg.queuePair}] = {&circuit,
                                                      &circuit.inputs.emplace_back(Input{leg})};
    }
}

// What it keeps takes no room in the buffer, or two circuits could each fill a link that the other
// waits for. The senders' windows bound it.
void
SwitchReducer::OnIngress(Passage& passage, Tick /* now */)
{
    Frame& frame = passage.frame;
    const auto found = frame.kind == FrameKind::DATA
                           ? m_inputs.find({frame.destination, frame.destinationQp})
                           : m_inputs.end();
    if (found == m_inputs.end())
    {
        return;
    }
    passage.Consume();
    Circuit& circuit = *found->second.first;
    Input& input = *found->second.second;
    const int32_t ahead = GetPsnDistance(AdvancePsn(0, input.received), frame.psn);
    if (ahead != 0)
    {
        // A result was lost further on, and is sent again. After a gap, the sender must time out.
        if (-int64_t{ahead} > static_cast<int64_t>(input.held.GetSize()))
        {
            Send(circuit, input.leg, std::move(frame));
        }
        return;
    }

    const uint64_t place = input.received++ - circuit.sentDown;
    input.held.Emplace(std::move(frame));
    circuit.tallies.resize(std::max<std::size_t>(circuit.tallies.size(), place + 1));
    Tally& tally = circuit.tallies[place];
    if (input.leg.comesFromBelow && ++tally.fromBelow == circuit.fromBelow)
    {
        SendOn(circuit, true);
    }
    if (++tally.all == circuit.inputs.size())
    {
        SendOn(circuit, false);
        circuit.tallies.pop_front();
        ++circuit.sentDown;
    }
}

void
SwitchReducer::SendOn(Circuit& circuit, bool up)
{
    for (Input& input : circuit.inputs)
    {
        if (input.leg.goesUp == up)
        {
            Send(circuit, input.leg, input.held.Pop());
        }
    }
}

void
SwitchReducer::Send(const Circuit& circuit, const Leg& leg, Frame frame)
{
    const std::size_t members = circuit.inputs.size();
    if (circuit.reduction == Reduction::SCATTER)
    {
        frame.wireBytes -= frame.payloadBytes - frame.payloadBytes / members;
    }
    // The other members' packets go first, so that the connection's own marks their end.
    for (std::size_t i = 1; circuit.reduction == Reduction::SPREAD && i < members; ++i)
    {
        Frame copy = MakeControlFrame(frame.destination);
        copy.priority = frame.priority;
        copy.wireBytes = frame.wireBytes;
        Emit(std::move(copy), *leg.egress);
    }
    Emit(std::move(frame), *leg.egress);
}

} // namespace ns3::rdma
