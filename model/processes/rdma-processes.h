// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROCESSES_H
#define RDMA_PROCESSES_H

#include "ns3/node.h"

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The MPI processes that share a simulation. Without MPI there is one, and all here still works.
 *
 * Each runs the nodes whose system id is its number. All must make the same calls of what gathers
 * or asks, in the same order.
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

    /// @return What a function gives in one process, which alone calls it.
    template <typename Find>
    static auto Ask(uint32_t process, Find find)
    {
        using Item = decltype(find());
        static_assert(std::is_trivially_copyable_v<Item>, "Items travel as bytes");
        Item item = process == GetOwn() ? find() : Item{};
        if (GetCount() > 1)
        {
            BroadcastBytes(&item, sizeof(item), process);
        }
        return item;
    }

    /// The same for the numbers below a count, each with its process, in one exchange.
    template <typename GetProcess, typename Find>
    static auto AskEach(std::size_t count, GetProcess getProcess, Find find)
    {
        std::vector<decltype(find(count))> items;
        std::vector<std::size_t> firsts(GetCount());
        items.reserve(count / GetCount());
        for (std::size_t i = 0; i < count; ++i)
        {
            const uint32_t process = GetCount() > 1 ? getProcess(i) : 0;
            ++firsts[process];
            if (process == GetOwn())
            {
                items.push_back(find(i));
            }
        }
        if (GetCount() == 1)
        {
            return items;
        }
        const auto byProcess = Gather(std::exchange(items, {}));
        std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), std::size_t{0});
        items.reserve(count);
        for (std::size_t i = 0; i < count; ++i)
        {
            items.push_back(byProcess[firsts[getProcess(i)]++]);
        }
        return items;
    }

    /// Sends each other process its letter, and takes one from each. Both lists are by process.
    static void Exchange(const std::vector<Letter>& outgoing, std::vector<Letter>& incoming);

    /// @return The sum of a count over all processes.
    static uint64_t Sum(uint64_t own);

    /// @return The text of each process.
    static std::vector<std::string> GatherText(const std::string& own);

    /// Runs a part of the set-up. If it throws SetupError in any process, this does in all, even
    /// if the others are then gathering or asking.
    static void SetUpTogether(const std::function<void()>& step);

  private:
    static void BroadcastBytes(void* bytes, std::size_t count, uint32_t process);
    static void GatherBytes(const void* own,
                            std::size_t count,
                            std::size_t itemSize,
                            const std::function<void*(std::size_t count)>& allocate);
};

} // namespace ns3::rdma

#endif // RDMA_PROCESSES_H
