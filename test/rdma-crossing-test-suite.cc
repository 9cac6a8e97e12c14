// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-crossing.h"

#include <map>
#include <string>
#include <vector>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::crossing_suite
{

Suite g_suite("gpu-rdma-crossing");

RDMA_TEST(EveryByteArrivesOnceNoFigureIsImpossibleAndTheEnginesAgree)
{
    for (uint32_t seed = 1; seed <= CountSeeds(105); ++seed)
    {
        std::vector<std::string> printed;
        for (const Engine engine :
             {seed % 4 == 0 ? Engine::LOCKSTEP : Engine::BATCHED, Engine::DEFAULT})
        {
            Crossing crossing(seed);
            ScenarioRun run(crossing.Make(engine));
            std::map<std::pair<uint32_t, uint32_t>, uint32_t> nextPsn;
            uint64_t misdeliveries = 0;
            const NodeContainer& hosts = run.GetFabric().GetHosts();
            for (auto host = hosts.Begin(); host != hosts.End(); ++host)
            {
                Trace<const Frame&>(*(*host)->GetObject<Nic>(), "Deliver", [&](const Frame& frame) {
                    misdeliveries +=
                        frame.psn != nextPsn[{frame.destination, frame.destinationQp}]++ ? 1 : 0;
                });
            }
            const RunResults results = run.Run();
            printed.push_back(PrintResults(results));

            const FabricTotals& totals = results.totals;
            NS_TEST_EXPECT_MSG_EQ(ToString(results.outcome.status), "done", "seed " << seed);
            RDMA_EXPECT(misdeliveries == 0 && totals.deliveredBytes >= crossing.leastBytes &&
                            totals.deliveredBytes <= crossing.mostBytes,
                        "seed " << seed << ": " << totals.deliveredBytes << " of "
                                << crossing.leastBytes);
            RDMA_EXPECT(!crossing.lossless || totals.drops + totals.resentPackets == 0,
                        "seed " << seed << ": " << totals.drops << " drops, "
                                << totals.resentPackets << " resent");
            for (const FlowResult& flow : results.flows)
            {
                RDMA_EXPECT(flow.GetSlowdown() >= 1,
                            "seed " << seed << ": " << flow.GetSlowdown().value_or(0));
            }
            // The utilisation is capped at 1, so the time that it comes from is checked.
            for (const PortResult& port : results.ports.totals)
            {
                RDMA_EXPECT(port.sendingSeconds <=
                                TimeStep(results.ports.end - results.ports.start).GetSeconds(),
                            "seed " << seed);
            }
        }
        RDMA_EXPECT(printed[0] == printed[1], "seed " << seed);
    }
}

RDMA_TEST(TheFastFidelitiesKeepThoseRules)
{
    for (uint32_t seed = 1; seed <= 2 * CountSeeds(105); ++seed)
    {
        std::vector<std::string> printed;
        for (const Engine engine : {Engine::BATCHED, Engine::DEFAULT})
        {
            Crossing crossing(seed);
            const RunResults results =
                ScenarioRun(crossing.Make(engine, seed % 2 == 0 ? "flow" : "hybrid")).Run();
            printed.push_back(PrintResults(results));
            NS_TEST_EXPECT_MSG_EQ(ToString(results.outcome.status), "done", "seed " << seed);
            // A part of a call is rounded to whole bytes.
            const auto bytes = static_cast<double>(results.totals.deliveredBytes);
            RDMA_EXPECT(bytes >= 0.999 * crossing.leastBytes && bytes <= 1.001 * crossing.mostBytes,
                        "seed " << seed << ": " << bytes << " of " << crossing.leastBytes);
            for (const FlowResult& flow : results.flows)
            {
                RDMA_EXPECT(flow.GetSlowdown() >= 1,
                            "seed " << seed << ": " << flow.GetSlowdown().value_or(0));
            }
        }
        RDMA_EXPECT(printed[0] == printed[1], "seed " << seed);
    }
}

} // namespace rdmatest::crossing_suite
