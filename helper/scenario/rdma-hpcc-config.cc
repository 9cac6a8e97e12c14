// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-hpcc-config.h"

#include "rdma-fork-configs.h"
#include "rdma-json-document.h"

#include "ns3/rdma-config-file.h"
#include "ns3/rdma-longest-paths.h"
#include "ns3/rdma-record-reader.h"

#include <boost/algorithm/string.hpp>
#include <boost/json/serialize.hpp>
#include <iomanip>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

enum CcMode : uint64_t
{
    NO_CONTROL = 0,
    DCQCN = 1,
    HPCC = 3,
    TIMELY = 7,
    DCTCP = 8,
    HPCC_PINT = 10,
    ASTRA_SIM_NO_CONTROL = 12,
};

/// @return Whether a key only asks for a log or a trace.
bool
IsAboutOutput(const std::string& key)
{
    static const std::set<std::string> SIGNS{"MON",
                                             "MONITOR",
                                             "MONITORING",
                                             "OUTPUT",
                                             "TRACE",
                                             "LOG"};
    std::vector<std::string> parts;
    boost::split(parts, key, boost::is_any_of("_"));
    // Despite its name, ConWeave writes FLOW_INPUT_FILE. Forks name their outputs after the other.
    return key == "FLOW_INPUT_FILE" || key == "FLOW_FILE_NAME" ||
           std::any_of(parts.begin(), parts.end(), [](const std::string& part) {
               return SIGNS.count(part) > 0;
           });
}

/// Builds the scenario. Where a key is missing, its fallback is that simulator's.
class Translator
{
  public:
    explicit Translator(const std::filesystem::path& path)
        : m_path(path),
          m_config(path),
          m_isNs3Rdma(m_config.Has("KMAX")),
          m_isConWeave(m_config.IsUnused("FLOWGEN_START_TIME") ||
                       m_config.IsUnused("FLOWGEN_STOP_TIME"))
    {
    }

    json::object Translate(const ScenarioOverrides& overrides)
    {
        m_payload = m_config.GetCount("PACKET_PAYLOAD_SIZE", 1000, 1, wire::MAX_MTU);
        m_root["mtu"] = m_payload;
        const auto names = [&](const char* section) {
            return std::any_of(overrides.keys.begin(), overrides.keys.end(), [&](const auto& key) {
                return boost::istarts_with(key.first, section);
            });
        };
        TranslateFiles(names("topology"), names("jobs"));
        TranslateStop();
        TranslateLinks();
        TranslateSwitches();
        TranslateMarking();
        TranslateNics();
        TranslateRateControl();
        TranslateBalancing();
        m_root["attributes"] = m_attributes;
        TranslateForks(names("congestionControl"));
        SettleUnusedKeys();
        return m_root;
    }

    bool UsesLongestPath()
    {
        return m_config.GetFlag("GLOBAL_T", true);
    }

    /// @return The warnings, with one for rates of switch ports that the ECN maps leave out.
    std::vector<std::string> GetWarnings(const Topology& topology)
    {
        for (const TopologyLink& link : topology.GetLinks())
        {
            if (const auto gap = m_mapGaps.find(link.rate.GetBitRate());
                gap != m_mapGaps.end() && !topology.IsNvLink(link))
            {
                throw SetupError(gap->second);
            }
            if (!m_markedRates.empty() && !topology.IsNvLink(link) &&
                m_markedRates.insert(link.rate.GetBitRate()).second)
            {
                Warn("KMIN_MAP",
                     Concat("there is no entry for ",
                            link.rate.GetBitRate(),
                            " b/s, so thresholds for that rate are derived"));
            }
        }
        return m_warnings;
    }

    const std::vector<std::string>& GetLeftOut() const
    {
        return m_leftOut;
    }

  private:
    void LeaveOut(const std::vector<std::string>& keys, const std::string& cause)
    {
        if (!keys.empty())
        {
            m_leftOut.push_back(
                Concat(m_path.filename().string(), ": ", boost::join(keys, ", "), ": ", cause));
        }
    }

    [[noreturn]] void Refuse(const std::string& key, const std::string& cause) const
    {
        throw SetupError(m_path.string(),
                         ", line ",
                         m_config.Peek(key).first,
                         ": ",
                         key,
                         ": ",
                         cause);
    }

    /// Forks add keys for schemes of their own. One that is switched on cannot be left out.
    void SettleUnusedKeys()
    {
        std::vector<std::string> outputs;
        std::vector<std::string> off;
        std::vector<std::string> unknown;
        for (const std::string& key : m_config.GetUnused())
        {
            const std::vector<std::string> values = m_config.Peek(key).second;
            const bool hasNumber = !values.empty() && StartsWithNumber(values[0]);
            const bool isProse = !boost::all(key, boost::is_alnum() || boost::is_any_of("_")) ||
                                 !(hasNumber || boost::contains(key, "_"));
            if (boost::starts_with(key, "CONWEAVE_") && m_root.at("loadBalancing") != "conweave")
            {
                m_passed.push_back(key);
            }
            else if (IsAboutOutput(key))
            {
                outputs.push_back(key);
            }
            else if (hasNumber && values[0].find_first_not_of("0.") == std::string::npos)
            {
                off.push_back(key);
            }
            else if (!isProse)
            {
                unknown.push_back(key);
            }
        }
        LeaveOut(m_passed, "no effect with these settings");
        LeaveOut(outputs, "such output is not written");
        LeaveOut(off, "not known, and zero");
        if (!unknown.empty())
        {
            const std::string others =
                boost::join(std::vector(unknown.begin() + 1, unknown.end()), ", ");
            Refuse(unknown.front(),
                   Concat("this key is not known, and could change the results; remove it to run "
                          "without it",
                          others.empty() ? "" : ". So are ",
                          others));
        }
    }

    void Warn(const std::string& key, const std::string& text)
    {
        m_warnings.push_back(Concat(m_path.string(), ": ", key, ": ", text));
    }

    /// Takes keys that would have no effect in that simulator either.
    void Pass(std::initializer_list<const char*> keys)
    {
        for (const char* key : keys)
        {
            if (m_config.IsUnused(key) && m_config.Has(key))
            {
                m_passed.emplace_back(key);
            }
        }
    }

    void Set(const std::string& attribute, json::value value)
    {
        m_attributes["ns3::rdma::" + attribute] = std::move(value);
    }

    /// Sets an attribute to a key's value with a unit, if there is either it or a fallback.
    void Copy(const std::string& key,
              const std::string& attribute,
              const std::string& fallback = "",
              const std::string& unit = "")
    {
        if (fallback.empty() && !m_config.Has(key))
        {
            return;
        }
        m_config.Parse(key, fallback, [&](const std::string& text) {
            ParseAttribute("ns3::rdma::" + attribute, text + unit);
            Set(attribute, json::value(text + unit));
        });
    }

    /// Its paths start from the working folder. A config that was moved has its files near it.
    std::string FindInput(const std::string& key)
    {
        const std::filesystem::path named = m_config.GetText(key, "");
        const std::filesystem::path folder = m_path.parent_path();
        std::vector<std::filesystem::path> found;
        for (const std::filesystem::path& place : {named,
                                                   folder / named,
                                                   (folder / "..").lexically_normal() / named,
                                                   folder / named.filename()})
        {
            if (std::error_code error; std::filesystem::exists(place, error))
            {
                found.push_back(place);
            }
        }
        if (std::error_code error;
            found.size() > 1 && !std::filesystem::equivalent(found[0], found[1], error))
        {
            Warn(
                key,
                Concat("this is taken to be ", found[0].string(), ", and not ", found[1].string()));
        }
        return found.empty() ? named : found[0];
    }

    void TranslateFiles(bool namesTopology, bool namesJobs)
    {
        m_root["topology"] = json::object{{"kind", "file"}};
        if (!m_config.Has("TOPOLOGY_FILE") && !namesTopology)
        {
            throw SetupError(
                m_path.string(),
                ": TOPOLOGY_FILE is missing; add it, or give --set=topology.path=FILE");
        }
        if (m_config.Has("TOPOLOGY_FILE"))
        {
            m_root["topology"].as_object()["path"] = FindInput("TOPOLOGY_FILE");
        }
        // ASTRA-sim's and SimAI's configs name a flow file, though their work comes from a trace.
        const std::string flows = m_config.Has("FLOW_FILE") ? FindInput("FLOW_FILE") : "";
        if (std::error_code error;
            !flows.empty() && namesJobs && !std::filesystem::exists(flows, error))
        {
            LeaveOut({"FLOW_FILE"}, "there is no such file, and the work is that of the jobs");
        }
        else if (!flows.empty())
        {
            m_root["flows"] = {{"file", flows},
                               {"dialect", m_isNs3Rdma ? "ns3-rdma" : "auto"},
                               {"packetSize", m_payload},
                               {"usePorts", true}};
        }
        const auto getName = [&](const std::string& key, const std::string& fallback) {
            return std::filesystem::path(m_config.GetText(key, fallback)).filename().string();
        };
        m_root["hpccOutput"] = {{"fct", getName("FCT_OUTPUT_FILE", "fct.txt")},
                                {"pfc", getName("PFC_OUTPUT_FILE", "pfc.txt")},
                                {"nodeNumbers", m_isConWeave}};
        if (m_config.Has("TCP_FLOW_FILE"))
        {
            const std::string tcp = FindInput("TCP_FLOW_FILE");
            if (std::error_code error; std::filesystem::exists(tcp, error))
            {
                if (RecordReader reader(tcp); reader.Next() && reader.GetWords()[0] != "0")
                {
                    Refuse(
                        "TCP_FLOW_FILE",
                        R"(its flows are not read; list them in a scenario, with "transport": "tcp")");
                }
            }
        }
        Pass({"DATA_RATE", "LINK_DELAY", "PAUSE_TIME", "LOAD", "APP_START_TIME", "APP_STOP_TIME"});
        m_root["seed"] = m_config.GetCount("RANDOM_SEED", 1);
    }

    Time ReadSeconds(const std::string& key, const std::string& fallback)
    {
        return m_config.Parse(key, fallback, [](const std::string& text) {
            return ParseTimeIn(text, "s");
        });
    }

    void TranslateStop()
    {
        if (m_isConWeave && !m_config.Has("SIMULATOR_STOP_TIME"))
        {
            const Time stop = ReadSeconds("FLOWGEN_STOP_TIME", "2.5") + Seconds(10);
            m_root["stop"] = Concat(stop.GetNanoSeconds(), "ns");
        }
        // A stop time past any run stands for none.
        else if (m_config.Parse("SIMULATOR_STOP_TIME", "3.01", ParseNumber) <=
                 Days(MAX_INPUT_DAYS).GetSeconds())
        {
            ReadSeconds("SIMULATOR_STOP_TIME", "3.01");
            m_root["stop"] = m_config.GetText("SIMULATOR_STOP_TIME", "3.01") + "s";
        }
        Pass({"FLOWGEN_STOP_TIME"});
    }

    void TranslateLinks()
    {
        Set("Port::HeaderSize", 48);
        Set("Port::TimeStep", "1ns");
        Copy("ERROR_RATE_PER_LINK", "Link::LossRate");
        const int64_t start = ReadSeconds("FLOWGEN_START_TIME", "2").GetMicroSeconds();
        m_config.ParseAll(
            "LINK_DOWN",
            {"0", "0", "0"},
            [&](const std::vector<std::string>& values) {
                if (values.size() < 3)
                {
                    throw SetupError("expected \"microseconds a b\"");
                }
                if (const uint64_t after = ParseCount(values[0], 0, UINT32_MAX); after > 0)
                {
                    const json::array ends{ParseCount(values[1], 0, UINT32_MAX),
                                           ParseCount(values[2], 0, UINT32_MAX)};
                    m_root["faults"].emplace_array().push_back(
                        json::object{{"at", Concat(start + after, "us")}, {"linkDown", ends}});
                    Set("FaultInjector::RerouteDelay", "0s");
                }
            });
    }

    void TranslateSwitches()
    {
        m_root["flowControl"] = m_config.GetFlag("ENABLE_PFC", true) ? "pfc" : "none";
        Set("Switch::BufferSize", m_config.Parse("BUFFER_SIZE", "16", [](const std::string& text) {
            if (const long double size = ParseNumber(text); size < 0x1p-10L || size > 0x1p30L)
            {
                throw SetupError(QuoteInput(text), " is not a buffer's size in MiB");
            }
            return ParseSize(text + "MiB");
        }));
        Set("Switch::ReservedSize", 4096);
        Set("Pfc::HeadroomDelays", m_isConWeave ? 2 : 3);
        Set("Pfc::ResumeBytes", 3072);
        Set("Pfc::HostAcksIgnorePause", m_config.GetFlag("ACK_HIGH_PRIO", false));
        if (!m_config.GetFlag("USE_DYNAMIC_PFC_THRESHOLD", true))
        {
            m_root["bufferPolicy"] = "static-threshold";
            Set("Switch::ReservedSize", 0);
            Set("Pfc::ResumeBytes", 2060);
        }
    }

    std::map<uint64_t, long double> ReadMap(const std::string& key)
    {
        return m_config.ParseAll(key, {"0"}, [&](const std::vector<std::string>& values) {
            const uint64_t count = ParseCount(values[0], 0, UINT32_MAX);
            if (values.size() <= 2 * count)
            {
                throw SetupError("it declares ",
                                 count,
                                 " pairs, but has ",
                                 values.size() - 1,
                                 " values");
            }
            if (values.size() > 2 * count + 1 && StartsWithNumber(values[2 * count + 1]))
            {
                LeaveOut({key}, Concat("the values after the ", count, " pairs that it declares"));
            }
            std::map<uint64_t, long double> byRate;
            for (uint64_t i = 0; i < count; ++i)
            {
                byRate[ParseCount(values[2 * i + 1], 1, MAX_LINK_RATE)] =
                    ParseNumber(values[2 * i + 2]);
            }
            return byRate;
        });
    }

    void TranslateMarking()
    {
        m_root["egressMarking"] = m_config.GetFlag("ENABLE_QCN", true) ? "ecn" : "none";
        Copy("KMIN", "EcnMarker::MinBytes", "", "KB");
        Copy("KMAX", "EcnMarker::MaxBytes", "", "KB");
        Copy("PMAX", "EcnMarker::MaxProbability");
        const auto highs = ReadMap("KMAX_MAP");
        const auto chances = ReadMap("PMAX_MAP");
        std::string byRate;
        for (const auto& [rate, low] : ReadMap("KMIN_MAP"))
        {
            if (highs.count(rate) == 0 || chances.count(rate) == 0 || low < 0 ||
                highs.at(rate) < low || chances.at(rate) < 0 || chances.at(rate) > 1)
            {
                m_mapGaps[rate] =
                    Concat(m_path.string(),
                           ", line ",
                           m_config.Peek("KMIN_MAP").first,
                           ": for ",
                           rate,
                           " b/s of KMIN_MAP, KMAX_MAP needs a value that is no less, and "
                           "PMAX_MAP one from 0 to 1");
                continue;
            }
            byRate += Concat(std::setprecision(12),
                             byRate.empty() ? "" : "  ",
                             rate,
                             " ",
                             1000 * low,
                             " ",
                             1000 * highs.at(rate),
                             " ",
                             chances.at(rate));
            m_markedRates.insert(rate);
        }
        Set("EcnMarker::ByRate", json::value(byRate));
    }

    void TranslateNics()
    {
        // The interval counts bytes, and the end of each chunk gets an ACK too.
        const uint64_t interval = m_config.GetCount("L2_ACK_INTERVAL", 1);
        const uint64_t chunk = m_config.GetCount("L2_CHUNK_SIZE", 0);
        const uint64_t packets =
            m_isNs3Rdma
                ? interval
                : std::min(interval, chunk > 0 && chunk % m_payload == 0 ? chunk : interval) /
                      m_payload;
        m_root["ackEvery"] = std::clamp<uint64_t>(packets, 1, 1 << 20);
        if (interval == 0)
        {
            Warn("L2_ACK_INTERVAL", "a flow cannot finish without ACKs, so each packet gets one");
        }
        const bool isIrn = m_config.GetFlag("ENABLE_IRN", false);
        m_root["lossRecovery"] = isIrn ? "selective" : "go-back-n";
        if (m_config.GetFlag("L2_BACK_TO_ZERO", false))
        {
            if (isIrn)
            {
                Refuse("L2_BACK_TO_ZERO",
                       "this and ENABLE_IRN are two ways to recover; choose one");
            }
            m_root["lossRecovery"] = "go-back-0";
            Set("GoBackZero::ChunkSize", chunk);
        }
        Set("Nic::Pacing", m_config.GetFlag("RATE_BOUND", true));
        Set("Nic::PacingCatchesUp", false);
        const bool scales = m_config.GetFlag("VAR_WIN", false);
        // IRN keeps at most one bandwidth-delay product in flight.
        Set("CongestionControl::Window",
            !m_config.GetFlag("HAS_WIN", !m_isNs3Rdma) ? (isIrn ? "Fixed" : "None")
            : scales                                   ? "Scaled"
                                                       : "Fixed");
        Set("CongestionControl::PerPath", !UsesLongestPath());
        Set("CongestionControl::WindowOfSlowestLink", !UsesLongestPath());
        Copy("MIN_RATE", "CongestionControl::MinRate", "100Mb/s");
    }

    void TranslateRateControl()
    {
        const uint64_t mode = m_config.GetCount("CC_MODE", DCQCN);
        const bool isHpcc = mode == HPCC || mode == HPCC_PINT;
        Set("Port::AckSize", mode == HPCC ? 46 : mode == HPCC_PINT ? 59 : 60);
        Set("Nic::PacingChangesAtOnce", isHpcc);
        m_root["congestionControl"] = isHpcc           ? "hpcc"
                                      : mode == DCQCN  ? (m_isNs3Rdma ? "dcqcn" : "dcqcn-hpcc")
                                      : mode == TIMELY ? "timely"
                                      : mode == DCTCP  ? "dctcp"
                                                       : "none";
        if (mode == HPCC_PINT)
        {
            TranslatePint();
        }
        else if (isHpcc)
        {
            TranslateHpcc();
        }
        else if (mode == DCQCN)
        {
            TranslateDcqcn();
        }
        else if (mode == TIMELY)
        {
            Set("Timely::TimestampSize", 8);
            Set("Timely::Alpha", 0.875);
            Set("CongestionControl::AckPriority", "Data");
            Copy("RATE_AI", "Timely::AdditiveStep");
            Copy("RATE_HAI", "Timely::HyperStep");
        }
        else if (mode == DCTCP)
        {
            Copy("EWMA_GAIN", "Dctcp::Gain");
            Copy("DCTCP_RATE_AI", "Dctcp::AdditiveStep", "1000Mb/s");
        }
        else if (mode != NO_CONTROL && mode != ASTRA_SIM_NO_CONTROL)
        {
            Refuse("CC_MODE", Concat(mode, " is a scheme of some fork, and not known; 0 is none"));
        }
        Pass({"ALPHA_RESUME_INTERVAL",
              "RATE_DECREASE_INTERVAL",
              "CLAMP_TARGET_RATE",
              "RP_TIMER",
              "EWMA_GAIN",
              "FAST_RECOVERY_TIMES",
              "RATE_AI",
              "RATE_HAI",
              "DCTCP_RATE_AI",
              "FAST_REACT",
              "U_TARGET",
              "MI_THRESH",
              "INT_MULTI",
              "MULTI_RATE",
              "SAMPLE_FEEDBACK",
              "PINT_LOG_BASE",
              "PINT_PROB"});
    }

    void TranslateDcqcn()
    {
        Set("Dcqcn::StepReferenceRate", "0");
        Copy("ALPHA_RESUME_INTERVAL", "Dcqcn::AlphaInterval", "55", "us");
        Copy("RATE_DECREASE_INTERVAL", "Dcqcn::CutInterval", "4", "us");
        Copy("RP_TIMER", "Dcqcn::IncreaseInterval", "", "us");
        Copy(m_isNs3Rdma ? "DCTCP_GAIN" : "EWMA_GAIN", "Dcqcn::Gain");
        Copy("FAST_RECOVERY_TIMES", "Dcqcn::FastRecoveryStages", "5");
        Copy("RATE_AI", "Dcqcn::AdditiveStep");
        Copy("RATE_HAI", "Dcqcn::HyperStep");
        Copy("CNP_INTERVAL", "Dcqcn::CnpInterval", "", "us");
        Copy("BYTE_COUNTER", "Dcqcn::ByteCounter");
        Set("Dcqcn::ClampTarget", m_config.GetFlag("CLAMP_TARGET_RATE", false));
    }

    void TranslatePint()
    {
        m_root["congestionControl"] = "pint";
        Copy("U_TARGET", "Pint::Target");
        Copy("MI_THRESH", "Pint::MaxStage");
        Copy("RATE_AI", "Pint::AdditiveStep");
        Copy("PINT_LOG_BASE", "Pint::LogBase");
        Copy("PINT_PROB", "Pint::Probability");
    }

    void TranslateHpcc()
    {
        const uint64_t scale = m_config.GetCount("INT_MULTI", 1, 1);
        Set("Hpcc::TelemetrySize", 42);
        Set("Hpcc::ByteUnit", 128 * scale);
        Set("Hpcc::QueueUnit", 80 * scale);
        Set("Hpcc::FastReact", m_config.GetFlag("FAST_REACT", true));
        Set("Hpcc::RatePerHop", m_config.GetFlag("MULTI_RATE", true));
        Copy("U_TARGET", "Hpcc::Target");
        Copy("MI_THRESH", "Hpcc::MaxStage");
        Copy("RATE_AI", "Hpcc::AdditiveStep");
        Set("Hpcc::SampleFeedback", m_config.GetFlag("SAMPLE_FEEDBACK", false));
    }

    void TranslateBalancing()
    {
        m_root["loadBalancing"] =
            m_config.GetFlag("PACKET_LEVEL_ECMP", false) ? "spray" : "murmur-ecmp";
        Pass({"FLOW_LEVEL_ECMP"});
    }

    void TranslateForks(bool namesControl)
    {
        TranslateConWeaveConfig(m_config, m_root);
        if (TranslatePowerTcpConfig(m_config, m_root) && !namesControl)
        {
            Warn("CC_MODE",
                 "PowerTCP runs, as it does by default in ns3-datacenter, whose topology file this "
                 "is; for its --wien=false, give --set=congestionControl=hpcc");
        }
    }

    std::filesystem::path m_path;
    ConfigFile m_config;
    bool m_isNs3Rdma;
    bool m_isConWeave;
    uint64_t m_payload{0};
    json::object m_root;
    json::object m_attributes;
    std::set<uint64_t> m_markedRates;
    std::map<uint64_t, std::string> m_mapGaps; ///< Errors, for rates that no link may then have.
    std::vector<std::string> m_passed;
    std::vector<std::string> m_leftOut;
    std::vector<std::string> m_warnings;
};

} // namespace

Scenario
ReadHpccConfig(const std::filesystem::path& path, const ScenarioOverrides& overrides)
{
    Translator translator(path);
    json::object root = translator.Translate(overrides);
    const auto read = [&] {
        return ReadScenario(json::serialize(root), path.string(), "", overrides);
    };

    // These depend on the topology, which the command line may have changed.
    const Topology topology = read().topology;
    const LongestPaths paths = FindLongestPaths(topology, root.at("mtu").as_uint64());
    json::object& attributes = root.at("attributes").as_object();
    attributes["ns3::rdma::DynamicThreshold::ReferenceRate"] = Concat(paths.firstHostRate, "bps");
    if (translator.UsesLongestPath())
    {
        attributes["ns3::rdma::CongestionControl::BaseRtt"] = Concat(paths.rttNanoseconds, "ns");
        attributes["ns3::rdma::CongestionControl::WindowSize"] = paths.bytesInFlight;
    }
    Scenario scenario = read();
    scenario.json.SetSource(path);
    const std::vector<std::string> warnings = translator.GetWarnings(topology);
    scenario.warnings.insert(scenario.warnings.begin(), warnings.begin(), warnings.end());
    scenario.leftOut.insert(scenario.leftOut.begin(),
                            translator.GetLeftOut().begin(),
                            translator.GetLeftOut().end());
    return scenario;
}

} // namespace ns3::rdma
