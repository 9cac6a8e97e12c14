// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LINK_H
#define RDMA_LINK_H

#include "ns3/channel.h"
#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/rdma-frame.h"
#include "ns3/rdma-node-pair.h"
#include "ns3/rdma-ticks.h"
#include "ns3/traced-callback.h"

#include <array>
#include <vector>

namespace ns3::rdma
{

class Link;
class Outline;
class Port;

/// The range of link rates, in bits per second.
constexpr uint64_t MIN_LINK_RATE = 1'000'000;
constexpr uint64_t MAX_LINK_RATE = 1'000'000'000'000'000;

/// The longest link delay.
constexpr int MAX_LINK_DELAY_SECONDS = 1000;

/// A rate that a link no longer has.
struct PastRate
{
    uint64_t bitsPerSecond;
    Tick until;
};

/**
 * @ingroup gpu-rdma
 * Where a link meets a node. Every process has all of these, but may have few of their ports.
 */
class LinkEnd
{
  public:
    Link& GetLink() const
    {
        return *m_link;
    }

    const Outline& GetNode() const
    {
        return *m_node;
    }

    /// @return The node's number for it, as Port::GetIndex().
    uint32_t GetIndex() const
    {
        return m_index;
    }

    /// @return Null unless this process has built the node at one of the link's ends.
    Port* GetPort() const
    {
        return m_port;
    }

    /// @return That port, or else one that is given. All of a network have the same formats.
    const Port& GetPortOr(const Port& like) const
    {
        return *(m_port != nullptr ? m_port : &like);
    }

    const LinkEnd& GetPeer() const;

  private:
    friend class Link;

    Link* m_link{nullptr};
    const Outline* m_node{nullptr};
    Port* m_port{nullptr};
    uint32_t m_index{0};
};

/**
 * @ingroup gpu-rdma
 * A full-duplex cable between two ports, and the only way from one node to another.
 */
class Link : public Channel, public NodePair
{
  public:
    /// The signature of the Fault and Change trace sources.
    using FaultTracedCallback = void (*)(const Link& link);

    static TypeId GetTypeId();

    /// One side for Connect().
    struct Plug
    {
        Outline* node;
        Port* port{nullptr}; ///< It already belongs to that node. See LinkEnd::GetPort().
        bool isNvLinkOfHost{false};
    };

    void Connect(const Plug& a, const Plug& b);

    const std::array<LinkEnd, 2>& GetEnds() const
    {
        return m_ends;
    }

    bool IsNvLink() const
    {
        return m_isNvLink;
    }

    /// @return The rate of each direction.
    DataRate GetDataRate() const;

    uint64_t GetBitRate() const
    {
        return m_rate.GetBitRate();
    }

    /// Notes that rate as its healthy one. A Fabric does so when it is made.
    void KeepBuiltRate()
    {
        m_builtRate = GetBitRate();
    }

    uint64_t GetBuiltRate() const
    {
        return m_builtRate;
    }

    /// @return The rates that it had earlier in the run, oldest first.
    const std::vector<PastRate>& GetPastRates() const
    {
        return m_pastRates;
    }

    /// @return The one-way propagation delay.
    Time GetDelay() const override;

    /// @return The same, for code that threads run or that asks often.
    Tick GetDelayTicks() const
    {
        return m_delay.GetTimeStep();
    }

    /// @return The chance of losing a data or acknowledgement frame.
    double GetLossRate() const;

    /// @return The chance of losing a pause or credit frame.
    double GetControlLossRate() const;
    bool HasRetry() const;

    /// @return Whether it has been down, or had a loss rate, at any time.
    bool HasBeenFaulty() const;

    /// @return Whether the link carries frames.
    bool IsUp() const;

    std::array<uint32_t, 2> GetNodeIds() const override;
    std::size_t GetNDevices() const override;
    Ptr<NetDevice> GetDevice(std::size_t i) const override;

  protected:
    void DoDispose() override;

  private:
    void SetDataRate(DataRate rate);
    bool SetDelay(const Time& delay);
    bool SetRetry(bool retries);
    void SetLossRate(double lossRate);
    void SetControlLossRate(double lossRate);
    void SetUp(bool up);
    bool IsRunning() const;
    void UpdatePorts();
    void ReportFaultIf(bool faulty);

    DataRate m_rate;
    Time m_delay;
    double m_lossRate{0};
    double m_controlLossRate{0};
    bool m_up{true};
    bool m_retries{false};
    bool m_hasBeenFaulty{false};
    bool m_isNvLink{false};
    std::array<LinkEnd, 2> m_ends;
    uint64_t m_builtRate{0};
    std::vector<PastRate> m_pastRates;
    TracedCallback<const Link&> m_faultTrace;
    TracedCallback<const Link&> m_changeTrace;
};

inline const LinkEnd&
LinkEnd::GetPeer() const
{
    return m_link->GetEnds()[this == m_link->GetEnds().data() ? 1 : 0];
}

} // namespace ns3::rdma

#endif // RDMA_LINK_H
