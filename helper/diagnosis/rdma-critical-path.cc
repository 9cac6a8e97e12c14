// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-critical-path.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ns3::rdma
{

namespace
{

using PathItems = std::vector<CriticalPath::Item>;

bool
Absorb(CriticalPath::Item& sum, const CriticalPath::Item& item)
{
    if (sum.subject != item.subject || sum.nic != item.nic)
    {
        return false;
    }
    sum = {sum.subject,
           sum.nic,
           sum.count + item.count,
           sum.ticks + item.ticks,
           std::min(sum.first, item.first),
           std::max(sum.last, item.last)};
    return true;
}

PathItems
SumBySubject(PathItems items)
{
    std::sort(items.begin(), items.end(), [](const auto& a, const auto& b) {
        return std::tie(a.nic, a.subject) < std::tie(b.nic, b.subject);
    });
    PathItems sums;
    for (const CriticalPath::Item& item : items)
    {
        if (item.count > 0 && (sums.empty() || !Absorb(sums.back(), item)))
        {
            sums.push_back(item);
        }
    }
    return sums;
}

} // namespace

void
CriticalPath::Add(const Item& item)
{
    if (m_newest.count == 0 || !Absorb(m_newest, item))
    {
        PrepareToShare();
        m_newest = item;
    }
}

// Each list is over twice as long as the next, so there are few.
void
CriticalPath::PrepareToShare()
{
    if (m_newest.count == 0)
    {
        return;
    }
    constexpr uint32_t MOST_SINGLES = 16;
    Page page{m_page, m_page ? m_page->singles + 1 : 1, std::exchange(m_newest, {})};
    if (page.singles > MOST_SINGLES)
    {
        PathItems items{page.item};
        for (; page.previous && page.previous->list.size() <= 2 * items.size();
             page.previous = page.previous->previous)
        {
            const Page& older = *page.previous;
            older.list.empty()
                ? items.push_back(older.item)
                : void(items.insert(items.end(), older.list.begin(), older.list.end()));
        }
        page = {page.previous, 0, {}, SumBySubject(std::move(items))};
    }
    m_page = std::make_shared<Page>(std::move(page));
}

std::vector<CriticalPath::Item>
CriticalPath::List() const
{
    PathItems items{m_newest};
    for (const Page* page = m_page.get(); page != nullptr; page = page->previous.get())
    {
        items.push_back(page->item);
        items.insert(items.end(), page->list.begin(), page->list.end());
    }
    return SumBySubject(std::move(items));
}

} // namespace ns3::rdma
