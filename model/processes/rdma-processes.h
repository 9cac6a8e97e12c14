// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROCESSES_H
#define RDMA_PROCESSES_H

#include "ns3/node.h"

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The MPI processes that share a simulation. Without MPI there is one, and all here still works.
 *
 * Every process builds the whole network, and runs the nodes whose system id is its number. Every
 * process must make the same calls of Gather(), in the same order.
 */
class Processes
{
  public:
    using Letter = std::vector<uint8_t>;

    /**
     * Starts MPI and selects the BatchedSimulatorImpl. Call it before creating a node.
     * @throws SetupError if the module was built without MPI.
     */
    static void Start();

    /// Ends MPI if it was started, after Simulator::Destroy().
    static void Finish();

    /// For a failure that the others do not know of: ends all, if there are others.
    static void AbortOthers(int status);

    static uint32_t GetCount();

    /// @return The number of this process, from 0.
    static uint32_t GetOwn();

    /// @return Whether this process runs a node.
    static bool Runs(const Ptr<Node>& node);

    /// @return The items of all processes, in the order of their numbers.
    template <typename Item>
    static std::vector<Item> Gather(std::vector<Item> own)
    {
        static_assert(std::is_trivially_copyable_v<Item>, "Items travel as bytes");
        if (GetCount() == 1)
        {
            return own;
        }
        std::vector<Item> all;
        GatherBytes(own.data(), own.size(), sizeof(Item), [&](std::size_t count) {
            all.resize(count);
            return all.data();
        });
        return all;
    }

    /// Visits what Gather() would return. A lone process copies nothing.
    template <typename Item, typename Visitor>
    static void ForEach(const std::vector<Item>& own, Visitor visit)
    {
        const std::vector<Item> gathered = GetCount() > 1 ? Gather(own) : std::vector<Item>();
        for (const Item& item : GetCount() > 1 ? gathered : own)
        {
            visit(item);
        }
    }

    /// Sends each other process its letter, and takes one from each. Both lists are by process.
    static void Exchange(const std::vector<Letter>& outgoing, std::vector<Letter>& incoming);

    /// @return The sum of a count over all processes.
    static uint64_t Sum(uint64_t own);

    /// @return The text of each process.
    static std::vector<std::string> GatherText(const std::string& own);

    /// Runs a part of the set-up. If it throws SetupError in any process, this does in all.
    static void SetUpTogether(const std::function<void()>& step);

  private:
    static void GatherBytes(const void* own,
                            std::size_t count,
                            std::size_t itemSize,
                            const std::function<void*(std::size_t count)>& allocate);
};

} // namespace ns3::rdma

#endif // RDMA_PROCESSES_H
