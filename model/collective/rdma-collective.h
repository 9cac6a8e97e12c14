// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_COLLECTIVE_H
#define RDMA_COLLECTIVE_H

#include "rdma-call.h"
#include "rdma-group.h"
#include "rdma-tuning.h"

#include "ns3/object.h"
#include "ns3/rdma-envelope.h"
#include "ns3/rdma-ticks.h"
#include "ns3/traced-callback.h"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ns3::rdma
{

class Messenger;

/// What a rank does with a piece. From these, a trace sink can follow every byte of a call.
struct Transfer
{
    enum class Action : uint8_t
    {
        SEND,
        COPY,   ///< What came replaces the piece.
        REDUCE, ///< What came is added to it.
    };

    /// From here on, a peer is a switch that sums what several ranks send it.
    static constexpr uint32_t SWITCH = MAX_RANKS;

    uint64_t tag;
    uint32_t rank; ///< Places in the group.
    uint32_t peer;
    uint32_t label;
    Action action;
    Piece piece;

    /// The signature of JobRank's Transfer trace source.
    using TracedCallback = void (*)(const Transfer& transfer);
};

/// One rank's part in one call. All that it points to outlives the call.
struct Participation
{
    const Call* call;
    const Group* group;
    uint32_t rank;
    uint64_t tag;
    Messenger* messenger;
    const TracedCallback<const Transfer&>* trace;
    std::function<void()> onLeave; ///< The rank is done with the call.
    std::function<void()> onClose; ///< So is the algorithm, which may go in a later event.
    Tuning tuning{};
};

/**
 * @ingroup gpu-rdma
 * The seam for collective algorithms: one rank's part in one call, as a state machine.
 *
 * A job holds one prototype per call, and each rank forks it. Ranks are places in the group. An
 * algorithm that is a fixed list of steps is easier to write as a ScheduledCollective.
 */
class Collective : public Object, private Mailbox
{
  public:
    static TypeId GetTypeId();

    /// @return A copy of this prototype; `return CopyObject<MyAlgorithm>(this);` does it.
    virtual Ptr<Collective> Fork() const = 0;

    /// @return What it can compute. The first is what it does if no kind is named.
    virtual std::vector<CollectiveKind> GetKinds() const = 0;

    /// @return Whether a kind is among them.
    bool Computes(CollectiveKind kind) const;

    /// @return The name in results, such as "ring".
    virtual std::string GetAlgorithm() const = 0;

    /// @return Why it cannot run a call of a kind that it computes on a group, or else nothing.
    virtual std::string FindObstacle(const Call& /* call */, const Group& /* group */) const
    {
        return {};
    }

    /// @return A fork that answers the next two for one rank, and never runs.
    Ptr<const Collective> Rehearse(const Call& call,
                                   const Group& group,
                                   uint32_t rank,
                                   const Tuning& tuning) const;

    /// @return How many paths the call takes side by side.
    virtual uint32_t CountPaths() const
    {
        return 1;
    }

    /// @return The ranks that this one exchanges data with, as far as that is known.
    virtual std::set<uint32_t> ListPeers() const
    {
        return {};
    }

    /// @return Whether it takes messages before its rank has entered, as a NIC or shared memory
    /// can.
    virtual bool ActsEarly() const
    {
        return false;
    }

    /// @return After Prepare(): what this rank will send over the network, if that is known.
    virtual std::optional<uint64_t> GetNetworkBytes() const
    {
        return std::nullopt;
    }

    /// @return To how many ranks one of so many connects in a call, on average. It is asked of the
    /// prototype, to tell whether the job fits the memory.
    virtual double CountPeers(const Call& /* call */, uint32_t /* ranks */) const
    {
        return 2;
    }

    /// @return Whether some data for this rank could not leave its sender before this one entered.
    bool HasInvited() const
    {
        return !m_invited.empty();
    }

    /// Gives a fork its call; leads to OnPrepare().
    void Prepare(Participation participation);

    /// Starts to take the call's messages, if it does not yet.
    void Open();

    /// The rank enters; leads to OnEnter().
    void Enter();

  protected:
    /// The call is known. Nothing may be sent yet.
    virtual void OnPrepare()
    {
    }

    /// This rank has entered.
    virtual void OnEnter() = 0;

    /// Data has arrived. That of one peer comes in the order in which it was sent.
    virtual void OnReceive(uint32_t peer, uint32_t label) = 0;

    /// A peer's Notify() has arrived.
    virtual void OnNotice(uint32_t /* peer */, uint32_t /* label */)
    {
    }

    /// A Store() that returned false is over.
    virtual void OnStored(uint32_t /* peer */, uint32_t /* label */)
    {
    }

    /// Data has reached a peer.
    virtual void OnSendComplete(uint32_t /* peer */, uint32_t /* label */)
    {
    }

    /// @return Whether it must still take messages for other ranks, once its own has left.
    virtual bool HasDuties() const
    {
        return false;
    }

    const Call& GetCall() const
    {
        return *m_participation.call;
    }

    const Group& GetGroup() const
    {
        return *m_participation.group;
    }

    uint32_t GetRank() const
    {
        return m_participation.rank;
    }

    uint32_t GetRankCount() const
    {
        return GetGroup().GetSize();
    }

    const Tuning& GetTuning() const
    {
        return m_participation.tuning;
    }

    /// @return The size of a piece at this rank.
    uint64_t GetBytes(const Piece& piece) const
    {
        return GetCall().GetBytes(piece, GetRank());
    }

    /// @return Whether a rank is on another island.
    bool IsRemote(uint32_t rank) const
    {
        return GetGroup().GetIsland(rank) != GetGroup().GetIsland(GetRank());
    }

    /// @return Whether a message of this size waits for its receiver.
    bool IsLarge(uint64_t bytes) const;

    /// Says that a peer will Send() this piece. If it is large, it cannot leave there until then.
    void Expect(uint32_t peer, const Piece& piece);

    /// Sends a piece with a label of up to 28 bits.
    void Send(uint32_t peer, uint32_t label, const Piece& piece);

    /// The same, but the piece needs no Expect().
    void Put(uint32_t peer, uint32_t label, const Piece& piece);

    /// The same for several pieces in one message. The receiver stores each, in this order.
    void PutBundle(uint32_t peer, uint32_t label, const std::vector<Piece>& pieces);

    /// As Store(), of another piece of this rank. A copy takes no time; see NotifyAfterCopy().
    bool Move(uint32_t label, const Piece& from, const Piece& to, Transfer::Action action);

    /// Sends this rank a label, after a time.
    void NotifyAfter(uint32_t label, const Time& delay);

    /// The same, in the time that it takes to copy so many bytes of its own memory.
    void NotifyAfterCopy(uint32_t label, uint64_t bytes);

    /// Sends a label alone.
    void Notify(uint32_t peer, uint32_t label);

    /// Copies or reduces data that has arrived. @return True if that is over; else see OnStored().
    bool Store(uint32_t peer, uint32_t label, const Piece& piece, Transfer::Action action);

    /// Lets this rank leave the call once all data sent from here has arrived.
    void Finish();

    /// Lets it leave now.
    void Leave();

  private:
    friend class BoardCollective;
    friend class Prefetcher;
    friend class SwitchCollective;

    /// @return Into how many classes its labels fall. Data keeps its order only within one.
    virtual uint32_t CountLanes() const
    {
        return 1;
    }

    /// @return The share of NVLink's rate that a protocol may send at.
    virtual double GetNvLinkShare() const
    {
        return 1;
    }

    /// @return From how many ranks of another server it receives side by side.
    virtual double CountSendersPerServer() const
    {
        return 1;
    }

    void SetChannels() const;
    void OnMessage(const Envelope& message) override;
    void OnSent(uint32_t peer, uint32_t label) override;
    void OnReduced(const Envelope& message) override;
    Envelope StartSend(uint32_t peer, uint32_t label, const Piece& piece);
    Envelope Address(uint32_t peer, uint32_t label, EnvelopeKind kind, uint64_t bytes = 0) const;
    void Settle();

    Participation m_participation{};
    std::set<uint32_t> m_invited;
    uint64_t m_openSends{0};
    bool m_opened{false};
    bool m_finished{false};
    bool m_left{false};
    bool m_closed{false};
};

} // namespace ns3::rdma

#endif // RDMA_COLLECTIVE_H
