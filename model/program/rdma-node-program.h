// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NODE_PROGRAM_H
#define RDMA_NODE_PROGRAM_H

#include "ns3/object.h"
#include "ns3/rdma-node-timer.h"
#include "ns3/rdma-port.h"

#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * What a SwitchProgram and an EndpointProgram share: their node, its ports, and timers.
 *
 * Their hooks are private, since none needs its base's. One that is not overridden costs nothing.
 *
 * Threads: a program may touch itself, its own node and the frames that it is given. Of other nodes
 * it may read how they are linked, in OnStart(). All else that they must know goes in a frame.
 */
class NodeProgram : public Object
{
  public:
    static TypeId GetTypeId();

    /// @return The most wire bytes that it and its like add to one frame, given the most switches
    /// on any path. Headroom and credits allow for them.
    virtual uint32_t GetHeaderBytes(uint32_t /* switches */) const
    {
        return 0;
    }

    /// @return Whether one connection may take several paths, or another than ECMP would give it.
    virtual bool SplitsConnections() const
    {
        return false;
    }

    /// @return Whether its packets may then reach the NIC out of order, which chooses the default
    /// LossRecovery.
    virtual bool Reorders() const
    {
        return SplitsConnections();
    }

    /// @return Whether it learns which whole paths are slow and sends less by them, as fluids then
    /// do.
    virtual bool AvoidsSlowPaths() const
    {
        return false;
    }

    /// Fixes the random streams. @return How many that took.
    virtual int64_t AssignStreams(int64_t /* stream */)
    {
        return 0;
    }

  protected:
    /// Names a call that Schedule() has set.
    using Alarm = std::pair<Tick, uint64_t>;

    Ptr<Node> GetNode() const
    {
        return m_node;
    }

    uint32_t GetNodeId() const
    {
        return m_nodeId;
    }

    /// @return The node's ports in order of their numbers, but not a host's NVLinks.
    const std::vector<Ptr<Port>>& GetPorts() const
    {
        return *m_ports;
    }

    /// Has a function called after a delay, in the same order on every engine.
    Alarm Schedule(const Time& delay, std::function<void()> action);

    /// Takes a call back, unless it is over. A call that waits keeps Simulator::Run() going.
    void Cancel(const Alarm& alarm);

    /// @return A frame of the kind CONTROL from this node to a host, of an ACK's size and in the
    /// control priority. Add an extension that says what it means.
    Frame MakeControlFrame(uint32_t destination) const;

    /// @return The same of the kind SIGNAL, for CongestionControl::OnSignal() of a frame's sender.
    Frame MakeSignal(const Frame& trigger) const;

    void DoDispose() override;

  private:
    template <typename Program>
    friend class ProgramList;
    friend class EndpointProgram;
    friend class SwitchProgram;

    /// The run begins, and the node has its ports and routes. @throws SetupError to refuse them.
    virtual void OnStart()
    {
    }

    /// Called by a hook that is not overridden, which is then called no more.
    void Unhook(uint32_t hook)
    {
        m_hooks &= ~hook;
    }

    void FireAlarm(Tick now);
    void UpdateTimer();

    uint32_t m_hooks{UINT32_MAX};
    uint32_t m_nodeId{0};
    uint8_t m_controlPriority{CONTROL_PRIORITY};
    Node* m_node{nullptr};
    const std::vector<Ptr<Port>>* m_ports{nullptr};
    uint64_t m_alarmCount{0};
    std::map<Alarm, std::function<void()>> m_alarms;
    NodeTimer m_timer;
};

} // namespace ns3::rdma

#endif // RDMA_NODE_PROGRAM_H
