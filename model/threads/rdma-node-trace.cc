// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-node-trace.h"

#include "rdma-threads.h"

namespace ns3::rdma
{

namespace
{

class WatchingAccessor : public TraceSourceAccessor
{
  public:
    explicit WatchingAccessor(const Ptr<const TraceSourceAccessor>& inner)
        : m_inner(inner)
    {
    }

    bool ConnectWithoutContext(ObjectBase* object, const CallbackBase& sink) const override
    {
        Threads::ConfineForSink([&] { return Describe(*object); });
        return m_inner->ConnectWithoutContext(object, sink);
    }

    bool Connect(ObjectBase* object, std::string context, const CallbackBase& sink) const override
    {
        Threads::ConfineForSink([&] { return Describe(*object); });
        return m_inner->Connect(object, context, sink);
    }

    bool DisconnectWithoutContext(ObjectBase* object, const CallbackBase& sink) const override
    {
        return m_inner->DisconnectWithoutContext(object, sink);
    }

    bool Disconnect(ObjectBase* object,
                    std::string context,
                    const CallbackBase& sink) const override
    {
        return m_inner->Disconnect(object, context, sink);
    }

  private:
    std::string Describe(const ObjectBase& object) const
    {
        for (TypeId type = object.GetInstanceTypeId(); type != type.GetParent();
             type = type.GetParent())
        {
            for (std::size_t i = 0; i < type.GetTraceSourceN(); ++i)
            {
                if (PeekPointer(type.GetTraceSource(i).accessor) == this)
                {
                    return "a sink of " + type.GetName() + "::" + type.GetTraceSource(i).name;
                }
            }
        }
        return "a trace sink";
    }

    Ptr<const TraceSourceAccessor> m_inner;
};

} // namespace

Ptr<const TraceSourceAccessor>
WatchSinks(const Ptr<const TraceSourceAccessor>& inner)
{
    return Create<WatchingAccessor>(inner);
}

} // namespace ns3::rdma
