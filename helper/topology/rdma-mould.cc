// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-mould.h"

#include "ns3/pointer.h"

#include <algorithm>
#include <functional>

namespace
{

struct Casting : ns3::SimpleRefCount<Casting>
{
    Casting(ns3::Object& bare, const ns3::TypeId& itsType, std::function<void()> setter)
        : object(bare),
          type(itsType),
          setAttributes(std::move(setter))
    {
    }

    ns3::Object& object;
    ns3::TypeId type;
    std::function<void()> setAttributes;
};

} // namespace

/// Only this template and ObjectFactory may give an object its type.
template <>
ns3::Ptr<Casting>
ns3::CompleteConstruct(Casting* object)
{
    const Casting& casting = *object;
    casting.object.SetTypeId(casting.type);
    casting.setAttributes();
    casting.object.NotifyConstructionCompleted();
    return nullptr;
}

namespace ns3::rdma
{

bool
Mould::Learn(const Object& first, const TypeId& type)
{
    // A user's class may leave members unset, or have setters that do more.
    if (type.GetName().rfind("ns3::rdma::", 0) != 0 || type.GetGroupName() != "GpuRdma")
    {
        return false;
    }
    m_constructor = type.GetConstructor();
    for (TypeId owner = type; owner != ObjectBase::GetTypeId(); owner = owner.GetParent())
    {
        for (std::size_t i = 0; i < owner.GetAttributeN(); ++i)
        {
            const TypeId::AttributeInformation attribute = owner.GetAttribute(i);
            if ((attribute.flags & TypeId::ATTR_CONSTRUCT) == 0 || !attribute.accessor->HasSetter())
            {
                continue;
            }
            const Ptr<AttributeValue> value = attribute.checker->Create();
            if (DynamicCast<PointerValue>(value) || !attribute.accessor->HasGetter() ||
                !attribute.accessor->Get(&first, *value))
            {
                return false;
            }
            m_settings.push_back({attribute, value});
        }
    }
    return true;
}

void
Mould::DropWhatIsSet(const Object& bare)
{
    // As text, two values that are close may look alike; but not one of them and zero.
    const auto isSet = [&](const Setting& setting) {
        const Ptr<const AttributeChecker>& checker = setting.attribute.checker;
        const Ptr<AttributeValue> own = checker->Create();
        const std::string nothing = own->SerializeToString(checker);
        return setting.value->SerializeToString(checker) == nothing &&
               setting.attribute.accessor->Get(&bare, *own) &&
               own->SerializeToString(checker) == nothing;
    };
    m_settings.erase(std::remove_if(m_settings.begin(), m_settings.end(), isSet), m_settings.end());
}

Ptr<Object>
Mould::Cast(const ObjectFactory& factory)
{
    if (++m_count == 1 || !m_fits)
    {
        const Ptr<Object> object = factory.Create();
        m_fits = m_count == 1 && Learn(*object, factory.GetTypeId());
        return object;
    }
    const Ptr<Object> object(static_cast<Object*>(m_constructor()), false);
    if (m_count == 2)
    {
        DropWhatIsSet(*object);
    }
    Casting casting{*object, factory.GetTypeId(), [&] {
                        for (const Setting& setting : m_settings)
                        {
                            setting.attribute.accessor->Set(PeekPointer(object), *setting.value);
                        }
                    }};
    CompleteConstruct(&casting);
    return object;
}

} // namespace ns3::rdma
