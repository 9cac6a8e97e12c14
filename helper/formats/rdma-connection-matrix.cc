// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-connection-matrix.h"

#include "rdma-units.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>
#include <set>

namespace ns3::rdma
{

namespace
{

/// The keywords of a record, each with its value if it takes one.
using MatrixFields = std::map<std::string, std::string>;

class MatrixReader
{
  public:
    MatrixReader(RecordReader& reader, std::string name, const Topology& topology)
        : m_reader(reader),
          m_name(std::move(name)),
          m_topology(topology),
          m_endlessBytes(GetEndlessSize(topology))
    {
    }

    FlowFile Read(const std::string& startUnit)
    {
        do
        {
            ReadLine();
        } while (m_reader.Next());
        for (const auto& [what, count] : {std::pair{"connections", m_flows.size()},
                                          {"triggers", m_definedTriggers.size()},
                                          {"failures", m_file.failedLinks.size()}})
        {
            if (m_declared[what] != count)
            {
                throw SetupError("it declares ", m_declared[what], " ", what, ", but has ", count);
            }
        }
        AddFlows(startUnit.empty() ? InferStartUnit() : startUnit);
        AddTriggers();
        for (const std::string& keyword : m_unused)
        {
            m_file.leftOut.push_back(
                Concat(m_name, ": ", keyword, ", which htsim's RoCE and UEC senders do not use"));
        }
        return std::move(m_file);
    }

  private:
    struct Connection
    {
        Flow flow;
        long double start;
        uint64_t line;
    };

    void ReadLine()
    {
        const std::vector<std::string>& words = m_reader.GetWords();
        const std::string first = boost::to_lower_copy(words[0]);
        const bool hasNumber = words.size() > 1 && StartsWithNumber(words[1]);
        if (StartsWithNumber(first))
        {
            ReadConnection();
        }
        else if (first == "trigger")
        {
            ReadTrigger();
        }
        else if (first == "failure")
        {
            ReadFailure();
        }
        else if (first == "nodes" || first == "connections" || first == "triggers" ||
                 first == "failures")
        {
            m_declared[first] = ParseCount(hasNumber ? words[1] : "", 0, MAX_FLOWS);
        }
        else if (hasNumber)
        {
            throw SetupError("unknown key ",
                             QuoteInput(words[0]),
                             first == "tiers" ? "; this is a topology" : "");
        }
    }

    /// What follows the last keyword is a note, unless it has numbers.
    MatrixFields ReadFields(const std::set<std::string>& valued,
                            const std::set<std::string>& flags) const
    {
        const std::vector<std::string>& words = m_reader.GetWords();
        MatrixFields fields;
        for (auto word = words.begin() + 1; word != words.end(); ++word)
        {
            const std::string key = boost::to_lower_copy(*word);
            const bool hasValue = valued.count(key) > 0;
            if (key == "msg")
            {
                throw SetupError(
                    "each flow has a connection of its own here; in place of msg, give "
                    "each an id, and chain them with triggers");
            }
            if (!hasValue && flags.count(key) == 0)
            {
                if (std::any_of(word, words.end(), StartsWithNumber))
                {
                    throw SetupError("unknown keyword ", QuoteInput(*word));
                }
                break;
            }
            word += hasValue ? 1 : 0;
            if (word == words.end() || !fields.emplace(key, hasValue ? *word : "").second)
            {
                throw SetupError(key, " has no value, or is given twice");
            }
        }
        return fields;
    }

    static uint64_t GetCount(const MatrixFields& fields, const std::string& key, uint64_t least)
    {
        if (fields.count(key) == 0)
        {
            throw SetupError(key, " is missing");
        }
        return ParseCount(fields.at(key), least, UINT32_MAX);
    }

    uint32_t ReadNode(const std::string& word) const
    {
        const std::vector<uint32_t>& hosts = m_topology.GetHosts();
        const uint64_t node = ParseCount(word, 0, UINT32_MAX);
        if (node >= hosts.size())
        {
            throw SetupError("node ", node, " is out of range: there are ", hosts.size(), " hosts");
        }
        return hosts[node];
    }

    void ReadConnection()
    {
        const std::string& ends = m_reader.GetWords()[0];
        const std::size_t arrow = ends.find("->");
        if (arrow == std::string::npos)
        {
            throw SetupError("expected \"src->dst\", but found ", QuoteInput(ends));
        }
        const MatrixFields fields = ReadFields(
            {"id", "size", "start", "trigger", "send_done_trigger", "recv_done_trigger", "prio"},
            {"addon"});
        if (fields.count("size") == 0 || fields.count("start") == fields.count("trigger"))
        {
            throw SetupError("a connection needs a size, and either a start or a trigger");
        }
        Flow flow{ReadNode(ends.substr(0, arrow)),
                  ReadNode(ends.substr(arrow + 2)),
                  ParseSize(fields.at("size"))};
        if (flow.bytes == 0 || flow.bytes > MAX_MESSAGE_BYTES)
        {
            flow.bytes = m_endlessBytes;
            m_file.endlessLine = m_file.endlessLine.value_or(m_reader.GetLine());
        }
        if (m_flows.size() == MAX_FLOWS)
        {
            throw SetupError("the flows are over the limit of ", MAX_FLOWS);
        }
        for (const auto& [key, list] : {std::pair{"trigger", &FlowTrigger::starts},
                                        {"send_done_trigger", &FlowTrigger::onSent},
                                        {"recv_done_trigger", &FlowTrigger::onReceived}})
        {
            if (fields.count(key) > 0)
            {
                (m_triggers[GetCount(fields, key, 1)].*list).push_back(m_flows.size());
            }
        }
        for (const char* key : {"prio", "addon"})
        {
            if (fields.count(key) > 0)
            {
                m_unused.insert(key);
            }
        }
        m_flows.push_back({flow,
                           fields.count("start") > 0 ? ParseNumber(fields.at("start")) : 0,
                           m_reader.GetLine()});
    }

    void ReadTrigger()
    {
        const MatrixFields fields =
            ReadFields({"id", "count"}, {"oneshot", "multishot", "barrier"});
        const uint64_t id = GetCount(fields, "id", 1);
        if (fields.count("oneshot") + fields.count("multishot") + fields.count("barrier") != 1 ||
            !m_definedTriggers.insert(id).second)
        {
            throw SetupError("a trigger is defined once, as oneshot, multishot or barrier");
        }
        m_triggers[id].startsOneByOne = fields.count("multishot") > 0;
        m_triggers[id].firings = fields.count("barrier") > 0 ? GetCount(fields, "count", 1) : 1;
    }

    /// Finds each switch of the second tier, and its first link to each switch above.
    void FindUplinks()
    {
        const std::vector<TopologyLink>& links = m_topology.GetLinks();
        std::vector<uint32_t> levels(m_topology.GetNodeCount(), UINT32_MAX);
        for (const uint32_t host : m_topology.GetHosts())
        {
            levels[host] = 0;
        }
        std::map<uint32_t, std::map<uint32_t, std::size_t>> uplinks;
        for (uint32_t level = 0; level <= 2; ++level)
        {
            for (std::size_t i = 0; i < links.size(); ++i)
            {
                const auto [lower, upper] = levels[links[i].a] <= levels[links[i].b]
                                                ? std::pair(links[i].a, links[i].b)
                                                : std::pair(links[i].b, links[i].a);
                if (levels[lower] == level && levels[upper] > level)
                {
                    levels[upper] = level + 1;
                    if (level == 2)
                    {
                        uplinks[lower].emplace(upper, i);
                    }
                }
            }
        }
        for (const auto& [node, ofNode] : uplinks)
        {
            m_uplinks.emplace_back();
            for (const auto& [upper, link] : ofNode)
            {
                m_uplinks.back().push_back(link);
            }
        }
    }

    void ReadFailure()
    {
        MatrixFields fields = ReadFields({"switch_type", "switch_id", "link_id"}, {});
        if (!boost::iequals(fields["switch_type"], "AGG"))
        {
            throw SetupError("as in htsim, only an uplink of the switch_type AGG can fail");
        }
        if (m_uplinks.empty())
        {
            FindUplinks();
        }
        const uint64_t node = GetCount(fields, "switch_id", 0);
        const uint64_t link = GetCount(fields, "link_id", 0);
        if (node >= m_uplinks.size() || link >= m_uplinks[node].size())
        {
            throw SetupError("the topology has no such link from its second tier to a third");
        }
        m_file.failedLinks.push_back(m_uplinks[node][link]);
    }

    /// htsim's programs differ in it. No file means under a nanosecond, or over a second.
    std::string InferStartUnit()
    {
        const auto latest =
            std::max_element(m_flows.begin(), m_flows.end(), [](const auto& a, const auto& b) {
                return a.start < b.start;
            });
        if (latest == m_flows.end() || latest->start <= 0)
        {
            return "ps";
        }
        if (latest->start >= 1e3L && latest->start < 1e6L)
        {
            throw SetupError(
                "the start in line ",
                latest->line,
                R"( could be picoseconds or microseconds; set "startUnit" to ps or us)");
        }
        std::string unit = latest->start < 1e3L ? "us" : "ps";
        m_file.warnings.push_back(Concat(m_name,
                                         ": by their size, start times are taken to be in ",
                                         unit,
                                         "; see startUnit"));
        return unit;
    }

    void AddFlows(const std::string& unit)
    {
        for (Connection& connection : m_flows)
        {
            try
            {
                connection.flow.start = ParseTime(std::to_string(connection.start) + unit);
                m_file.flows.Add(connection.flow);
            }
            catch (const SetupError& error)
            {
                throw SetupError("line ", connection.line, ": ", error.what());
            }
        }
    }

    void AddTriggers()
    {
        for (auto& [id, trigger] : m_triggers)
        {
            if (m_definedTriggers.count(id) == 0)
            {
                throw SetupError("trigger ", id, " is used, but not defined");
            }
            m_file.flows.AddTrigger(std::move(trigger));
        }
        if (const std::optional<uint32_t> flow = m_file.flows.FindUntriggered())
        {
            throw SetupError("line ", m_flows[*flow].line, ": its trigger never starts this flow");
        }
    }

    RecordReader& m_reader;
    std::string m_name;
    const Topology& m_topology;
    uint64_t m_endlessBytes;
    FlowFile m_file;
    std::map<std::string, uint64_t> m_declared;
    std::vector<Connection> m_flows;
    std::map<uint64_t, FlowTrigger> m_triggers;
    std::set<uint64_t> m_definedTriggers;
    std::set<std::string> m_unused;
    std::vector<std::vector<std::size_t>> m_uplinks;
};

} // namespace

FlowFile
ReadConnectionMatrix(RecordReader& reader,
                     const std::string& name,
                     const Topology& topology,
                     const std::string& startUnit)
{
    return MatrixReader(reader, name, topology).Read(startUnit);
}

} // namespace ns3::rdma
