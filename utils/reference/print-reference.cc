// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/object.h"
#include "ns3/rdma-port.h"
#include "ns3/rdma-setup-error.h"

#include <iostream>
#include <map>

// Prints doc/attributes.rst from the classes themselves.

using namespace ns3;
using rdma::Concat;

namespace
{

std::string
WithUnit(double value, const std::map<double, std::string>& units)
{
    const auto unit = std::prev(units.upper_bound(std::max(value, 1.0)));
    return value == 0 ? "0" : Concat(value / unit->first, unit->second);
}

std::string
DescribeDefault(const TypeId::AttributeInformation& attribute)
{
    const Ptr<const AttributeValue> value =
        attribute.checker->CreateValidValue(*attribute.originalInitialValue);
    if (const auto time = DynamicCast<const TimeValue>(value))
    {
        return WithUnit(time->Get().GetDouble(),
                        {{1, "ps"}, {1e3, "ns"}, {1e6, "us"}, {1e9, "ms"}, {1e12, "s"}});
    }
    if (const auto rate = DynamicCast<const DataRateValue>(value))
    {
        return WithUnit(static_cast<double>(rate->Get().GetBitRate()),
                        {{1, "bps"}, {1e6, "Mbps"}, {1e9, "Gbps"}});
    }
    const std::string text = value->SerializeToString(attribute.checker);
    return text.empty() ? "empty" : text;
}

void
PrintClass(const TypeId& type)
{
    const std::string name = type.GetName().substr(type.GetName().rfind(':') + 1);
    std::cout << "\n" << name << "\n" << std::string(name.size(), '-') << "\n\n";
    if (const TypeId parent = type.GetParent();
        parent.GetGroupName() == type.GetGroupName() &&
        parent.GetAttributeN() + parent.GetTraceSourceN() > 0)
    {
        std::cout << "It also has those of `"
                  << parent.GetName().substr(parent.GetName().rfind(':') + 1) << "`_.\n\n";
    }
    for (std::size_t i = 0; i < type.GetAttributeN(); ++i)
    {
        const TypeId::AttributeInformation attribute = type.GetAttribute(i);
        std::cout << "- ``" << attribute.name << "`` ("
                  << ((attribute.flags & TypeId::ATTR_CONSTRUCT) != 0 ? DescribeDefault(attribute)
                                                                      : "read only")
                  << "): " << attribute.help << "\n";
    }
    for (std::size_t i = 0; i < type.GetTraceSourceN(); ++i)
    {
        const TypeId::TraceSourceInformation source = type.GetTraceSource(i);
        std::cout << "- Trace source ``" << source.name << "``: " << source.help << " See ``"
                  << source.callback << "``.\n";
    }
}

} // namespace

int
main()
{
    Time::SetResolution(Time::PS);
    const std::string group = rdma::Port::GetTypeId().GetGroupName();
    std::map<std::string, TypeId> types;
    for (uint16_t i = 0; i < TypeId::GetRegisteredN(); ++i)
    {
        if (const TypeId type = TypeId::GetRegistered(i);
            type.GetGroupName() == group && type.GetAttributeN() + type.GetTraceSourceN() > 0)
        {
            types.emplace(type.GetName(), type);
        }
    }
    std::cout
        << R"(.. Written by: utils/build gpu-rdma-reference && build/bin/gpu-rdma-reference > doc/attributes.rst

Attributes and trace sources
============================

An attribute's full name is ``ns3::rdma::Class::Attribute``; its default is in brackets. Each trace
source names the type that gives its sinks' arguments. :doc:`scripts` has their ``Config`` paths.
)";
    for (const auto& [name, type] : types)
    {
        PrintClass(type);
    }
}
