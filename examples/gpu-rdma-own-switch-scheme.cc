// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/gpu-rdma-module.h"

using namespace ns3;
using namespace ns3::rdma;

/// The header field: the longest queue that has warned of this packet.
struct Warning
{
    static constexpr uint32_t WIRE_BYTES = 4;
    uint32_t queueBytes;
};

/// Warns a packet's sender at once if its queue is long, and longer than any before it.
class Warner : public SwitchProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("Warner").SetParent<SwitchProgram>().AddConstructor<Warner>();
        return tid;
    }

    void OnEgress(Passage& passage, Tick /* now */) override
    {
        Frame& frame = passage.frame;
        const Warning own{static_cast<uint32_t>(passage.GetEgress()->GetBacklog(frame))};
        const auto* earlier = frame.Find<Warning>();
        if (frame.IsData() && own.queueBytes > (earlier != nullptr ? earlier->queueBytes : 20'000))
        {
            frame.Remove<Warning>();
            frame.Add(own);
            Frame signal = MakeSignal(frame); // The control frame.
            signal.Add(own);
            Emit(std::move(signal));
        }
    }
};

/// Shrinks its window by half a packet at each warning, and adds a half in each round.
class Warned : public CongestionControl
{
  public:
    static TypeId GetTypeId()
    {
        static auto tid = TypeId("Warned").SetParent<CongestionControl>().AddConstructor<Warned>();
        return tid;
    }

    Ptr<CongestionControl> Fork() const override
    {
        return CopyObject<Warned>(this);
    }

    std::vector<TypeId> GetPrograms() const override
    {
        return {Warner::GetTypeId()};
    }

    void OnStart() override
    {
        SetAckEvery(1);
        SetWindow(static_cast<uint64_t>(GetRate() / 8 * GetBaseRttSeconds()));
    }

    void OnSignal(const Frame& /* signal */) override
    {
        SetWindow(std::max<uint64_t>(GetWindow(), GetPath().mtu) - GetPath().mtu / 2);
    }

    void OnAck(const AckSample& sample) override
    {
        SetWindow(GetWindow() + sample.ackedBytes * GetPath().mtu / 2 / GetWindow());
    }
};

NS_OBJECT_ENSURE_REGISTERED(Warner);
NS_OBJECT_ENSURE_REGISTERED(Warned);

int
main(int argc, char* argv[])
{
    std::vector<const char*> arguments{argv[0], "--set=congestionControl=Warned"};
    arguments.insert(arguments.end(), argv + 1, argv + argc);
    return RunProgram(static_cast<int>(arguments.size()), arguments.data());
}
