// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_MOULD_H
#define RDMA_MOULD_H

#include "ns3/object-factory.h"

#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Makes many objects as a factory would, while no default changes. ns-3 looks up, parses and checks
 * each attribute for each object, which would be most of the set-up of a large fabric. This takes
 * the values from the first object, and sets only those that a bare one lacks.
 */
class Mould
{
  public:
    Ptr<Object> Cast(const ObjectFactory& factory);

  private:
    struct Setting
    {
        TypeId::AttributeInformation attribute;
        Ptr<AttributeValue> value;
    };

    /// @return Whether its values can serve others.
    bool Learn(const Object& first, const TypeId& type);
    void DropWhatIsSet(const Object& bare);

    uint64_t m_count{0};
    bool m_fits{false};
    Callback<ObjectBase*> m_constructor;
    std::vector<Setting> m_settings;
};

} // namespace ns3::rdma

#endif // RDMA_MOULD_H
