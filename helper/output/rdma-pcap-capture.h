// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PCAP_CAPTURE_H
#define RDMA_PCAP_CAPTURE_H

#include "ns3/node.h"
#include "ns3/pcap-file-wrapper.h"

#include <string>

namespace ns3::rdma
{

/**
 * Captures what all ports of a host or switch send and receive, with nanosecond time stamps. A
 * frame is stamped when it starts to leave, or has arrived in full.
 * @return The file. After Close(), its Fail() tells whether anything was lost.
 * @throws SetupError if the file cannot be written.
 */
Ptr<PcapFileWrapper> CapturePcap(const Ptr<Node>& node, const std::string& path);

} // namespace ns3::rdma

#endif // RDMA_PCAP_CAPTURE_H
