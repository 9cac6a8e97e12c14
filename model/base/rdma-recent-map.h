// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RECENT_MAP_H
#define RDMA_RECENT_MAP_H

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A map that holds its newest entry in place. That is mostly the next to go, and then costs no
 * allocation and no cache miss.
 */
template <typename Key, typename Value>
class RecentMap
{
  public:
    /// Adds the key if it is new. @return Its value, until another key is added.
    Value& operator[](Key key)
    {
        if (m_newest == key)
        {
            return m_value;
        }
        if (const auto older = key >= m_low && key <= m_high ? m_older.find(key) : m_older.end();
            older != m_older.end())
        {
            return older->second;
        }
        if (m_newest)
        {
            m_low = m_older.empty() ? *m_newest : std::min(m_low, *m_newest);
            m_high = m_older.empty() ? *m_newest : std::max(m_high, *m_newest);
            m_older.emplace(*m_newest, std::move(m_value));
        }
        m_newest = key;
        return m_value = Value{};
    }

    /// Removes a key that it has.
    Value Take(Key key)
    {
        if (m_newest != key)
        {
            return std::move(m_older.extract(key).mapped());
        }
        m_newest.reset();
        return std::move(m_value);
    }

    std::optional<Key> FindLeastKey() const
    {
        if (m_older.empty())
        {
            return m_newest;
        }
        const Key least = m_older.begin()->first;
        return std::min(least, m_newest.value_or(least));
    }

  private:
    std::optional<Key> m_newest;
    Value m_value{};
    Key m_low{}; ///< No older key lies outside these, which spares most searches.
    Key m_high{};
    std::map<Key, Value> m_older;
};

} // namespace ns3::rdma

#endif // RDMA_RECENT_MAP_H
