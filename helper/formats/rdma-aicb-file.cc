// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-aicb-file.h"

#include "rdma-aicb-graph.h"
#include "rdma-record-reader.h"
#include "rdma-units.h"

#include <boost/algorithm/string.hpp>
#include <cmath>

namespace ns3::rdma
{

namespace
{

constexpr uint64_t MAX_ROWS = 1'000'000;
constexpr std::size_t ROW_FIELDS = 12;

/// Which ranks share a layer, and which share its weights.
enum class RowLayout : uint8_t
{
    ALL,          ///< All do both.
    TENSOR_GROUP, ///< The first line gives the size of the former.
    DATA,
    MODEL,
    MODEL_INNERMOST, ///< The first dimension shares layers, and the others weights.
    DATA_INNERMOST,
    BY_ROW,
};

struct RowPolicy
{
    RowOrder order;
    RowLayout layout;
};

RowPolicy
ReadPolicy(const std::string& word)
{
    static const std::map<std::string, RowPolicy> POLICIES{
        {"MICRO", {RowOrder::CALLS_ONLY, RowLayout::ALL}},
        {"DATA", {RowOrder::DATA, RowLayout::DATA}},
        {"MODEL", {RowOrder::MODEL, RowLayout::MODEL}},
        {"DISTRIBUTED_INFERENCE", {RowOrder::FORWARD_ONLY, RowLayout::MODEL}},
        {"HYBRID_DATA_MODEL", {RowOrder::MODEL, RowLayout::MODEL_INNERMOST}},
        {"HYBRID_MODEL_DATA", {RowOrder::MODEL, RowLayout::DATA_INNERMOST}},
        {"HYBRID_CUSTOMIZED", {RowOrder::MODEL, RowLayout::BY_ROW}},
        {"HYBRID_DLRM", {RowOrder::DLRM, RowLayout::DATA}},
        {"HYBRID_DLRM_ENHANCED", {RowOrder::DLRM, RowLayout::DATA}},
        {"HYBRID_TRANSFORMER", {RowOrder::TRANSFORMER, RowLayout::TENSOR_GROUP}},
        {"HYBRID_TRANSFORMER_FWD_IN_BCKWD", {RowOrder::TRANSFORMER, RowLayout::TENSOR_GROUP}}};
    const auto policy = POLICIES.find(boost::to_upper_copy(word));
    if (policy == POLICIES.end())
    {
        throw SetupError("expected a policy such as MICRO, DATA, MODEL or HYBRID_TRANSFORMER, but "
                         "found ",
                         QuoteInput(word));
    }
    return policy->second;
}

/// The words of the first line, each with the numbers that follow it.
class PolicyLine
{
  public:
    explicit PolicyLine(const std::vector<std::string>& words)
    {
        std::vector<std::string> parts;
        boost::split(parts,
                     boost::to_lower_copy(boost::join(words, " ")),
                     boost::is_any_of(" :"),
                     boost::token_compress_on);
        std::vector<std::string>* values = &m_values["policy"];
        for (auto part = parts.begin() + 1; part != parts.end(); ++part)
        {
            if (StartsWithNumber(*part))
            {
                values->push_back(*part);
            }
            else
            {
                values = &m_values[*part];
            }
        }
    }

    /// @return A key's numbers, of which it must have one; or none if it is not there.
    std::vector<std::string> Take(const std::string& key)
    {
        const auto entry = m_values.extract(key);
        if (entry && entry.mapped().empty() && key != "policy")
        {
            throw SetupError(key, " needs a number");
        }
        return entry ? entry.mapped() : std::vector<std::string>();
    }

    std::optional<uint32_t> TakeCount(const std::string& key, uint64_t least = 1)
    {
        const std::vector<std::string> values = Take(key);
        return values.empty() ? std::nullopt
                              : std::optional<uint32_t>(ParseCount(values[0], least, MAX_RANKS));
    }

    /// @return The rows of a list that starts with its length.
    std::set<uint32_t> TakeRows(const std::string& key)
    {
        const std::vector<std::string> values = Take(key);
        if (!values.empty() && ParseCount(values[0], 0, MAX_ROWS) + 1 != values.size())
        {
            throw SetupError(key, " declares ", values[0], " rows, but lists ", values.size() - 1);
        }
        std::set<uint32_t> rows;
        for (std::size_t i = 1; i < values.size(); ++i)
        {
            rows.insert(ParseCount(values[i], 0, MAX_ROWS));
        }
        return rows;
    }

    /// @return The keys with numbers that were not taken.
    std::vector<std::string> ListRest() const
    {
        std::vector<std::string> keys;
        for (const auto& [key, values] : m_values)
        {
            if (!values.empty() && key != "policy")
            {
                keys.push_back(key);
            }
        }
        return keys;
    }

  private:
    std::map<std::string, std::vector<std::string>> m_values;
};

class AicbReader
{
  public:
    AicbReader(const std::filesystem::path& path,
               const AicbFileOptions& options,
               std::vector<std::string>& warnings)
        : m_reader(path),
          m_name(path.filename().string()),
          m_options(options),
          m_warnings(warnings)
    {
    }

    WorkloadTrace Read(std::optional<uint32_t> ranks)
    {
        return m_reader.Parse([&] {
            m_reader.Next();
            ReadFirstLine(ranks);
            CallSplitter splitter(m_options.system, m_ranks);
            ReadRows();
            CheckRowNumbers();
            SettleCalls();
            return WorkloadTrace{MakeRowGraphs(m_workload, m_ranks, splitter),
                                 m_policy.layout == RowLayout::TENSOR_GROUP ? m_tensor : 1,
                                 1,
                                 m_leftOut};
        });
    }

  private:
    using Pass = RowWorkload::Pass;

    template <typename... Parts>
    void LeaveOut(const Parts&... parts)
    {
        m_leftOut.push_back(Concat(m_name, ": ", parts...));
    }

    void FindRankCount(std::optional<uint32_t> given, std::optional<uint32_t> declared)
    {
        uint64_t inDimensions = 1;
        for (const uint64_t size : m_options.system.dimensions)
        {
            inDimensions = std::min<uint64_t>(inDimensions * size, MAX_RANKS + 1);
        }
        if (!given && !declared && (inDimensions == 1 || inDimensions > MAX_RANKS))
        {
            throw SetupError(R"(the file has no all_gpus, so the job needs "hosts")");
        }
        m_ranks = given.value_or(declared.value_or(inDimensions));
        if (declared.value_or(m_ranks) != m_ranks)
        {
            m_warnings.push_back(
                Concat(m_name, ": it was made for ", *declared, " GPUs, and runs on ", m_ranks));
        }
    }

    void ReadFirstLine(std::optional<uint32_t> ranks)
    {
        const std::vector<std::string>& words = m_reader.GetWords();
        m_policy = ReadPolicy(words.empty() ? "" : words[0]);
        m_workload.order = m_policy.order;
        PolicyLine line(words);
        FindRankCount(ranks, line.TakeCount("all_gpus"));
        if (m_policy.order == RowOrder::DLRM)
        {
            const std::optional<uint32_t> bare = line.TakeCount("policy", 0);
            m_workload.lastBottomRow =
                line.TakeCount("dlrm_last_bottom_layer", 0).value_or(bare.value_or(0));
        }
        if (m_policy.layout == RowLayout::TENSOR_GROUP)
        {
            ReadParallelism(line);
        }
        if (boost::iends_with(words[0], "_FWD_IN_BCKWD"))
        {
            m_workload.checkpoints = line.TakeRows("checkpoints");
            m_workload.recomputers = line.TakeRows("checkpoint_initiates");
        }
        if (const std::vector<std::string> rest = line.ListRest(); !rest.empty())
        {
            LeaveOut(boost::join(rest, ", "), ": this policy has no use for them");
        }
    }

    void ReadParallelism(PolicyLine& line)
    {
        const uint32_t stages = m_workload.stages = line.TakeCount("pp").value_or(1);
        m_tensor =
            line.TakeCount("model_parallel_npu_group").value_or(std::max(m_ranks / stages, 1U));
        m_experts =
            line.TakeCount("ep").value_or(line.TakeCount("expert_parallel_npu_group").value_or(1));
        m_workload.virtualStages = std::max(line.TakeCount("vpp", 0).value_or(1), 1U);
        m_workload.microBatches = std::max(line.TakeCount("ga", 0).value_or(1), 1U);
        m_workload.isInference = line.TakeCount("mode", 0) == 1U;
        if (const std::vector<std::string> bytes = line.Take("pp_comm"); !bytes.empty())
        {
            const long double number = std::ceil(ParseNumber(bytes[0]));
            if (number < 0 || number > MAX_MESSAGE_BYTES)
            {
                throw SetupError("pp_comm is not a size from 0 to 1 PiB");
            }
            m_workload.stageBytes = stages > 1 ? static_cast<uint64_t>(number) : 0;
        }
        if (m_ranks % (uint64_t{m_tensor} * stages) != 0)
        {
            throw SetupError(m_ranks,
                             " ranks are no multiple of the tensor parallelism ",
                             m_tensor,
                             " times the pipeline stages ",
                             stages);
        }
    }

    CallSplitter::Axis FindGroups(RowLayout layout, bool isForWeights) const
    {
        uint32_t inner = m_tensor;
        if (layout == RowLayout::MODEL_INNERMOST || layout == RowLayout::DATA_INNERMOST)
        {
            if (m_options.system.dimensions.empty())
            {
                throw SetupError(R"(this policy divides the dimensions, so the trace needs )"
                                 R"("dimensions", such as [8, 4], or "logicalTopology")");
            }
            inner = m_options.system.dimensions.front();
        }
        else if (layout != RowLayout::TENSOR_GROUP)
        {
            const bool isAll =
                layout == RowLayout::ALL || isForWeights == (layout == RowLayout::DATA);
            return {isAll ? m_ranks : 1, 1};
        }
        return isForWeights == (layout == RowLayout::DATA_INNERMOST)
                   ? CallSplitter::Axis{inner, 1}
                   : CallSplitter::Axis{m_ranks / m_workload.stages / inner, inner};
    }

    /// In training, experts divide the data groups. In inference they divide all GPUs of a stage.
    CallSplitter::Axis FindExpertGroups(bool areReplicas) const
    {
        const uint32_t stride = m_workload.isInference ? 1 : m_tensor;
        const uint32_t all = m_ranks / m_workload.stages / stride;
        if (all % m_experts != 0)
        {
            throw SetupError("the expert parallelism ",
                             m_experts,
                             " does not divide the ",
                             m_workload.isInference ? "GPUs of a stage, " : "data parallelism ",
                             all);
        }
        return areReplicas ? CallSplitter::Axis{all / m_experts, stride * m_experts}
                           : CallSplitter::Axis{m_experts, stride};
    }

    Pass ReadPass(std::size_t first, RowLayout layout, bool isForWeights)
    {
        static const std::map<std::string, CollectiveKind> KINDS{
            {"ALLREDUCE", CollectiveKind::ALL_REDUCE},
            {"ALLGATHER", CollectiveKind::ALL_GATHER},
            {"REDUCESCATTER", CollectiveKind::REDUCE_SCATTER},
            {"ALLTOALL", CollectiveKind::ALL_TO_ALL},
            {"BROADCAST", CollectiveKind::BROADCAST}};
        const std::vector<std::string>& words = m_reader.GetWords();
        const Time compute = ParseTimeIn(words[first], "ns");
        const std::string name = boost::to_upper_copy(words[first + 1]);
        uint64_t bytes = ParseCount(words[first + 2], 0, MAX_MESSAGE_BYTES);
        if (name == "NONE")
        {
            return {compute};
        }
        const std::string suffix = name.substr(std::min(name.find('_'), name.size()));
        const auto kind = KINDS.find(name.substr(0, name.find('_')));
        if (kind == KINDS.end() || !(suffix.empty() || suffix == "_EP" || suffix == "_DP_EP"))
        {
            throw SetupError("unknown collective ", QuoteInput(words[first + 1]));
        }
        const CallSplitter::Axis groups = suffix.empty() ? FindGroups(layout, isForWeights)
                                                         : FindExpertGroups(suffix == "_DP_EP");
        if (kind->second == CollectiveKind::ALL_GATHER &&
            (m_options.isAstraSim ||
             (m_policy.layout != RowLayout::TENSOR_GROUP && m_policy.layout != RowLayout::ALL)))
        {
            bytes = groups.size * ParseCount(words[first + 2], 0, MAX_MESSAGE_BYTES / groups.size);
        }
        if (suffix.empty() && !isForWeights && layout == RowLayout::TENSOR_GROUP && m_tensor == 1)
        {
            m_loneKinds.insert(kind->second);
        }
        const Dimension dimension = suffix == "_EP"                      ? Dimension::EXPERT
                                    : layout == RowLayout::ALL           ? Dimension::OTHER
                                    : isForWeights || suffix == "_DP_EP" ? Dimension::DATA
                                                                         : Dimension::TENSOR;
        return {compute, Call{kind->second, bytes}, groups, dimension};
    }

    RowWorkload::Row ReadRow()
    {
        const std::vector<std::string>& words = m_reader.GetWords();
        const std::size_t fields = ROW_FIELDS + (m_policy.layout == RowLayout::BY_ROW ? 1 : 0);
        if (words.size() < fields || (words.size() > fields && StartsWithNumber(words[fields])))
        {
            throw SetupError("a row has ", fields, " fields, but this has ", words.size());
        }
        m_namesDependencies = m_namesDependencies || ParseNumber(words[1]) != -1;
        const RowLayout layout =
            m_policy.layout == RowLayout::BY_ROW ? ReadPolicy(words[ROW_FIELDS]).layout
            : m_policy.order == RowOrder::DLRM && m_workload.rows.empty() ? RowLayout::ALL
                                                                          : m_policy.layout;
        if (m_policy.layout == RowLayout::BY_ROW &&
            (layout == RowLayout::BY_ROW || layout == RowLayout::TENSOR_GROUP))
        {
            throw SetupError("a row cannot have the policy ", words[ROW_FIELDS]);
        }
        return {boost::to_lower_copy(words[0]),
                ReadPass(2, layout, false),
                ReadPass(5, layout, false),
                ReadPass(8, layout, true),
                ParseTimeIn(words[11], "ns")};
    }

    void ReadRows()
    {
        m_reader.Next();
        m_reader.RequireFields(1, "number_of_rows");
        const uint64_t declared = ParseCount(m_reader.GetWords()[0], 1, MAX_ROWS);
        while (m_workload.rows.size() < declared)
        {
            if (!m_reader.Next())
            {
                throw SetupError("line 2 declares ",
                                 declared,
                                 " rows, but the file ends after ",
                                 m_workload.rows.size());
            }
            m_workload.rows.push_back(ReadRow());
            m_lines.push_back(m_reader.GetLine());
        }
        const std::size_t known = m_warnings.size();
        m_reader.WarnOfSurplus(declared, "rows", m_warnings, 1);
        m_leftOut.insert(m_leftOut.end(), m_warnings.begin() + known, m_warnings.end());
        if (m_namesDependencies)
        {
            LeaveOut("the second field of its rows, which SimAI and ASTRA-sim do not use either");
        }
    }

    void CheckRowNumbers() const
    {
        const std::size_t count = m_workload.rows.size();
        if (m_policy.order == RowOrder::DLRM && m_workload.lastBottomRow + 1 >= count)
        {
            throw SetupError("line 1 leaves no row above the last bottom layer");
        }
        for (const uint32_t row : m_workload.recomputers)
        {
            if (row >= count || m_workload.checkpoints.empty() ||
                *m_workload.checkpoints.begin() > row)
            {
                throw SetupError(
                    "line 1 has row ",
                    row,
                    " recompute, but there is no such row, or no checkpoint before it");
            }
        }
    }

    /// Takes out the calls that send nothing.
    void SettleCalls()
    {
        // Tensor groups gather only what they scatter again, so lone gathers are ZeRO-3's.
        const bool gathersWeights = m_loneKinds.count(CollectiveKind::ALL_GATHER) > 0 &&
                                    m_loneKinds.count(CollectiveKind::REDUCE_SCATTER) == 0;
        std::vector<uint64_t> lines;
        for (std::size_t i = 0; i < m_workload.rows.size(); ++i)
        {
            RowWorkload::Row& row = m_workload.rows[i];
            for (Pass* pass : {&row.forward, &row.inputs, &row.weights})
            {
                if (gathersWeights && pass->call && pass->groups.size == 1 &&
                    pass->call->kind == CollectiveKind::ALL_GATHER && pass != &row.weights)
                {
                    pass->groups = FindGroups(RowLayout::TENSOR_GROUP, true);
                    pass->dimension = Dimension::DATA;
                }
                if (pass->call && pass->groups.size == 1)
                {
                    pass->call.reset();
                    lines.push_back(m_lines[i]);
                }
            }
        }
        if (!lines.empty())
        {
            LeaveOut("calls whose group has one rank send nothing: ",
                     lines.size(),
                     ", the first in line ",
                     lines.front());
            m_warnings.push_back(m_leftOut.back());
        }
        if (m_policy.order == RowOrder::MODEL && m_workload.rows[0].inputs.call)
        {
            m_workload.rows[0].inputs.call.reset();
            LeaveOut("the first row's call for inputs, since no layer comes before it");
        }
        if (m_policy.order == RowOrder::CALLS_ONLY || m_policy.order == RowOrder::FORWARD_ONLY)
        {
            LeaveOut(m_policy.order == RowOrder::CALLS_ONLY ? "compute" : "the backward pass",
                     ", which this policy does not run");
        }
    }

    RecordReader m_reader;
    std::string m_name;
    const AicbFileOptions& m_options;
    std::vector<std::string>& m_warnings;
    std::vector<std::string> m_leftOut;
    RowPolicy m_policy{};
    RowWorkload m_workload;
    std::vector<uint64_t> m_lines; ///< By row.
    uint32_t m_ranks{1};
    uint32_t m_tensor{1};
    uint32_t m_experts{1};
    std::set<CollectiveKind> m_loneKinds; ///< Of the calls of tensor groups that have one rank.
    bool m_namesDependencies{false};
};

} // namespace

WorkloadTrace
ReadAicbFile(const std::filesystem::path& path,
             std::optional<uint32_t> ranks,
             std::vector<std::string>& warnings,
             const AicbFileOptions& options)
{
    return AicbReader(path, options, warnings).Read(ranks);
}

} // namespace ns3::rdma
