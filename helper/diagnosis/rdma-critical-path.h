// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CRITICAL_PATH_H
#define RDMA_CRITICAL_PATH_H

#include "ns3/rdma-ticks.h"

#include <memory>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * What lies on the chain of tasks that led up to one, summed by subject. Copies share their past,
 * so each task in flight can have its own.
 */
class CriticalPath
{
  public:
    /// The excess of a rank's compute, or the transfers of like calls.
    struct Item
    {
        static constexpr uint8_t OF_GPU = UINT8_MAX;

        uint32_t subject{0}; ///< The rank, or the calls' form.
        uint8_t nic{0};      ///< Or OF_GPU.
        uint64_t count{0};
        Tick ticks{0};
        Tick first{0};
        Tick last{0};
    };

    void Add(const Item& item);

    /// Saves each of many copies from doing the same at its next Add().
    void PrepareToShare();

    /// @return One item for each subject.
    std::vector<Item> List() const;

  private:
    /// A single item, or a list that took the place of many pages.
    struct Page
    {
        std::shared_ptr<const Page> previous;
        uint32_t singles; ///< Since the last list.
        Item item;
        std::vector<Item> list{};
    };

    std::shared_ptr<const Page> m_page;
    Item m_newest;
};

} // namespace ns3::rdma

#endif // RDMA_CRITICAL_PATH_H
