// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_MESSENGER_H
#define RDMA_MESSENGER_H

#include "rdma-channel-set.h"
#include "rdma-courier.h"
#include "rdma-envelope.h"
#include "rdma-rank-directory.h"
#include "rdma-room-ledger.h"

#include "ns3/rdma-node-timer.h"
#include "ns3/rdma-verbs.h"
#include "ns3/traced-callback.h"

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Tagged messages between the ranks of a job. A small one leaves at once, and waits at the receiver
 * until its tag has a mailbox. A large one waits at the sender until the receiver has invited it.
 */
class Messenger : public Object, public Courier::Client
{
  public:
    /// What a Messenger needs of its rank.
    struct Handlers
    {
        /// Takes the peer to which a send failed, and why.
        std::function<void(uint32_t peer, CompletionStatus status)> onFailure;
        /// Takes the first message of a tag that has no mailbox. It may Open() one.
        std::function<void(const Envelope& message)> onEarlyMessage;
        /// Takes each message that has arrived. It may be null.
        const TracedCallback<const MessageRecord&>* trace{nullptr};
    };

    /// What becomes of a message later.
    enum class Chore : uint8_t
    {
        PACE_NV_LINK,
        DISPATCH,
        HAND,
        USE,
        END_REDUCTION,
    };

    /// Takes the place of the simulator and the network, for an understudy.
    class Stage
    {
      public:
        virtual ~Stage() = default;
        virtual Tick GetNow() const = 0;

        /// Asks for a call of OnStageDue(). Those of one instant keep their order.
        virtual void Defer(Messenger& messenger,
                           Tick due,
                           Chore chore,
                           const Envelope& message) = 0;

        virtual void Send(uint32_t rank, const Envelope& envelope) = 0;
    };

    static TypeId GetTypeId();

    /// Enters this rank's address in the directory, which has a place for every rank.
    Messenger(const Ptr<Node>& host,
              uint32_t rank,
              const std::shared_ptr<RankDirectory>& directory,
              const MessagingOptions& options,
              Handlers handlers);

    /// An understudy, which acts as the original would on an idle Gpu, and changes nothing real.
    Messenger(const Messenger& original, Stage& stage, Gpu& gpu);

    const Courier& GetCourier() const;

    void OnStageDue(Chore chore, const Envelope& message);

    /// @return Whether data of this size waits for an invitation.
    bool IsLarge(uint64_t bytes) const;

    /// Puts a tag's data under a protocol, before it is opened or sent.
    void SetChannels(uint64_t tag, const ChannelSetup& setup);

    /// @return A time before which a tag's data is not all in its place; it may be past.
    Tick GetEmptyTime(uint64_t tag) const;

    /// Calls a function once all those that were given with this key before have ended their turn.
    void TakeTurn(uint32_t key, std::function<void()> start);

    void EndTurn(uint32_t key);

    /// @return What this rank has on the boards of a group.
    RoomLedger& GetRoom(uint32_t group);

    /// Hands a notice to this rank after a time.
    void Remind(const Envelope& notice, const Time& delay);

    /// @return How long this rank takes to copy within its memory.
    Time GetOwnCopyTime(uint64_t bytes) const;

    /// Gives a tag a mailbox, and hands it the messages that came early.
    void Open(uint64_t tag, Mailbox& mailbox);

    /// Takes a tag's mailbox away, and forgets its invitations.
    void Close(uint64_t tag);

    /// Sends an envelope of a tag that is open.
    void Send(const Envelope& envelope);

    /// The same, but it never waits: it goes to memory that is set aside for it.
    void Put(const Envelope& envelope);

    /// Charges for adding data to a buffer. @return True if that takes no time; else see Mailbox.
    bool Reduce(const Envelope& message);

    /// Stops sending and receiving for good.
    void Disconnect();

    /// @return Whether anything is under way that will end by itself.
    bool IsBusy() const;

  protected:
    void DoDispose() override;

  private:
    friend class Prefetcher;

    struct Peer
    {
        bool hasInvited{false};
        std::vector<Envelope> held;
    };

    struct Exchange
    {
        Mailbox* mailbox{nullptr};
        std::vector<Envelope> early;
        std::map<uint32_t, Peer> peers;
        std::unique_ptr<ChannelSet> channels; ///< Null with no protocol.
    };

    /// Those of one instant keep their order.
    struct Event
    {
        Tick due;
        uint64_t number;
        Chore chore;
        Envelope message;

        bool operator<(const Event& other) const
        {
            return std::tie(due, number) > std::tie(other.due, other.number);
        }
    };

    void OnArrival(const Envelope& envelope) override;
    void OnDelivery(const Envelope& envelope) override;
    void OnFailure(uint32_t peer, CompletionStatus status) override;
    void Schedule(Tick due, Chore chore, const Envelope& message);
    bool HasChoreAt(Tick now) const;
    void OnDue(Tick now);
    void Do(Chore chore, const Envelope& message);
    Tick GetNow() const;
    void Pace(ChannelSet& channels, const Envelope& message);
    void PaceNvLink(const Envelope& message);
    void Dispatch(const Envelope& envelope);
    void Hand(const Envelope& envelope);
    void Use(const Envelope& message);
    void OnReduced(const Envelope& message);
    ChannelSet* FindChannels(uint64_t tag) const;
    Mailbox* FindMailbox(uint64_t tag) const;

    Node* m_host;
    Handlers m_handlers;
    std::optional<Courier> m_ownCourier; ///< An understudy has none.
    const Courier* m_courier;
    Gpu* m_gpu;
    Stage* m_stage{nullptr};
    double m_nicBitsPerSecond;
    uint64_t m_eagerLimit{0};
    std::map<uint64_t, Exchange> m_exchanges;
    /// By tag, peer and label; only while the trace has a sink.
    std::multimap<std::tuple<uint64_t, uint32_t, uint32_t>, MessageRecord> m_traced;
    std::map<uint32_t, std::list<std::function<void()>>> m_turns;
    std::map<uint32_t, RoomLedger> m_rooms;
    std::priority_queue<Event> m_events;
    uint64_t m_eventCount{0};
    std::priority_queue<Tick, std::vector<Tick>, std::greater<>> m_stagedTimes;
    NodeTimer m_timer;
};

} // namespace ns3::rdma

#endif // RDMA_MESSENGER_H
