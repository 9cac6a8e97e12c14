// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-chakra-file.h"

#include "rdma-text-file.h"
#include "rdma-units.h"

#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-setup-error.h"

#include <fstream>
#include <numeric>
#include <set>

#ifdef GPU_RDMA_HAS_PROTOBUF
#include <boost/json/parse.hpp>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <rdma-chakra.pb.h>
#endif

namespace ns3::rdma
{

std::vector<std::filesystem::path>
ListChakraFiles(const std::filesystem::path& prefix)
{
    std::vector<std::filesystem::path> files;
    for (std::error_code error; files.size() < MAX_RANKS;)
    {
        const std::string name = Concat(prefix.string(), ".", files.size(), ".et");
        const std::string path = std::filesystem::exists(name, error) ? name : name + ".gz";
        if (!std::filesystem::is_regular_file(path, error))
        {
            break;
        }
        files.emplace_back(path);
    }
    return files;
}

#ifdef GPU_RDMA_HAS_PROTOBUF

namespace
{

namespace chakra = gpu_rdma_chakra;

enum NodeType : uint32_t
{
    SEND = 5,
    RECEIVE = 6,
    COLLECTIVE = 7,
};

const chakra::Attribute*
Find(const chakra::Node& node, const std::string& name)
{
    const auto found =
        std::find_if(node.attributes().begin(),
                     node.attributes().end(),
                     [&](const chakra::Attribute& attribute) { return attribute.name() == name; });
    return found != node.attributes().end() ? &*found : nullptr;
}

/// Writers differ in the type that they give a number. At most one of these is not zero.
std::optional<uint64_t>
FindNumber(const chakra::Node& node, const std::string& name, uint64_t most)
{
    const chakra::Attribute* attribute = Find(node, name);
    if (attribute == nullptr)
    {
        return std::nullopt;
    }
    const int64_t withSign = attribute->int32_value() + attribute->int64_value() +
                             attribute->sint32_value() + attribute->sint64_value() +
                             attribute->sfixed32_value() + attribute->sfixed64_value();
    const uint64_t number = withSign + attribute->uint32_value() + attribute->uint64_value() +
                            attribute->fixed32_value() + attribute->fixed64_value();
    if (withSign < 0 || number > most ||
        attribute->value_case() == chakra::Attribute::VALUE_NOT_SET ||
        attribute->value_case() >= chakra::Attribute::kFlag)
    {
        throw SetupError(name, " is not a whole number from 0 to ", most);
    }
    return number;
}

uint64_t
GetNumber(const chakra::Node& node, const std::string& name, uint64_t most)
{
    const std::optional<uint64_t> number = FindNumber(node, name, most);
    if (!number)
    {
        throw SetupError("it has no ", name);
    }
    return *number;
}

bool
IsOnCpu(const chakra::Node& node)
{
    const chakra::Attribute* attribute = Find(node, "is_cpu_op");
    return attribute != nullptr && (attribute->flag() || attribute->int32_value() != 0);
}

bool
Is(const chakra::Node& node, NodeType type)
{
    return node.type() == type && !IsOnCpu(node);
}

/// @return Empty for the group of all ranks.
std::string
GetGroupName(const chakra::Node& node)
{
    for (const char* key : {"pg_name", "comm_group"})
    {
        if (const chakra::Attribute* attribute = Find(node, key))
        {
            return attribute->value_case() == chakra::Attribute::kText
                       ? attribute->text()
                       : std::to_string(GetNumber(node, key, UINT64_MAX));
        }
    }
    return "";
}

/// @return Nothing if all dimensions are involved.
std::vector<bool>
GetInvolvedDimensions(const chakra::Node& node)
{
    const chakra::Attribute* attribute = Find(node, "involved_dim");
    if (attribute == nullptr)
    {
        return {};
    }
    if (!attribute->has_flags())
    {
        throw SetupError("involved_dim is not a list of booleans");
    }
    std::vector<bool> flags(attribute->flags().values().begin(), attribute->flags().values().end());
    while (!flags.empty() && flags.back())
    {
        flags.pop_back();
    }
    return flags;
}

CollectiveKind
GetKind(const chakra::Node& node)
{
    static const std::map<uint64_t, CollectiveKind> KINDS{{0, CollectiveKind::ALL_REDUCE},
                                                          {1, CollectiveKind::REDUCE},
                                                          {2, CollectiveKind::ALL_GATHER},
                                                          {5, CollectiveKind::BROADCAST},
                                                          {6, CollectiveKind::ALL_TO_ALL},
                                                          {7, CollectiveKind::REDUCE_SCATTER},
                                                          {8, CollectiveKind::REDUCE_SCATTER},
                                                          {9, CollectiveKind::BARRIER}};
    const auto kind = KINDS.find(GetNumber(node, "comm_type", UINT64_MAX));
    if (kind == KINDS.end())
    {
        throw SetupError("this comm_type is not supported; gather and scatter are not");
    }
    return kind->second;
}

/// Megatron describes a group as "TENSOR_MODEL_PARALLEL_GROUP", and PyTorch's meshes as "mesh_tp".
Dimension
FindDimension(std::string_view description)
{
    for (const auto& [word, mesh, dimension] :
         {std::tuple{"DATA_PARALLEL", "mesh_dp", Dimension::DATA},
          {"TENSOR_", "mesh_tp", Dimension::TENSOR},
          {"CONTEXT_", "mesh_cp", Dimension::CONTEXT},
          {"EXPERT_", "mesh_ep", Dimension::EXPERT},
          {"PIPELINE_", "mesh_pp", Dimension::PIPELINE}})
    {
        if (description.find(word) != std::string::npos || description.find(mesh) == 0)
        {
            return dimension;
        }
    }
    return Dimension::OTHER;
}

/// Adds the groups that PyTorch lists in a node's inputs, as JSON inside a list of one string.
void
ReadListedGroups(const std::string& values,
                 std::map<std::string, std::vector<uint32_t>>& groups,
                 std::map<std::string, Dimension>& dimensions)
{
    const std::size_t begin = values.find("[{");
    const std::size_t end = values.rfind("}]");
    boost::system::error_code error;
    const boost::json::value list =
        begin < end ? boost::json::parse(values.substr(begin, end - begin + 2), error) : nullptr;
    if (!list.is_array())
    {
        throw SetupError("its list of process groups is not JSON");
    }
    for (const boost::json::value& group : list.get_array())
    {
        const auto readRank = [&](const boost::json::value* number) {
            if (number == nullptr || !number->is_int64() || number->get_int64() < 0 ||
                number->get_int64() > MAX_RANKS)
            {
                throw SetupError("a process group has no valid ranks");
            }
            return static_cast<uint32_t>(number->get_int64());
        };
        const boost::json::value* name = group.find_pointer("/pg_name", error);
        const boost::json::value* ranks = group.find_pointer("/ranks", error);
        const boost::json::value* size = group.find_pointer("/group_size", error);
        if (name == nullptr || !name->is_string() || ranks == nullptr || !ranks->is_array())
        {
            continue;
        }
        if (const boost::json::value* text = group.find_pointer("/pg_desc", error);
            text != nullptr && text->is_string())
        {
            dimensions.emplace(name->get_string(), FindDimension(text->get_string().c_str()));
        }
        // The group of all ranks lists none.
        std::vector<uint32_t> members(ranks->get_array().empty() && size != nullptr ? readRank(size)
                                                                                    : 0);
        std::iota(members.begin(), members.end(), 0);
        for (const boost::json::value& rank : ranks->get_array())
        {
            members.push_back(readRank(&rank));
        }
        if (!members.empty())
        {
            groups.emplace(name->get_string(), std::move(members));
        }
    }
}

std::vector<chakra::Node>
ReadNodes(const std::filesystem::path& path)
{
    namespace io = google::protobuf::io;
    std::ifstream file(path, std::ios::binary);

    constexpr std::array<int, 2> GZIP{0x1F, 0x8B};
    const std::array head{file.get(), file.get()};
    const bool isZipped = head == GZIP;
    file.seekg(0);
    io::IstreamInputStream plain(&file);
    io::GzipInputStream unzipped(&plain);
    io::ZeroCopyInputStream* input =
        isZipped ? static_cast<io::ZeroCopyInputStream*>(&unzipped) : &plain;
    const google::protobuf::LogSilencer silence;

    std::vector<chakra::Node> nodes;
    bool isAtEnd = false;
    chakra::Metadata metadata;
    const bool hasMetadata =
        google::protobuf::util::ParseDelimitedFromZeroCopyStream(&metadata, input, &isAtEnd);
    for (chakra::Node node;
         hasMetadata &&
         google::protobuf::util::ParseDelimitedFromZeroCopyStream(&node, input, &isAtEnd);
         node.Clear())
    {
        if (static_cast<uint64_t>(input->ByteCount()) > MAX_FILE_BYTES ||
            nodes.size() == TraceBuilder::MAX_OPERATIONS)
        {
            throw SetupError(path.string(),
                             ": the trace is over the limit of 1 GiB, or of ",
                             TraceBuilder::MAX_OPERATIONS,
                             " nodes");
        }
        node.DiscardUnknownFields();
        if (node.inputs().values().find("\"pg_name\"") == std::string::npos)
        {
            node.clear_inputs();
        }
        nodes.push_back(node);
    }

    if (!hasMetadata || !isAtEnd || (isZipped && unzipped.ZlibErrorCode() < 0))
    {
        throw SetupError(path.string(),
                         ": this is no Chakra trace, or it is cut short after ",
                         nodes.size(),
                         " nodes",
                         head[0] == '{' ? "; turn PyTorch's JSON into one with chakra_trace_link "
                                          "and chakra_converter"
                                        : "");
    }
    return nodes;
}

class ChakraReader
{
  public:
    ChakraReader(std::vector<std::filesystem::path> files, const AstraSystem& system)
        : m_files(std::move(files)),
          m_system(system),
          m_listed(system.groups),
          m_splitter(system, m_files.size()),
          m_builder(m_files.size(), [this](uint32_t rank, uint64_t id) { return Locate(rank, id); })
    {
    }

    WorkloadTrace Read(std::vector<std::string>& warnings)
    {
        // A group is the ranks that name it, and sizes depend on it, so the files are read twice.
        uint64_t operations = 0;
        for (uint32_t rank = 0; rank < m_files.size(); ++rank)
        {
            m_calls.clear();
            ForEach(rank, ReadNodes(m_files[rank]), [&](const chakra::Node& node) {
                Enrol(rank, node);
                operations += Is(node, COLLECTIVE) ? m_system.splits : 1;
            });
        }
        TraceBuilder::CheckMemory(operations);
        for (uint32_t rank = 0; rank < m_files.size(); ++rank)
        {
            AddRank(rank);
        }
        WorkloadTrace trace = m_builder.Build();
        const std::string name = m_files.front().filename().string();
        for (const auto& [applies, warns, text] :
             {std::tuple{m_hasLoneCalls, true, "calls whose group has one rank send nothing"},
              {m_hasStrayControl, false, "control dependencies on nodes that are not in the file"},
              {m_builder.HasDroppedPreferences(),
               false,
               "control dependencies, or places in a stream, that close a cycle"}})
        {
            if (applies)
            {
                trace.leftOut.push_back(Concat(name, ": ", text));
            }
            if (applies && warns)
            {
                warnings.push_back(trace.leftOut.back());
            }
        }
        return trace;
    }

  private:
    struct Communicator
    {
        uint64_t number;
        std::vector<uint32_t> callers{};
        std::set<uint32_t> senders{};
        std::set<uint32_t> receivers{};
        std::map<uint32_t, std::map<uint32_t, uint64_t>> allToAllBytes{}; ///< By call and rank.
        std::shared_ptr<const RankLists> groups{}; ///< Set on first use, as is the next.
        std::vector<CallSplitter::Axis> axes{};
    };

    /// The operations with which a node starts and ends.
    using Operations = std::pair<uint32_t, uint32_t>;

    std::string Locate(uint32_t rank, uint64_t id) const
    {
        return Concat(m_files[rank].string(), ", node ", id);
    }

    template <typename Function>
    void ForEach(uint32_t rank, const std::vector<chakra::Node>& nodes, Function function) const
    {
        for (const chakra::Node& node : nodes)
        {
            try
            {
                function(node);
            }
            catch (const SetupError& error)
            {
                throw SetupError(Locate(rank, node.id()), ": ", error.what());
            }
        }
    }

    /// As in ASTRA-sim, a group's name wins over dimensions.
    Communicator& GetCommunicator(const chakra::Node& node)
    {
        const std::string name = GetGroupName(node);
        return m_communicators
            .try_emplace({name,
                          name.empty() && Is(node, COLLECTIVE) ? GetInvolvedDimensions(node)
                                                               : std::vector<bool>()},
                         Communicator{m_communicators.size()})
            .first->second;
    }

    void Enrol(uint32_t rank, const chakra::Node& node)
    {
        if (node.has_inputs())
        {
            ReadListedGroups(node.inputs().values(), m_listed, m_dimensions);
        }
        if (Is(node, SEND) || Is(node, RECEIVE))
        {
            Communicator& communicator = GetCommunicator(node);
            (Is(node, SEND) ? communicator.senders : communicator.receivers).insert(rank);
        }
        if (!Is(node, COLLECTIVE))
        {
            return;
        }
        Communicator& communicator = GetCommunicator(node);
        if (communicator.callers.empty() || communicator.callers.back() < rank)
        {
            communicator.callers.push_back(rank);
        }
        if (const uint32_t call = m_calls[communicator.number]++;
            GetKind(node) == CollectiveKind::ALL_TO_ALL)
        {
            communicator.allToAllBytes[call][rank] =
                GetNumber(node, "comm_size", MAX_MESSAGE_BYTES);
        }
    }

    void AddRank(uint32_t rank)
    {
        const std::vector<chakra::Node> nodes = ReadNodes(m_files[rank]);
        std::unordered_map<uint64_t, Operations> operations;
        m_calls.clear();
        m_parts.clear();
        ForEach(rank, nodes, [&](const chakra::Node& node) {
            if (!operations.emplace(node.id(), AddNode(rank, node)).second)
            {
                throw SetupError("two nodes have this id");
            }
        });
        std::map<uint64_t, uint32_t> lastOfStream;
        ForEach(rank, nodes, [&](const chakra::Node& node) {
            const uint32_t own = operations.at(node.id()).first;
            if (const std::optional<uint64_t> stream =
                    Is(node, COLLECTIVE) ? FindNumber(node, "stream", UINT64_MAX) : std::nullopt)
            {
                if (lastOfStream.count(*stream) > 0)
                {
                    m_builder.Prefer(rank, own, lastOfStream[*stream]);
                }
                lastOfStream[*stream] = operations.at(node.id()).second;
            }
            for (const uint64_t id : node.data_dependencies())
            {
                if (operations.count(id) == 0)
                {
                    throw SetupError("it needs the data of node ",
                                     id,
                                     ", which is not in the file");
                }
                m_builder.Require(rank, own, operations.at(id).second);
            }
            // Captures record the nesting of calls here, which can run in circles.
            for (const uint64_t id : node.control_dependencies())
            {
                if (operations.count(id) == 0)
                {
                    m_hasStrayControl = true;
                }
                else if (operations.at(id).second < own)
                {
                    m_builder.Require(rank, own, operations.at(id).second);
                }
                else
                {
                    m_builder.Prefer(rank, own, operations.at(id).second);
                }
            }
        });
    }

    Operations AddNode(uint32_t rank, const chakra::Node& node)
    {
        if (Is(node, COLLECTIVE))
        {
            return AddCall(rank, node);
        }
        if (node.type() > COLLECTIVE)
        {
            throw SetupError("unknown type ", node.type());
        }
        const uint32_t operation = m_builder.Add(rank,
                                                 node.id(),
                                                 Is(node, SEND) || Is(node, RECEIVE)
                                                     ? TaskGraph::Task(MakeMessage(rank, node))
                                                     : MakeCompute(node));
        return {operation, operation};
    }

    ComputeTask MakeCompute(const chakra::Node& node) const
    {
        ComputeTask task{{ParseTimeIn(std::to_string(node.microseconds()), "us")},
                         {},
                         {},
                         IsOnCpu(node) ? 1 : 0};
        if (!IsOnCpu(node) && (node.microseconds() == 0 || m_system.prefersRoofline))
        {
            task.flops = static_cast<double>(FindNumber(node, "num_ops", UINT64_MAX).value_or(0));
            task.memoryBytes =
                static_cast<double>(FindNumber(node, "tensor_size", UINT64_MAX).value_or(0));
            task.durations[0] = task.flops + task.memoryBytes > 0 ? Time(0) : task.durations[0];
        }
        return task;
    }

    MessageTask MakeMessage(uint32_t rank, const chakra::Node& node)
    {
        const bool isSend = Is(node, SEND);
        const char* key = isSend ? "comm_dst" : "comm_src";
        const Communicator& communicator = GetCommunicator(node);
        std::optional<uint64_t> peer = FindNumber(node, key, MAX_RANKS);
        if (!peer)
        {
            const std::set<uint32_t>& peers =
                isSend ? communicator.receivers : communicator.senders;
            if (const std::size_t others = peers.size() - peers.count(rank); others != 1)
            {
                throw SetupError("it has no ",
                                 key,
                                 ", and ",
                                 others,
                                 " other ranks of its group ",
                                 isSend ? "receive" : "send",
                                 "; add comm_dst to each send and comm_src to each receive");
            }
            peer = *peers.begin() != rank ? *peers.begin() : *peers.rbegin();
        }
        // With no tag, only its group keeps a message apart from others.
        return {isSend,
                *peer,
                FindNumber(node, "comm_tag", UINT64_MAX)
                    .value_or(GetGroupName(node).empty() ? 0 : UINT64_MAX - communicator.number),
                GetNumber(node, "comm_size", MAX_MESSAGE_BYTES)};
    }

    void FindGroups(const chakra::Node& node, Communicator& communicator)
    {
        const std::string name = GetGroupName(node);
        const auto listed = m_listed.find(name);
        if (name.empty() || (name == "0" && listed == m_listed.end() && !m_system.groups.empty()))
        {
            const std::vector<bool> involved = GetInvolvedDimensions(node);
            if (!involved.empty() && m_system.dimensions.empty())
            {
                throw SetupError(R"(involved_dim leaves out a dimension, so the trace needs )"
                                 R"("dimensions", such as [8, 4], or "logicalTopology")");
            }
            communicator.axes = m_splitter.Choose(involved);
            communicator.groups = m_splitter.GetGroups(communicator.axes);
            return;
        }
        if (listed == m_listed.end() && !m_system.groups.empty())
        {
            throw SetupError("the file of groups has none named ", QuoteInput(name));
        }
        const std::vector<uint32_t>& members =
            listed != m_listed.end() ? listed->second : communicator.callers;
        if (std::multiset(members.begin(), members.end()) !=
            std::multiset(communicator.callers.begin(), communicator.callers.end()))
        {
            throw SetupError("the group ",
                             QuoteInput(name),
                             " lists ",
                             members.size(),
                             " ranks, which are not the ",
                             communicator.callers.size(),
                             " whose files use it; each rank needs its file");
        }
        communicator.groups = std::make_shared<RankLists>(RankLists{members});
        if (members.size() == m_files.size())
        {
            communicator.axes = m_splitter.Choose({});
        }
    }

    /// Where the ranks' sizes differ, each spreads its own evenly over the group.
    static void SizeAllToAll(const std::map<uint32_t, uint64_t>& bytesOfRank,
                             const std::vector<uint32_t>& members,
                             uint32_t rank,
                             CollectiveTask& task)
    {
        const auto getBytes = [&](uint32_t member) {
            return bytesOfRank.count(member) > 0 ? bytesOfRank.at(member) : task.call.bytes;
        };
        if (std::all_of(members.begin(), members.end(), [&](uint32_t member) {
                return getBytes(member) == task.call.bytes;
            }))
        {
            return;
        }
        task.takesArguments = true;
        if (rank == *std::min_element(members.begin(), members.end()))
        {
            std::vector<std::vector<uint64_t>> sizes;
            for (const uint32_t member : members)
            {
                sizes.emplace_back();
                for (uint32_t to = 0; to < members.size(); ++to)
                {
                    sizes.back().push_back(GetEvenPart(getBytes(member), members.size(), to));
                }
            }
            task.call = MakeUnevenAllToAll(std::move(sizes));
        }
    }

    CollectiveTask MakeCall(uint32_t rank, const chakra::Node& node, Communicator& communicator)
    {
        if (!communicator.groups)
        {
            FindGroups(node, communicator);
        }
        const RankLists& groups = *communicator.groups;
        const std::vector<uint32_t>& members =
            *std::find_if(groups.begin(),
                          groups.end() - 1,
                          [&](const std::vector<uint32_t>& group) {
                              return std::binary_search(group.begin(), group.end(), rank);
                          });
        m_hasLoneCalls = m_hasLoneCalls || members.size() == 1;
        CollectiveTask task{{GetKind(node)}, {}, communicator.groups};
        if (const auto known = m_dimensions.find(GetGroupName(node)); known != m_dimensions.end())
        {
            task.dimension = known->second;
        }
        Call& call = task.call;
        if (const uint64_t factor = call.kind == CollectiveKind::ALL_GATHER ? members.size() : 1;
            call.kind != CollectiveKind::BARRIER)
        {
            call.bytes = factor * GetNumber(node, "comm_size", MAX_MESSAGE_BYTES / factor);
        }
        if (HasRoot(call.kind))
        {
            const char* rootKey = call.kind == CollectiveKind::REDUCE ? "comm_dst" : "comm_src";
            const uint64_t root = FindNumber(node, rootKey, MAX_RANKS).value_or(members.front());
            call.root = std::find(members.begin(), members.end(), root) - members.begin();
        }
        if (const uint32_t number = m_calls[communicator.number]++;
            call.kind == CollectiveKind::ALL_TO_ALL)
        {
            SizeAllToAll(communicator.allToAllBytes[number], members, rank, task);
        }
        call.Check(members.size());
        return task;
    }

    Operations AddCall(uint32_t rank, const chakra::Node& node)
    {
        Communicator& communicator = GetCommunicator(node);
        const CollectiveTask whole = MakeCall(rank, node, communicator);
        std::vector<CallSplitter::Part> parts = m_splitter.Split(whole, communicator.axes);
        const auto addJoint = [&] {
            return m_builder.Add(rank, node.id(), ComputeTask{{Time(0)}});
        };
        const uint32_t start = parts.size() > 1 ? addJoint() : 0;
        uint32_t last = 0;
        for (CallSplitter::Part& part : parts)
        {
            part.task.matchKey = communicator.number << 32 | m_parts[communicator.number]++;
            last = m_builder.Add(rank, node.id(), std::move(part.task));
            for (const uint32_t earlier : part.after)
            {
                m_builder.Require(rank, last, start + 1 + earlier);
            }
        }
        if (parts.size() == 1)
        {
            return {last, last};
        }
        const uint32_t end = addJoint();
        for (uint32_t part = start + 1; part < end; ++part)
        {
            m_builder.Require(rank, part, start);
            m_builder.Require(rank, end, part);
        }
        return {start, end};
    }

    std::vector<std::filesystem::path> m_files;
    const AstraSystem& m_system;
    std::map<std::string, std::vector<uint32_t>> m_listed; ///< The groups whose ranks are given.
    std::map<std::string, Dimension> m_dimensions;
    CallSplitter m_splitter;
    TraceBuilder m_builder;
    std::map<std::pair<std::string, std::vector<bool>>, Communicator> m_communicators;
    std::map<uint64_t, uint32_t> m_calls; ///< How many of each communicator the rank has made.
    std::map<uint64_t, uint32_t> m_parts; ///< Likewise, of their parts.
    bool m_hasLoneCalls{false};
    bool m_hasStrayControl{false};
};

/// A gap in the numbers would end the trace early.
void
RefuseLaterFiles(const std::filesystem::path& prefix, std::size_t count)
{
    const std::string start = prefix.filename().string() + ".";
    std::error_code error;
    for (const auto& entry :
         std::filesystem::directory_iterator(prefix.has_parent_path() ? prefix.parent_path() : ".",
                                             error))
    {
        const std::string name = entry.path().filename().string();
        const std::size_t end = name.find_first_not_of("0123456789", start.size());
        if (name.rfind(start, 0) == 0 && end != std::string::npos && end > start.size() &&
            (name.substr(end) == ".et" || name.substr(end) == ".et.gz") &&
            ParseNumber(name.substr(start.size(), end - start.size())) > count)
        {
            throw SetupError(prefix.string(), ".", count, ".et is missing, though there is ", name);
        }
    }
}

} // namespace

WorkloadTrace
ReadChakraFiles(const std::filesystem::path& prefix,
                std::vector<std::string>& warnings,
                const AstraSystem& system)
{
    std::vector<std::filesystem::path> files = ListChakraFiles(prefix);
    if (files.empty())
    {
        throw SetupError(prefix.string(),
                         ".0.et: there is no such file; give the path up to the rank's number",
                         prefix.extension() == ".json"
                             ? ", after turning PyTorch's JSON into such files with "
                               "chakra_trace_link and chakra_converter"
                             : "");
    }
    RefuseLaterFiles(prefix, files.size());
    return ChakraReader(std::move(files), system).Read(warnings);
}

#else

WorkloadTrace
ReadChakraFiles(const std::filesystem::path& prefix,
                std::vector<std::string>& /* warnings */,
                const AstraSystem& /* system */)
{
    throw SetupError(prefix.string(),
                     ": Chakra traces need a build with protobuf (Debian: libprotobuf-dev and "
                     "protobuf-compiler)");
}

#endif

} // namespace ns3::rdma
