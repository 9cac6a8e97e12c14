// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PATH_SELECTION_H
#define RDMA_PATH_SELECTION_H

#include "ns3/random-variable-stream.h"
#include "ns3/rdma-endpoint-program.h"
#include "ns3/rdma-ring-buffer.h"

#include <unordered_map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Gives each packet one of its connection's entropy values, which switches hash to a path.
 */
class PathSelection : public EndpointProgram
{
  public:
    static TypeId GetTypeId();

    bool SplitsConnections() const override;
    bool AvoidsSlowPaths() const override;
    int64_t AssignStreams(int64_t stream) override;

  protected:
    /// What an answer says of the value that it echoes.
    enum class Verdict : uint8_t
    {
        GOOD,
        MARKED,
        TRIMMED,
        LOST,
    };

    /// What a connection knows of its values. Each scheme uses a part.
    struct Paths
    {
        uint32_t turn{0};
        uint32_t mask{0};
        std::vector<uint8_t> penalties;
        RingBuffer<uint16_t> good;    ///< Not yet used again, the oldest first.
        std::vector<uint16_t> recent; ///< The last good ones, used or not.
        Tick frozenUntil{0};
        uint32_t toExplore{0};
    };

    /// @return Each value once in a round, in an order that changes.
    uint32_t TakeInTurn(Paths& paths);

    /// The same, but it skips those with a penalty.
    uint32_t TakeUnpenalised(Paths& paths);

    uint32_t Draw();
    void Penalise(Paths& paths, uint32_t value, Verdict verdict) const;

  private:
    virtual uint32_t Choose(Paths& paths, Tick now) = 0;
    virtual void Learn(Paths& paths, uint32_t value, Verdict verdict, Tick now) = 0;

    void OnStart() override;
    void OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now) override;
    void OnAck(const SendingEnd& sender, const AckSample& sample, Tick now) override;
    void OnLoss(const SendingEnd& sender, const LossSample& loss, Tick now) override;
    void OnClose(uint32_t queuePair) override;

    uint32_t m_values{0};
    std::unordered_map<uint32_t, Paths> m_paths;
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
};

/**
 * @ingroup gpu-rdma
 * Takes every value once in a round, whatever comes of it.
 */
class ObliviousPaths : public PathSelection
{
  public:
    static TypeId GetTypeId();

    bool AvoidsSlowPaths() const override;

  private:
    uint32_t Choose(Paths& paths, Tick now) override;
    void Learn(Paths& paths, uint32_t value, Verdict verdict, Tick now) override;
};

/**
 * @ingroup gpu-rdma
 * Skips the values whose packets were lately marked, trimmed or lost.
 */
class BitmapPaths : public PathSelection
{
  public:
    static TypeId GetTypeId();

  private:
    uint32_t Choose(Paths& paths, Tick now) override;
    void Learn(Paths& paths, uint32_t value, Verdict verdict, Tick now) override;
};

/**
 * @ingroup gpu-rdma
 * Recycled entropy packet spraying: uses the latest good values again, and else draws one. After a
 * loss it keeps to those for a while.
 */
class RepsPaths : public PathSelection
{
  public:
    static TypeId GetTypeId();

  private:
    uint32_t Choose(Paths& paths, Tick now) override;
    void Learn(Paths& paths, uint32_t value, Verdict verdict, Tick now) override;

    uint32_t m_ringSize{0};
    Time m_freezeTime;
};

/**
 * @ingroup gpu-rdma
 * Uses each good value once more, and else chooses as BitmapPaths does.
 */
class MixedPaths : public PathSelection
{
  public:
    static TypeId GetTypeId();

  private:
    uint32_t Choose(Paths& paths, Tick now) override;
    void Learn(Paths& paths, uint32_t value, Verdict verdict, Tick now) override;
};

} // namespace ns3::rdma

#endif // RDMA_PATH_SELECTION_H
