// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FIDELITY_H
#define RDMA_FIDELITY_H

#include "ns3/rdma-ticks.h"

#include <optional>
#include <string>

namespace ns3::rdma
{

class Port;

/// How much of a run is simulated packet by packet.
enum class Fidelity : uint8_t
{
    PACKET,
    HYBRID, ///< Fluids, with packets wherever a situation is new.
    FLOW,   ///< Fluids under an ideal rate control.
};

/// @return The name in scenarios and results, such as "hybrid".
inline std::string
ToString(Fidelity fidelity)
{
    return fidelity == Fidelity::PACKET   ? "packet"
           : fidelity == Fidelity::HYBRID ? "hybrid"
                                          : "flow";
}

/// How far a run relied on fluids.
struct FidelityTotals
{
    Fidelity fidelity{Fidelity::PACKET};
    uint64_t fluidBytes{0};                 ///< The payload that no packet carried.
    std::optional<double> contendedShare{}; ///< Of all bytes. Packets alone cannot tell.
    uint64_t checks{0};                     ///< Shortcuts that were run by packets, as a check.
    std::optional<double> checkError{};     ///< Their time as fluids over that by packets, less 1.
    std::optional<double> worstCheckError{};

    /// The share of all bytes that met contention as fluids with no sample from packets to go by.
    std::optional<double> unlearntShare{};
};

/// A call that a fast fidelity has moved as a whole.
struct ReplayRecord
{
    uint16_t job;
    uint64_t tag;      ///< See JobPlan::GetTag().
    uint32_t lastRank; ///< The job's number for the rank that entered last.
    Tick start;        ///< When it did.
    Tick end;          ///< When the last rank leaves.
    Tick timeAlone;    ///< What it takes from `start` with its links to itself.
    const Port*
        bound; ///< Where it was last held back, or else its busiest link; null if it has none.
    double packetShare;

    /// The signature of Coordinator's Replay trace source.
    using TracedCallback = void (*)(const ReplayRecord& record);
};

} // namespace ns3::rdma

#endif // RDMA_FIDELITY_H
