// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWITCH_PROGRAM_H
#define RDMA_SWITCH_PROGRAM_H

#include "rdma-node-program.h"

#include "ns3/rdma-port-set.h"

#include <optional>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A frame on its way through a switch. A program may rewrite the frame, steer it, or end it.
 */
class Passage
{
  public:
    /// What becomes of the frame.
    enum class Fate : uint8_t
    {
        GOES_ON,
        CONSUMED,
        DROPPED,
    };

    Passage(Frame& passing, Port* from, Port* to = nullptr)
        : frame(passing),
          m_ingress(from),
          m_egress(to),
          m_arrivedBytes(passing.wireBytes),
          m_arrivedPriority(passing.priority),
          m_wasTrimmed(passing.trimmed)
    {
    }

    /// @return Where it came in; null if a program emitted it.
    Port* GetIngress() const
    {
        return m_ingress;
    }

    /// @return Where it goes out; at ingress, null unless it was steered.
    Port* GetEgress() const
    {
        return m_egress;
    }

    /// Sends it out by one of the switch's ports, whatever the routes say. Not at egress.
    void Steer(Port& egress)
    {
        m_egress = &egress;
    }

    /// Ends it here, as having done its work. The program may move the frame away.
    void Consume()
    {
        m_fate = Fate::CONSUMED;
    }

    /// Ends it here, and counts a drop.
    void Drop()
    {
        m_fate = Fate::DROPPED;
    }

    Frame& frame; ///< The frame itself.

  private:
    friend class Switch;

    Port* m_ingress;
    Port* m_egress;
    uint16_t m_arrivedBytes;
    uint8_t m_arrivedPriority;
    bool m_wasTrimmed;
    Fate m_fate{Fate::GOES_ON};
    bool m_mayBeHeld{false};
};

/// A frame that a program keeps. It has room in the switch's buffer until Release() or Discard().
struct HeldFrame
{
    Frame frame;
    Port* egress;  ///< It may be changed, as may the frame.
    uint64_t room; ///< The switch's record of that room.
};

/**
 * @ingroup gpu-rdma
 * The seam for what a switch does with frames. Each switch has its own instances, which see each
 * frame in the order in which they were added, until one ends it.
 *
 * A frame passes OnIngress(), the LoadBalancer unless it was steered, the buffer, its egress queue,
 * OnEgress() and the EgressMarker. The buffer charges it as it arrived, or less if it was cut, so
 * that rewriting it keeps a link lossless.
 *
 * Threads: see NodeProgram.
 */
class SwitchProgram : public NodeProgram
{
  public:
    /// What a program needs from its switch.
    class Host
    {
      public:
        virtual ~Host() = default;
        virtual PortSet FindRoutes(uint32_t destination) const = 0;
        virtual std::optional<HeldFrame> Hold(Passage& passage) = 0;
        virtual void Release(HeldFrame&& held) = 0;
        virtual void Discard(HeldFrame&& held) = 0;
        virtual void Emit(Frame&& frame, Port* egress) = 0;
    };

    static TypeId GetTypeId();

    /// @return Whether it trims what finds no room, so that senders hear of such losses at once.
    virtual bool Trims() const
    {
        return false;
    }

  protected:
    /// @return The ports that lead to a host, as the routes now stand; none if none does.
    PortSet GetRoutes(uint32_t destination) const;

    /**
     * From OnIngress(): takes a frame out of its passage, once it has an egress port and room in
     * the buffer. Flow control counts it meanwhile.
     * @return Nothing if it was dropped.
     */
    std::optional<HeldFrame> Hold(Passage& passage);

    /// Puts a held frame in its egress queue.
    void Release(HeldFrame held);

    /// Frees a held frame's room, as Passage::Consume() would have.
    void Discard(HeldFrame held);

    /// Puts a new frame in the queue of a port that leads to its destination. It takes no room in
    /// the buffer. To reach another switch, address a host behind it and consume the frame there.
    void Emit(Frame frame);

    /// The same by a given port.
    void Emit(Frame frame, Port& egress);

  private:
    friend class Switch;

    enum Hook : uint32_t
    {
        ON_INGRESS = 1,
        ON_OVERFLOW = 2,
        ON_ADMIT = 4,
        ON_RELEASE = 8,
        ON_EGRESS = 16,
    };

    /// A frame has arrived in full.
    virtual void OnIngress(Passage& passage, Tick now);

    /// The buffer has no room for it. Unless this ends it, it is tried again as this leaves it.
    virtual void OnOverflow(Passage& passage, Tick now);

    /// The buffer has stored a frame, which has the size and priority that it is charged by.
    virtual void OnAdmit(const Frame& frame, Port& ingress, Tick now);

    /// The buffer has freed such a frame.
    virtual void OnRelease(const Frame& frame, Port& ingress, Port& egress, Tick now);

    /// A frame starts to leave; the port's queues no longer count it. It keeps its priority.
    virtual void OnEgress(Passage& passage, Tick now);

    Host* m_host{nullptr};
};

} // namespace ns3::rdma

#endif // RDMA_SWITCH_PROGRAM_H
