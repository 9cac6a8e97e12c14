// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RING_ORDER_H
#define RDMA_RING_ORDER_H

#include <cstdint>
#include <functional>
#include <vector>

namespace ns3::rdma
{

/**
 * @param areLinked Whether two of so many places can be neighbours, either way round.
 * @return An order in which each is linked to the next, and the last to the first. It is empty if
 * they are in such an order already, or if a short search finds none.
 */
std::vector<uint32_t> FindRingOrder(uint32_t places,
                                    const std::function<bool(uint32_t, uint32_t)>& areLinked);

} // namespace ns3::rdma

#endif // RDMA_RING_ORDER_H
