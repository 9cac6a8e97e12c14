// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RECENT_MAP_H
#define RDMA_RECENT_MAP_H

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <utility>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A map that holds its newest entry in place. That is mostly the next to go, and then costs no
 * allocation and no cache miss. The others take only a pointer's room in it.
 */
template <typename Key, typename Value>
class RecentMap
{
  public:
    RecentMap() = default;
    RecentMap& operator=(const RecentMap&) = delete;

    RecentMap(const RecentMap& other)
        : m_newest(other.m_newest),
          m_low(other.m_low),
          m_high(other.m_high),
          m_value(other.m_value),
          m_older(other.HasOlder() ? std::make_unique<Older>(*other.m_older) : nullptr)
    {
    }

    /// Adds the key if it is new. @return Its value, until another key is added.
    Value& operator[](Key key)
    {
        if (m_newest == key)
        {
            return m_value;
        }
        if (key >= m_low && key <= m_high)
        {
            if (const auto older = m_older->find(key); older != m_older->end())
            {
                return older->second;
            }
        }
        if (m_newest)
        {
            m_low = std::min(m_low, *m_newest);
            m_high = std::max(m_high, *m_newest);
            m_older = m_older ? std::move(m_older) : std::make_unique<Older>();
            m_older->emplace(*m_newest, std::move(m_value));
        }
        m_newest = key;
        return m_value = Value{};
    }

    /// Removes a key that it has.
    Value Take(Key key)
    {
        if (m_newest == key)
        {
            m_newest.reset();
            return std::move(m_value);
        }
        if (m_older->size() == 1)
        {
            m_low = std::numeric_limits<Key>::max();
            m_high = 0;
        }
        return std::move(m_older->extract(key).mapped());
    }

    std::optional<Key> FindLeastKey() const
    {
        if (!HasOlder())
        {
            return m_newest;
        }
        const Key least = m_older->begin()->first;
        return std::min(least, m_newest.value_or(least));
    }

  private:
    using Older = std::map<Key, Value>;

    bool HasOlder() const
    {
        return m_low <= m_high;
    }

    std::optional<Key> m_newest;
    /// No older key lies outside these, which spares most searches.
    Key m_low{std::numeric_limits<Key>::max()};
    Key m_high{0};
    Value m_value{};
    std::unique_ptr<Older> m_older;
};

} // namespace ns3::rdma

#endif // RDMA_RECENT_MAP_H
