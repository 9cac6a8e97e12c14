// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROGRAM_LIST_H
#define RDMA_PROGRAM_LIST_H

#include "rdma-node-program.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The programs of one node, and which of their hooks are in use.
 */
template <typename Program>
class ProgramList
{
  public:
    /// @return Whether any of these hooks may be overridden.
    bool Uses(uint32_t hooks) const
    {
        return (m_hooks & hooks) != 0;
    }

    const std::vector<Ptr<Program>>& GetAll() const
    {
        return m_programs;
    }

    /// Puts a program before so many of the last ones. During a run it starts at once.
    void Add(const Ptr<Program>& program, std::size_t beforeLast = 0)
    {
        m_programs.insert(m_programs.end() - beforeLast, program);
        m_hooks = UINT32_MAX;
        if (m_node != nullptr)
        {
            Start(*program);
        }
    }

    void Remove(const Ptr<Program>& program)
    {
        m_programs.erase(std::remove(m_programs.begin(), m_programs.end(), program),
                         m_programs.end());
    }

    /// Fixes their random streams. @return How many that took.
    int64_t AssignStreams(int64_t stream) const
    {
        int64_t used = 0;
        for (const Ptr<Program>& program : m_programs)
        {
            used += program->AssignStreams(stream + used);
        }
        return used;
    }

    /// @return The sum of what they add to a frame.
    uint32_t GetHeaderBytes(uint32_t switches) const
    {
        uint32_t bytes = 0;
        for (const Ptr<Program>& program : m_programs)
        {
            bytes += program->GetHeaderBytes(switches);
        }
        return bytes;
    }

    /// Called when the run begins.
    void Start(Node& node, const std::vector<Ptr<Port>>& ports, uint8_t controlPriority)
    {
        m_node = &node;
        m_ports = &ports;
        m_controlPriority = controlPriority;
        for (const Ptr<Program>& program : std::vector(m_programs))
        {
            Start(*program);
        }
    }

    /// Calls a function with each program that uses a hook.
    template <typename Call>
    void Run(uint32_t hook, Call call)
    {
        uint32_t hooks = 0;
        for (std::size_t i = 0; i < m_programs.size();
             ++i) // NOLINT(modernize-loop-convert): it may grow
        {
            Program& program = *m_programs[i];
            if ((program.m_hooks & hook) != 0)
            {
                call(program);
            }
            hooks |= program.m_hooks;
        }
        m_hooks = hooks;
    }

    /// @return Whether any program answers a question with yes.
    bool Any(bool (Program::*question)() const) const
    {
        return std::any_of(m_programs.begin(), m_programs.end(), [&](const Ptr<Program>& program) {
            return (*program.*question)();
        });
    }

    /// @return The first that is of this class, or null.
    Ptr<Program> Find(const TypeId& type) const
    {
        const auto found =
            std::find_if(m_programs.begin(), m_programs.end(), [&](const Ptr<Program>& program) {
                return program->GetInstanceTypeId() == type ||
                       program->GetInstanceTypeId().IsChildOf(type);
            });
        return found != m_programs.end() ? *found : nullptr;
    }

    void Dispose()
    {
        m_hooks = 0;
        for (const Ptr<Program>& program : std::exchange(m_programs, {}))
        {
            program->Dispose();
        }
    }

  private:
    void Start(NodeProgram& program) const
    {
        program.m_node = m_node;
        program.m_nodeId = m_node->GetId();
        program.m_ports = m_ports;
        program.m_controlPriority = m_controlPriority;
        program.OnStart();
    }

    uint32_t m_hooks{0};
    uint8_t m_controlPriority{0};
    std::vector<Ptr<Program>> m_programs;
    Node* m_node{nullptr};
    const std::vector<Ptr<Port>>* m_ports{nullptr};
};

/// @throws SetupError if programs have made a frame that a lossless link has no room for.
inline void
CheckProgrammedFrame(const Frame& frame, const Port& port)
{
    if (frame.wireBytes > port.GetLargestFrame() || frame.wireBytes == 0 ||
        frame.priority >= PRIORITIES)
    {
        throw SetupError("a program of node ",
                         port.GetNode()->GetId(),
                         " made a frame of ",
                         frame.wireBytes,
                         " bytes in priority ",
                         +frame.priority,
                         ". A frame has a priority of 0 to 7, and 1 to ",
                         port.GetLargestFrame(),
                         " bytes unless GetHeaderBytes() asks for more");
    }
}

} // namespace ns3::rdma

#endif // RDMA_PROGRAM_LIST_H
