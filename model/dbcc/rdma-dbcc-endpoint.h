// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DBCC_ENDPOINT_H
#define RDMA_DBCC_ENDPOINT_H

#include "ns3/rdma-endpoint-program.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * What Dbcc needs of the NICs at both ends: they swap a PeerInfo, answer probes, count senders, and
 * stamp answers.
 */
class DbccEndpoint : public EndpointProgram
{
  public:
    static TypeId GetTypeId();

  private:
    using QueuePairSet = boost::unordered_flat_set<uint32_t>;

    void OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now) override;
    void OnDeparture(Port& port, Frame& frame, Tick now) override;
    bool OnReceive(Port& port, Frame& frame, Tick now) override;
    void OnAnswer(Port& port, const Frame& trigger, Frame& answer) override;
    bool OnSample(const SendingEnd& sender, AckSample& sample, Tick now) override;
    void OnAck(const SendingEnd& sender, const AckSample& sample, Tick now) override;
    void OnClose(uint32_t queuePair) override;

    QueuePairSet& GetSenders(const Port& port);

    std::vector<QueuePairSet> m_senders; ///< By port: those that are receiving a message.
    boost::unordered_flat_map<uint32_t, uint64_t>
        m_toldRates; ///< In each queue pair's last PeerInfo.
};

} // namespace ns3::rdma

#endif // RDMA_DBCC_ENDPOINT_H
