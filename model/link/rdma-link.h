// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LINK_H
#define RDMA_LINK_H

#include "ns3/channel.h"
#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/rdma-frame.h"
#include "ns3/traced-callback.h"

#include <array>

namespace ns3::rdma
{

class Port;

/// The range of link rates, in bits per second.
constexpr uint64_t MIN_LINK_RATE = 1'000'000;
constexpr uint64_t MAX_LINK_RATE = 1'000'000'000'000'000;

/// The longest link delay.
constexpr int MAX_LINK_DELAY_SECONDS = 1000;

/**
 * @ingroup gpu-rdma
 * A full-duplex cable between two ports, and the only way from one node to another.
 */
class Link : public Channel
{
  public:
    /// The signature of the Fault and Change trace sources.
    using FaultTracedCallback = void (*)(const Link& link);

    static TypeId GetTypeId();

    /// Plugs in both ends, which must already belong to their nodes.
    void Connect(const Ptr<Port>& a, const Ptr<Port>& b);

    /// @return The rate of each direction.
    DataRate GetDataRate() const;

    /// @return The one-way propagation delay.
    Time GetDelay() const;

    /// @return The chance of losing a data or acknowledgement frame.
    double GetLossRate() const;

    /// @return The chance of losing a pause or credit frame.
    double GetControlLossRate() const;
    bool HasRetry() const;

    /// @return Whether it has been down, or had a loss rate, at any time.
    bool HasBeenFaulty() const;

    /// @return Whether the link carries frames.
    bool IsUp() const;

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
    void UpdatePorts();
    void ReportFaultIf(bool faulty);

    DataRate m_rate;
    Time m_delay;
    double m_lossRate{0};
    double m_controlLossRate{0};
    bool m_up{true};
    bool m_retries{false};
    bool m_hasBeenFaulty{false};
    std::array<Ptr<Port>, 2> m_ports;
    TracedCallback<const Link&> m_faultTrace;
    TracedCallback<const Link&> m_changeTrace;
};

} // namespace ns3::rdma

#endif // RDMA_LINK_H
