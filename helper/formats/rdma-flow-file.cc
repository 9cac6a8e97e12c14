// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-file.h"

#include "rdma-connection-matrix.h"
#include "rdma-htsim-topology.h"
#include "rdma-record-reader.h"
#include "rdma-units.h"

namespace ns3::rdma
{

namespace
{

constexpr uint16_t FIRST_SOURCE_PORT = 10000;
constexpr uint16_t USUAL_DESTINATION_PORT = 100;
constexpr uint64_t ENDLESS = UINT64_MAX;

uint32_t
ReadHost(const std::string& word, const Topology& topology)
{
    const uint64_t number = ParseCount(word, 0, UINT64_MAX);
    topology.CheckHost(number);
    return static_cast<uint32_t>(number);
}

uint16_t
ReadPort(const std::vector<std::string>& words)
{
    // ns3-rdma's six fields end in a packet count and two times, which must not pass for HPCC's.
    const long double port = ParseNumber(words[3]);
    const bool sizeLooksLikeTime =
        words[4].find('.') != std::string::npos && ParseNumber(words[4]) < ParseNumber(words[5]);
    if (port < 0 || port > UINT16_MAX || sizeLooksLikeTime)
    {
        throw SetupError(
            QuoteInput(words[3]),
            " and ",
            QuoteInput(words[4]),
            R"( are not a port and a size; for a file of ns3-rdma, set "dialect": "ns3-rdma")");
    }
    return ParseCount(words[3], 0, UINT16_MAX);
}

Flow
ReadFlow(const RecordReader& reader, const Topology& topology, const FlowFileOptions& options)
{
    const bool hasPort = options.dialect == FlowDialect::HPCC;
    const bool hasPackets = options.dialect == FlowDialect::NS3_RDMA;
    reader.RequireFields(hasPort || hasPackets ? 6 : 5,
                         hasPort      ? "src dst priority dst_port size_bytes start_seconds"
                         : hasPackets ? "src dst priority packets start_seconds stop_seconds"
                                      : "src dst priority size_bytes start_seconds");
    const std::vector<std::string>& words = reader.GetWords();
    const uint16_t port = hasPort ? ReadPort(words) : USUAL_DESTINATION_PORT;
    const std::string& size = words[hasPort ? 4 : 3];
    const uint64_t unit = hasPackets ? options.packetBytes : 1;
    const bool isPlain = size.find_first_not_of("0123456789.eE+") == std::string::npos;
    const bool isEndless = isPlain && ParseNumber(size) * unit > MAX_MESSAGE_BYTES;
    Flow flow{ReadHost(words[0], topology),
              ReadHost(words[1], topology),
              isEndless    ? ENDLESS
              : hasPackets ? unit * ParseCount(size, 0, MAX_MESSAGE_BYTES / unit)
                           : ParseSize(size),
              ParseTimeIn(words[hasPort ? 5 : 4], "s"),
              static_cast<uint8_t>(ParseCount(words[2], 0, PRIORITIES - 1))};
    flow.udpPorts =
        options.usesPorts ? std::optional(UdpPorts{FIRST_SOURCE_PORT, port}) : std::nullopt;
    // A stop past any run stands for none.
    if (hasPackets && ParseNumber(words[5]) <= Days(MAX_INPUT_DAYS).GetSeconds())
    {
        flow.stop = std::max(ParseTimeIn(words[5], "s"), TimeStep(1));
    }
    return flow;
}

FlowFile
ReadFlowRecords(RecordReader& reader, const Topology& topology, FlowFileOptions options)
{
    reader.RequireFields(1, "number_of_flows");
    const uint64_t count = ParseCount(reader.GetWords()[0], 0, MAX_FLOWS);
    const uint64_t endlessBytes = GetEndlessSize(topology);
    FlowFile file;
    std::map<std::pair<uint32_t, uint32_t>, uint16_t> flowsOfPair;
    for (uint64_t i = 0; i < count; ++i)
    {
        reader.NextDeclared(i, count, "flows");
        if (options.dialect == FlowDialect::BY_FIELDS)
        {
            options.dialect =
                reader.CountNumbers() == 5 ? FlowDialect::CONWEAVE : FlowDialect::HPCC;
        }
        Flow flow = ReadFlow(reader, topology, options);
        if (flow.bytes == ENDLESS)
        {
            flow.bytes = endlessBytes;
            if (flow.stop.IsZero() && !file.endlessLine)
            {
                file.endlessLine = reader.GetLine();
            }
        }
        // ConWeave counts each host's ports on their own.
        if (constexpr uint32_t ANY = UINT32_MAX;
            flow.udpPorts && options.dialect == FlowDialect::CONWEAVE)
        {
            flow.udpPorts->source += flowsOfPair[{flow.source, ANY}]++;
            flow.udpPorts->destination += flowsOfPair[{ANY, flow.destination}]++;
        }
        else if (flow.udpPorts)
        {
            flow.udpPorts->source += flowsOfPair[{flow.source, flow.destination}]++;
        }
        file.flows.Add(flow);
    }
    reader.WarnOfSurplus(count, "flows", file.warnings);
    return file;
}

} // namespace

uint64_t
GetEndlessSize(const Topology& topology)
{
    // An ideal time must stay within the longest run, on the slowest link too.
    const auto seconds = static_cast<uint64_t>(Days(MAX_INPUT_DAYS).GetSeconds());
    uint64_t bytesPerSecond = MAX_MESSAGE_BYTES;
    for (const TopologyLink& link : topology.GetLinks())
    {
        bytesPerSecond = std::min(bytesPerSecond, link.rate.GetBitRate() / 8);
    }
    return bytesPerSecond > MAX_MESSAGE_BYTES / seconds ? MAX_MESSAGE_BYTES
                                                        : bytesPerSecond * seconds;
}

FlowFile
ReadFlowFile(const std::filesystem::path& path,
             const Topology& topology,
             const FlowFileOptions& options)
{
    RecordReader reader(path);
    return reader.Parse([&] {
        return !reader.Next() ? FlowFile{{}, {}, {}, {path.filename().string() + " is empty"}}
               : IsHtsimHeader(reader) ? ReadConnectionMatrix(reader,
                                                              path.filename().string(),
                                                              topology,
                                                              options.startUnit)
                                       : ReadFlowRecords(reader, topology, options);
    });
}

} // namespace ns3::rdma
