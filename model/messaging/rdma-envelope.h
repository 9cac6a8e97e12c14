// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ENVELOPE_H
#define RDMA_ENVELOPE_H

#include "ns3/rdma-ticks.h"
#include "ns3/rdma-verbs.h"

namespace ns3::rdma
{

/// The most ranks of a job.
constexpr uint32_t MAX_RANKS = 1 << 18;

/// Tags from here on are of parts of calls, which a fast mode has chosen to run by packets.
constexpr uint64_t FIRST_PART_TAG = uint64_t{1} << 45;

/// The id of a request that must go by packets at every fidelity.
constexpr uint64_t BY_PACKETS = UINT64_MAX;

/// What a message between ranks is for.
enum class EnvelopeKind : uint8_t
{
    DATA,
    NOTICE,     ///< Says something by its label alone.
    INVITATION, ///< The receiver is ready for large messages of this tag.
    RECEIPT,    ///< From a relay: the receiver has acknowledged the data.
};

/// A message between two ranks of a job, as either of them sees it.
struct Envelope
{
    static constexpr int LABEL_BITS = 28;

    uint64_t tag; ///< Names the call that it belongs to.
    uint64_t bytes;
    uint32_t peer;  ///< The rank at the other end.
    uint32_t label; ///< Names it within the call.
    EnvelopeKind kind;
    uint32_t circuit{0}; ///< Unless zero, it takes that circuit of the Courier. Not on the wire.
};

/// One leg of an envelope's way. On the wire it is a WRITE's address and immediate data.
struct Parcel
{
    enum class Leg : uint8_t
    {
        DIRECT,
        TO_RELAY,   ///< The envelope's peer is its receiver.
        FROM_RELAY, ///< The envelope's peer is its sender.
    };

    Envelope envelope;
    Leg leg;

    /// @return The WRITE that carries so many of its bytes.
    WorkRequest ToRequest(uint64_t bytes) const
    {
        const uint32_t header =
            static_cast<uint32_t>(leg) << 2 | static_cast<uint32_t>(envelope.kind);
        return {envelope.tag >= FIRST_PART_TAG || envelope.circuit != 0 ? BY_PACKETS : 0,
                Opcode::WRITE_WITH_IMMEDIATE,
                bytes,
                header << Envelope::LABEL_BITS | envelope.label,
                {},
                envelope.tag * MAX_RANKS + envelope.peer};
    }

    /// @return The parcel in a WRITE that has arrived, with that WRITE's bytes.
    static Parcel FromMessage(const WorkCompletion& message)
    {
        const uint32_t header = message.immediate >> Envelope::LABEL_BITS;
        return {{message.address / MAX_RANKS,
                 message.bytes,
                 static_cast<uint32_t>(message.address % MAX_RANKS),
                 message.immediate % (1U << Envelope::LABEL_BITS),
                 static_cast<EnvelopeKind>(header % 4)},
                static_cast<Leg>(header / 4)};
    }
};

/**
 * @ingroup gpu-rdma
 * Takes the events of one tag of a Messenger.
 */
class Mailbox
{
  public:
    virtual ~Mailbox() = default;

    /// Data or a notice has arrived. The data of one peer comes in the order in which it was sent.
    virtual void OnMessage(const Envelope& message) = 0;

    /// Data has reached a peer.
    virtual void OnSent(uint32_t peer, uint32_t label) = 0;

    /// The data given to Messenger::Reduce() is reduced.
    virtual void OnReduced(const Envelope& message) = 0;
};

/// Data that one rank sent to another in one piece.
struct MessageRecord
{
    uint64_t tag;
    uint32_t sender; ///< Ranks of the job.
    uint32_t receiver;
    uint32_t source; ///< Their nodes.
    uint32_t destination;
    uint64_t bytes;
    Tick start; ///< When it was free to leave.
    Tick end;   ///< When the sender learnt that it had arrived.

    /// The signature of JobRank's Message trace source.
    using TracedCallback = void (*)(const MessageRecord& record);
};

} // namespace ns3::rdma

#endif // RDMA_ENVELOPE_H
