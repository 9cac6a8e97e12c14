// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TEST_SUPPORT_H
#define RDMA_TEST_SUPPORT_H

#include "ns3/abort.h"
#include "ns3/rdma-scenario-run.h"
#include "ns3/test.h"

#include <string>
#include <vector>

namespace rdmatest
{

/// A suite that cases add themselves to.
class Suite : public ns3::TestSuite
{
  public:
    explicit Suite(const std::string& name);

    /// Takes ownership of a case. @return True, so that a static initialiser can call it.
    bool Add(ns3::TestCase* testCase);
};

/// A case that leaves no simulator, node or changed default behind.
class IsolatedCase : public ns3::TestCase
{
  public:
    explicit IsolatedCase(const std::string& name);

  private:
    void DoTeardown() override;
};

enum class Engine
{
    BATCHED,  ///< With Leapfrog, as in the program.
    LOCKSTEP, ///< Without.
    DEFAULT,
};

/// @return The text with each % replaced by the next value.
template <typename... Values>
std::string
Fill(std::string text, const Values&... values)
{
    (text.replace(text.find('%'), 1, ns3::rdma::Concat(values)), ...);
    return text;
}

/// @return How many seeds a property test tries: GPU_RDMA_TEST_SEEDS, or else the usual number.
uint32_t CountSeeds(uint32_t usual);

/// Destroys the simulator and restores all defaults.
void Reset();

/// Starts afresh on an engine.
void Restart(Engine engine = Engine::BATCHED);

/// Starts afresh and reads a scenario, given without its outer braces.
ns3::rdma::Scenario Prepare(const std::string& members, Engine engine = Engine::BATCHED);

/// Has so many threads share every window of the simulation that was just begun.
void UseThreads(uint32_t count);

/// Prepares a scenario and runs it.
ns3::rdma::RunResults Simulate(const std::string& members, Engine engine = Engine::BATCHED);

/// @return The "topology" member for a star with links of 1 us, and a comma.
std::string Star(uint32_t hosts, const std::string& rate = "100Gbps");

/// @return Five switches in a ring, each with a host whose number is five less.
ns3::rdma::Topology MakeSwitchRing();

/// @return Every result file that does not depend on the machine, as one text.
std::string PrintResults(const ns3::rdma::RunResults& results);

/// @return The message of the SetupError that a function throws, or an empty string.
template <typename Function>
std::string
CatchSetupError(const Function& function)
{
    try
    {
        function();
    }
    catch (const ns3::rdma::SetupError& error)
    {
        return error.what();
    }
    return "";
}

/// Connects a function to a trace source with these argument types.
template <typename... Arguments, typename Function>
void
Trace(ns3::ObjectBase& object, const std::string& source, Function function)
{
    NS_ABORT_MSG_UNLESS(
        object.TraceConnectWithoutContext(source, ns3::Callback<void, Arguments...>(function)),
        "No trace source is named " << source);
}

/// Two connected queue pairs that record their completions.
struct Pair
{
    /// A completion and when it came.
    struct Event
    {
        ns3::rdma::WorkCompletion completion;
        ns3::Time time;
    };

    Pair(const ns3::rdma::Fabric& fabric,
         uint32_t from,
         uint32_t to,
         uint8_t priority = ns3::rdma::DEFAULT_PRIORITY,
         uint32_t firstPsn = 0);
    Pair(const Pair&) = delete;
    Pair& operator=(const Pair&) = delete;

    /// Posts a plain WRITE.
    void Write(uint64_t bytes) const;

    std::vector<Event> sent;
    std::vector<Event> received;
    ns3::Ptr<ns3::rdma::QueuePair> sender;
    ns3::Ptr<ns3::rdma::QueuePair> receiver;
};

/// @return A star at 100 Gb/s with links of 1 us and no congestion control.
ns3::rdma::Fabric MakePlainStar(uint32_t hosts, ns3::rdma::RdmaHelper network = {});

/// @return The first switch of a fabric.
ns3::rdma::Switch& GetHub(const ns3::rdma::Fabric& fabric);

/// @return The first port of a host.
ns3::rdma::Port& GetHostPort(const ns3::rdma::Fabric& fabric, uint32_t host);

/// Runs the simulator for so long.
void RunFor(const ns3::Time& duration);

/// @return Each flow's bits of payload per second between two times. Runs repeat exactly.
std::vector<double> MeasureRates(const std::string& members,
                                 const ns3::Time& from,
                                 const ns3::Time& to);

/// @return Jain's index: 1 if all shares are equal.
double GetJainIndex(const std::vector<double>& shares);

double Sum(const std::vector<double>& values);

/// @return The share of a link's rate that a large WRITE carries as payload.
constexpr double
GetEfficiency(double mtu)
{
    return mtu / (mtu + 82);
}

} // namespace rdmatest

/// Defines a case of the file's suite, `g_suite`. The body follows in braces.
// NOLINTBEGIN(bugprone-macro-parentheses): names and streamed messages take none
#define RDMA_TEST(Name)                                                                            \
    class Name : public rdmatest::IsolatedCase                                                     \
    {                                                                                              \
      public:                                                                                      \
        Name()                                                                                     \
            : IsolatedCase(#Name)                                                                  \
        {                                                                                          \
        }                                                                                          \
                                                                                                   \
      private:                                                                                     \
        void DoRun() override;                                                                     \
    };                                                                                             \
    const bool g_added##Name = g_suite.Add(new Name);                                              \
    void Name::DoRun()

/// Expects a condition.
#define RDMA_EXPECT(condition, message)                                                            \
    NS_TEST_EXPECT_MSG_EQ(static_cast<bool>(condition), true, #condition << ": " << message)

/// Expects a value within a share of the expected one.
#define RDMA_EXPECT_NEAR(actual, expected, share, message)                                         \
    do                                                                                             \
    {                                                                                              \
        /* ns-3's macro evaluates its arguments more than once. */                                 \
        const auto nearActual = static_cast<double>(actual);                                       \
        const auto nearExpected = static_cast<double>(expected);                                   \
        NS_TEST_EXPECT_MSG_EQ_TOL(nearActual, nearExpected, (share)*nearExpected, message);        \
    } while (false)
// NOLINTEND(bugprone-macro-parentheses)

#endif // RDMA_TEST_SUPPORT_H
