// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CONGESTION_CONTROL_H
#define RDMA_CONGESTION_CONTROL_H

#include "rdma-telemetry.h"

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/object.h"
#include "ns3/rdma-ticks.h"

#include <cstdint>
#include <vector>

namespace ns3::rdma
{

struct FabricScale;
struct Frame;

/// One path between two hosts.
struct OwnPath
{
    Time rtt; ///< Twice its delay, and a full payload's time on each link.
    double leastRate{0};
    double secondsPerByte{0}; ///< On all its links together.
    uint32_t switches{0};
};

/// What a sender knows of its path before it sends.
struct PathInfo
{
    double lineRate{0}; ///< Of the sender's port, in bits per second.
    uint32_t mtu{0};
    Time longestRtt;                   ///< Of any two hosts of the idle fabric.
    OwnPath own{};                     ///< Only if CongestionControl::UsesOwnPath().
    const FabricScale* scale{nullptr}; ///< It outlives the queue pair.
};

/// What one acknowledgement tells the sender.
struct AckSample
{
    uint64_t ackedBytes; ///< Payload that was not acknowledged before.
    /// From when the packet that asked for it began to leave, less its answer's wait in the
    /// receiver.
    Time rtt;
    bool fullSize; ///< That packet was a whole MTU. A shorter one crosses each link sooner.
    uint64_t totalAckedBytes{0}; ///< Since the connection began, as is the next.
    uint64_t totalSentBytes{0};
    bool marked{false};                  ///< The packet had an ECN mark.
    const Telemetry* telemetry{nullptr}; ///< Valid during the call, as is the next.
    const Frame* answer{nullptr}; ///< The ACK or NAK itself, with the extensions that it echoes.
    uint64_t flightBytes{0};      ///< The payload that now counts against the window.
};

/// One packet that a Scoreboard has found to be lost.
struct LossSample
{
    enum class Cause : uint8_t
    {
        TRIMMED,
        TRIMMED_AT_LAST_HOP,
        OVERTAKEN,
        TIMED_OUT,
    };

    Cause cause;
    uint32_t bytes; ///< Its payload.
    uint16_t entropy;
    bool marked;          ///< It had an ECN mark when it was trimmed.
    uint64_t flightBytes; ///< The payload that counted against the window, its own too.
    Tick sentAt{0};
};

/// Cuts a stream of ACKs into rounds, each of which ends when all sent before it is acknowledged.
class RoundCounter
{
  public:
    /// @return Whether this ACK ends a round. The first does.
    bool Ends(const AckSample& sample)
    {
        const bool ends = sample.totalAckedBytes > m_end;
        m_end = ends ? sample.totalSentBytes : m_end;
        return ends;
    }

  private:
    uint64_t m_end{0};
};

/**
 * @ingroup gpu-rdma
 * The rate-control seam. A NIC holds one prototype and forks it for each queue pair.
 *
 * An algorithm overrides the hooks that it needs, and acts by calling SetRate(), SetWindow() and
 * SetTimer() from them. A queue pair starts at line rate with no window. When its port or that
 * port's rate changes, it starts again with a new fork.
 *
 * Threads: a fork may touch only itself, and read its prototype in Fork().
 */
class CongestionControl : public Object
{
  public:
    /// The window that never holds a sender back.
    static constexpr uint64_t NO_WINDOW = UINT64_MAX;

    /// A cap on unacknowledged bytes that any algorithm can have.
    enum WindowMode
    {
        USUAL, ///< As GetUsualWindow() says.
        NONE,
        FIXED,  ///< One bandwidth-delay product.
        SCALED, ///< That times the rate's share of the line rate.
    };

    /// Where ACKs and NAKs travel.
    enum AckPriority
    {
        AS_USUAL, ///< As UsesControlPriority() says.
        WITH_DATA,
        WITH_CONTROL,
    };

    static TypeId GetTypeId();

    /// @return A copy of this prototype; `return CopyObject<MyAlgorithm>(this);` does it.
    virtual Ptr<CongestionControl> Fork() const = 0;

    /// @return Whether switches may mark this algorithm's packets.
    virtual bool UsesEcn() const
    {
        return false;
    }

    /// @return The classes of SwitchProgram and EndpointProgram that it needs. Every switch or NIC
    /// of its fabric gets them.
    virtual std::vector<TypeId> GetPrograms() const
    {
        return {};
    }

    /// @return Whether ACKs usually travel in the control priority, so that queues on the way back
    /// do not count.
    virtual bool UsesControlPriority() const
    {
        return false;
    }

    /// @return Whether they do, given the AckPriority attribute.
    bool HasUrgentAcks() const
    {
        return m_ackPriority == AS_USUAL ? UsesControlPriority() : m_ackPriority == WITH_CONTROL;
    }

    /// @return Whether switches report on each hop, for AckSample::telemetry.
    virtual bool UsesTelemetry() const
    {
        return false;
    }

    /// @return What it adds to each data packet, given the most switches on any path.
    virtual uint32_t GetHeaderBytes(uint32_t /* switches */) const
    {
        return 0;
    }

    /// @return Whether it needs PathInfo::own.
    virtual bool UsesOwnPath() const
    {
        return m_perPath || m_windowOfSlowestLink;
    }

    /// @return The round trips without an answer after which the oldest packet is sent again,
    /// unless the NIC's timeout is longer.
    virtual double GetTimeoutRtts() const
    {
        return 4;
    }

    /// Called by the queue pair before it first sends; leads to OnStart().
    void Start(const PathInfo& path);

    /// A data packet is leaving.
    virtual void OnSend(uint32_t /* wireBytes */)
    {
    }

    /// An ACK or a NAK has shown that a packet arrived. An EndpointProgram may withhold it.
    virtual void OnAck(const AckSample& /* sample */)
    {
    }

    /// A frame of the kind SIGNAL has come, from a program at a switch or at the peer.
    virtual void OnSignal(const Frame& /* signal */)
    {
    }

    /// A congestion notification has arrived.
    virtual void OnCnp()
    {
    }

    /// The receiver's answer showed a new loss.
    virtual void OnNak()
    {
    }

    /// The path works again after one or more timeouts that were a real loss.
    virtual void OnTimeout()
    {
    }

    /// Under a Scoreboard, in the place of those two: one packet is lost.
    virtual void OnLoss(const LossSample& loss)
    {
        loss.cause == LossSample::Cause::TIMED_OUT ? OnTimeout() : OnNak();
    }

    /// Called by the queue pair when the timer is due; leads to OnTimer().
    void FireTimer();

    /// At the receiver: a marked packet has arrived. @return Whether to send a CNP.
    virtual bool OnMarkedPacket()
    {
        return false;
    }

    /// @return How long that CNP is to wait.
    virtual Time GetCnpDelay() const
    {
        return {};
    }

    /// Called by the queue pair for a job control that wants it to take more or less than others.
    void SetWeight(double weight)
    {
        m_weight = weight;
    }

    const PathInfo& GetPath() const
    {
        return m_path;
    }

    /// @return The sending rate, in bits of wire time per second.
    double GetRate() const
    {
        return m_rate;
    }

    /// @return The limit on unacknowledged payload bytes.
    uint64_t GetWindow() const
    {
        return std::min(m_window, m_cap);
    }

    /// @return When OnTimer() is due, or NEVER.
    Tick GetTimerDeadline() const
    {
        return m_timerDeadline;
    }

    /// @return The most packets that may go by without asking for an ACK.
    uint32_t GetAckEvery() const
    {
        return m_ackEvery;
    }

  protected:
    virtual WindowMode GetUsualWindow() const
    {
        return NONE;
    }

    /// @return Whether the Window attribute asks for a cap.
    bool HasCap() const
    {
        return (m_windowMode == USUAL ? GetUsualWindow() : m_windowMode) != NONE;
    }

    /// @return The share of the line rate that a MinRate of zero stands for.
    virtual double GetUsualMinShare() const
    {
        return 1e-3;
    }

    /// The path is known, and the first packet is about to leave.
    virtual void OnStart()
    {
    }

    /// The delay given to SetTimer() has passed.
    virtual void OnTimer()
    {
    }

    /// @return How hard to compete; 1 unless SetWeight() was called.
    double GetWeight() const
    {
        return m_weight;
    }

    /// @return The BaseRtt attribute, or what it stands for.
    double GetBaseRttSeconds() const
    {
        return m_baseRttSeconds;
    }

    /// @return Whether that attribute is set.
    bool IsBaseRttGiven() const
    {
        return !m_givenRtt.IsZero();
    }

    double GetSecondsPerTick() const
    {
        return m_secondsPerTick;
    }

    /// @return The rate brought between MinRate and the line rate.
    double Bound(double rate) const
    {
        return std::min(std::max(rate, m_minBitsPerSecond), m_path.lineRate);
    }

    /// @return A rate, or if it is zero this share of the line rate.
    double GetOrShare(DataRate rate, double share) const
    {
        return rate.GetBitRate() > 0 ? static_cast<double>(rate.GetBitRate())
                                     : share * m_path.lineRate;
    }

    /// Sets a positive rate; one above the line rate means the line rate. It applies at once.
    void SetRate(double bitsPerSecond);

    /// A packet may leave while fewer payload bytes than this are unacknowledged.
    void SetWindow(uint64_t bytes);

    /// Asks for ACKs more often than the NIC's AckEvery does.
    void SetAckEvery(uint32_t packets);

    /// Starts or restarts the algorithm's one timer.
    void SetTimer(const Time& delay);

    void CancelTimer();

  private:
    double m_rate{0};
    double m_weight{1};
    uint64_t m_window{NO_WINDOW};
    uint64_t m_cap{NO_WINDOW};
    double m_capPerRate{0}; ///< Zero unless it is scaled.

    Tick m_timerDeadline{NEVER};
    uint32_t m_ackEvery{UINT32_MAX};
    PathInfo m_path;
    double m_baseRttSeconds{0};
    double m_secondsPerTick{0};
    double m_minBitsPerSecond{0};

    WindowMode m_windowMode{USUAL};
    AckPriority m_ackPriority{AS_USUAL};
    uint64_t m_windowBytes{0};
    Time m_givenRtt;
    bool m_perPath{false};
    bool m_windowOfSlowestLink{false};
    DataRate m_minRate;
};

/**
 * @ingroup gpu-rdma
 * Always sends at line rate.
 */
class NoCongestionControl : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    bool UsesOwnPath() const override;
};

} // namespace ns3::rdma

#endif // RDMA_CONGESTION_CONTROL_H
