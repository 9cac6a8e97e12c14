// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FLUID_TRANSPORT_H
#define RDMA_FLUID_TRANSPORT_H

#include "ns3/rdma-verbs-transport.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

namespace ns3::rdma
{

class Coordinator;
class FluidConnection;

/**
 * @ingroup gpu-rdma
 * Takes the place of a host's VerbsTransport at the fast fidelities.
 */
class FluidTransport : public VerbsTransport
{
  public:
    static TypeId GetTypeId();

    FluidTransport();
    ~FluidTransport() override;
    FluidTransport(const FluidTransport&) = delete;
    FluidTransport& operator=(const FluidTransport&) = delete;

    void SetCoordinator(const Ptr<Coordinator>& coordinator);
    const Ptr<Coordinator>& GetCoordinator() const;

    uint32_t Listen(uint32_t count, Listener listener) override;
    Ptr<Connection> Connect(const QueuePairAddress& peer,
                            const ConnectionOptions& options,
                            CompletionQueue::Handler onCompletion) override;

  protected:
    void CheckCompany(const TypeId& other) const override;
    void DoDispose() override;

  private:
    friend class FluidConnection;

    Ptr<Coordinator> m_coordinator;
    std::map<uint32_t, Listener> m_listeners;                         ///< By their first number.
    boost::unordered_flat_map<uint32_t, FluidConnection*> m_incoming; ///< By number.
    long double m_nextMessage{0};
};

} // namespace ns3::rdma

#endif // RDMA_FLUID_TRANSPORT_H
