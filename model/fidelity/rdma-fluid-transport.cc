// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fluid-transport.h"

#include "rdma-fluid-connection.h"

#include "ns3/rdma-setup-error.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(FluidTransport);

TypeId
FluidTransport::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::FluidTransport").SetParent<VerbsTransport>().SetGroupName("GpuRdma");
    return tid;
}

FluidTransport::FluidTransport() = default;
FluidTransport::~FluidTransport() = default;

void
FluidTransport::DoDispose()
{
    m_coordinator = nullptr;
    m_listeners.clear();
    VerbsTransport::DoDispose();
}

void
FluidTransport::SetCoordinator(const Ptr<Coordinator>& coordinator)
{
    m_coordinator = coordinator;
}

const Ptr<Coordinator>&
FluidTransport::GetCoordinator() const
{
    return m_coordinator;
}

void
FluidTransport::CheckCompany(const TypeId& other) const
{
    throw SetupError("the fidelity ",
                     ToString(m_coordinator->GetFidelity()),
                     " cannot model ",
                     other.GetName(),
                     ", but only rocev2, infiniband and uet; use packet");
}

uint32_t
FluidTransport::Listen(uint32_t count, Listener listener)
{
    const auto onPiece = [this](uint32_t /* index */, const WorkCompletion& piece) {
        if (const auto connection = m_incoming.find(piece.queuePair);
            connection != m_incoming.end() && piece.opcode != Opcode::READ)
        {
            connection->second->OnPieceArrival();
        }
    };
    const uint32_t first = VerbsTransport::Listen(count, {onPiece, listener.onResend});
    m_listeners[first] = std::move(listener);
    return first;
}

Ptr<Connection>
FluidTransport::Connect(const QueuePairAddress& peer,
                        const ConnectionOptions& options,
                        CompletionQueue::Handler onCompletion)
{
    return Create<FluidConnection>(*this, peer, options, std::move(onCompletion));
}

} // namespace ns3::rdma
