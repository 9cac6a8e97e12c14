// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-verbs-transport.h"

#include "ns3/rdma-threads.h"

#include <memory>
#include <utility>
#include <vector>

namespace ns3::rdma
{

namespace
{

class VerbsConnection : public Connection
{
  public:
    VerbsConnection(Nic& nic,
                    const QueuePairAddress& peer,
                    const ConnectionOptions& options,
                    CompletionQueue::Handler onCompletion)
        : m_onCompletion(std::move(onCompletion)),
          m_queuePair(nic.CreateQueuePair(Create<CompletionQueue>(
              [this](const WorkCompletion& completion) { OnCompletion(completion); })))
    {
        if (options.priority)
        {
            m_queuePair->SetPriority(*options.priority);
        }
        if (options.pathKey)
        {
            m_queuePair->SetPathKey(*options.pathKey);
        }
        if (options.udpPorts)
        {
            m_queuePair->SetUdpPorts(*options.udpPorts);
        }
        if (options.stripe)
        {
            m_queuePair->SetStripe(*options.stripe);
        }
        m_queuePair->SetJob(options.job);
        m_queuePair->Connect(peer);
    }

    ~VerbsConnection() override
    {
        m_queuePair->Close();
    }

    VerbsConnection(const VerbsConnection&) = delete;
    VerbsConnection& operator=(const VerbsConnection&) = delete;

    void Post(const WorkRequest& request) override
    {
        ++m_open;
        if (!m_backlog.IsEmpty() || !m_queuePair->PostSend(request))
        {
            m_backlog.Push(request);
        }
    }

    void Close() override
    {
        // The last ACK of a READ's response may yet need repeating.
        if (m_open == 0 && GetCounters().deliveredBytes > 0)
        {
            m_queuePair->Retire();
        }
        m_queuePair->Close();
    }

    void Quiesce() override
    {
        m_queuePair->Quiesce();
    }

    void SetRateLimit(DataRate limit) override
    {
        m_queuePair->SetRateLimit(limit);
    }

    const TransportCounters& GetCounters() const override
    {
        return m_queuePair->GetCounters();
    }

    const QueuePair* GetQueuePair() const override
    {
        return PeekPointer(m_queuePair);
    }

  private:
    void OnCompletion(const WorkCompletion& completion)
    {
        const Ptr<Connection> keepAlive(this);
        --m_open;
        while (!m_backlog.IsEmpty() && m_queuePair->PostSend(m_backlog.GetFront()))
        {
            m_backlog.Pop();
        }
        m_onCompletion(completion);
    }

    CompletionQueue::Handler m_onCompletion;
    Ptr<QueuePair> m_queuePair;
    RingBuffer<WorkRequest> m_backlog; ///< What the send queue has no room for.
    uint64_t m_open{0};
};

struct Acceptor
{
    Listener listener;
    Nic& nic;
    uint32_t first{0};
    Ptr<CompletionQueue> ignored{Create<CompletionQueue>([](const WorkCompletion&) {})};

    void Accept(uint32_t number, const QueuePairAddress& peer, uint8_t priority) const
    {
        const Ptr<QueuePair> queuePair = nic.CreateQueuePair(ignored, number);
        queuePair->SetAutoReceive(true);
        queuePair->SetMessageHandler(
            [this, self = PeekPointer(queuePair)](const WorkCompletion& message) {
                listener.onMessage(message.queuePair - first, message);
                if (listener.singleMessage)
                {
                    self->Retire();
                }
                else if (nic.IsCrowded())
                {
                    self->Park();
                }
            });
        if (listener.onResend)
        {
            queuePair->SetResendHandler([this, number] { listener.onResend(number - first); });
        }
        queuePair->SetPriority(priority);
        queuePair->Connect(peer);
    }
};

} // namespace

NS_OBJECT_ENSURE_REGISTERED(VerbsTransport);

TypeId
VerbsTransport::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::VerbsTransport")
                            .SetParent<Transport>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<VerbsTransport>();
    return tid;
}

uint32_t
VerbsTransport::Listen(uint32_t count, Listener listener)
{
    const Threads::SafeSinks own;
    const auto acceptor = std::make_shared<Acceptor>(Acceptor{std::move(listener), GetNic()});
    acceptor->first = GetNic().ReserveQueuePairs(
        count,
        [acceptor](uint32_t number, const QueuePairAddress& peer, uint8_t priority) {
            acceptor->Accept(number, peer, priority);
        });
    return acceptor->first;
}

Ptr<Connection>
VerbsTransport::Connect(const QueuePairAddress& peer,
                        const ConnectionOptions& options,
                        CompletionQueue::Handler onCompletion)
{
    const Threads::SafeSinks own;
    return Create<VerbsConnection>(GetNic(), peer, options, std::move(onCompletion));
}

bool
VerbsTransport::TakesNvLink(uint32_t node) const
{
    return GetNic().ReachesByNvLink(node);
}

WirePlan
VerbsTransport::Plan(uint32_t node, Opcode opcode, uint64_t bytes) const
{
    const std::vector<Ptr<Port>>& ports =
        TakesNvLink(node) ? GetNic().GetNvLinkPorts() : GetNic().GetPorts();
    const Port& port = *ports.front();
    const WireFormat& format = port.GetWire();
    const uint32_t mtu = port.GetMtu();
    const bool isRead = opcode == Opcode::READ;
    const Operation operation = isRead           ? Operation::READ_RESPONSE
                                : IsSend(opcode) ? Operation::SEND
                                                 : Operation::WRITE;
    WirePlan plan{};
    plan.packets = wire::GetPacketCount(bytes, mtu);
    plan.firstBytes = format.GetDataBytes(operation, mtu, true, false);
    plan.middleBytes = format.GetDataBytes(operation, mtu, false, false);
    plan.lastBytes = format.GetDataBytes(operation,
                                         static_cast<uint32_t>(bytes - (plan.packets - 1) * mtu),
                                         plan.packets == 1,
                                         true) +
                     (HasImmediate(opcode) ? wire::IMMEDIATE : 0);
    plan.hostTime = TakesNvLink(node) ? Time(0) : 2 * GetNic().GetLatency();
    if (isRead)
    {
        plan.crossings = {format.GetDataBytes(Operation::READ_REQUEST, 0, true, true)};
        plan.leadingAckBytes = format.GetAckBytes();
    }
    else
    {
        plan.ackBytes = format.GetAckBytes();
        plan.previousIsAcked = plan.packets > 1 && (plan.packets - 1) % GetNic().GetAckEvery() == 0;
    }
    return plan;
}

} // namespace ns3::rdma
