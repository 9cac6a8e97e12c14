// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ARBITER_H
#define RDMA_ARBITER_H

#include "rdma-job-meter.h"

#include "ns3/rdma-port.h"

#include <memory>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A queue pair, as an Arbiter sees it.
 */
class Sender
{
  public:
    virtual ~Sender() = default;

    /// It is this sender's turn. @return The packet to transmit.
    virtual Frame Send(Tick now) = 0;
};

/**
 * @ingroup gpu-rdma
 * Takes turns, packet by packet, between the queue pairs that can send on one port.
 *
 * Those that cannot send cost nothing, however many there are.
 */
class Arbiter : public FrameSource
{
  public:
    class Seat;

    /// Senders that are ready, and take turns.
    struct Rotation
    {
        Seat* next{nullptr}; ///< Whose turn it is, in a circle of them all. Null if there is none.
    };

    /// Gives the senders of jobs rotations of their own, and chooses between those. When IsReady()
    /// changes by itself, it calls Announce().
    class Grouping
    {
      public:
        virtual ~Grouping() = default;

        /// @return The rotation of a new sender, until it leaves.
        virtual Rotation& Join(const JobMeter& job, uint8_t priority) = 0;
        virtual void Leave(Rotation& rotation) = 0;

        /// A rotation has its first ready sender, or has lost its last.
        virtual void Update(Rotation& rotation) = 0;

        virtual bool IsReady(uint8_t priority) const = 0;

        /// @return One of its rotations, or null if it is the turn of the other senders, if any.
        virtual Rotation* Select(uint8_t priority, bool othersAreReady) = 0;
    };

    /// Fetches the memory of the queue pairs that come next, on a NIC that has many.
    class Lookout
    {
      public:
        virtual ~Lookout() = default;
        virtual void OnSend(const Rotation& rotation) = 0;
        virtual void OnReceive(const Port& port) = 0;
    };

    /// A sender's place in a rotation.
    class Seat
    {
      public:
        /// @param job Null for a sender of no job. It must outlive the seat.
        Seat(Arbiter& arbiter, Sender& sender, uint8_t priority, const JobMeter* job);
        ~Seat();
        Seat(const Seat&) = delete;
        Seat& operator=(const Seat&) = delete;

        const JobMeter* GetJob() const
        {
            return m_job;
        }

        Arbiter& GetArbiter() const
        {
            return m_arbiter;
        }

        /// Joins the back of the rotation, or leaves it.
        void SetReady(bool ready, Tick now);

      private:
        friend class Arbiter;
        friend class Prefetcher;

        Arbiter& m_arbiter;
        Sender& m_sender;
        const JobMeter* m_job;
        Rotation* m_group{nullptr};
        Seat* m_before{nullptr};
        Seat* m_after{nullptr}; ///< Null unless it is ready.
        uint8_t m_priority;
    };

    /// Counts a queue pair among a port's busy ones.
    class Claim
    {
      public:
        Claim() = default;
        Claim(const Claim&) = delete;
        Claim& operator=(const Claim&) = delete;

        ~Claim()
        {
            Set(nullptr);
        }

        /// @return Null while the queue pair is idle.
        Arbiter* Get() const
        {
            return m_arbiter;
        }

        void Set(Arbiter* arbiter);

      private:
        Arbiter* m_arbiter{nullptr};
    };

    explicit Arbiter(const Ptr<Port>& port);

    Port& GetPort() const
    {
        return *m_port;
    }

    /// @return How many queue pairs have work open on this port, ready or not.
    uint32_t GetBusyCount() const
    {
        return m_claims;
    }

    Frame Pull(uint8_t priority, Tick now) override;

    /// Called before any sender has a seat.
    void SetGrouping(std::unique_ptr<Grouping> grouping);

    /// Tells the port whether a priority has a sender that is ready.
    void Announce(uint8_t priority, Tick now);

  private:
    friend class Prefetcher;

    Ptr<Port> m_port;
    uint32_t m_claims{0};
    std::unique_ptr<Grouping> m_grouping;
    Lookout* m_lookout{nullptr};
    std::array<Rotation, PRIORITIES> m_rotations; ///< Of the senders in no group.
};

} // namespace ns3::rdma

#endif // RDMA_ARBITER_H
