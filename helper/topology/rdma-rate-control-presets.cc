// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-rate-control-presets.h"

namespace ns3::rdma
{

std::map<std::string, RateControlPreset>
GetRateControlPresets()
{
    const std::string dcqcn = "ns3::rdma::Dcqcn";
    const std::string marker = "ns3::rdma::EcnMarker";
    return {
        {"dcqcn", {dcqcn}},
        {"dcqcn-nvidia", {dcqcn}},
        {"dcqcn-paper",
         {dcqcn,
          {{dcqcn + "::CnpInterval", "50us"},
           {dcqcn + "::CutInterval", "0s"},
           {dcqcn + "::AlphaInterval", "55us"},
           {dcqcn + "::Gain", "0.00390625"},
           {dcqcn + "::IncreaseInterval", "55us"},
           {dcqcn + "::ByteCounter", "10000000"},
           {dcqcn + "::FastRecoveryStages", "5"},
           {dcqcn + "::AdditiveStep", "40Mbps"},
           {dcqcn + "::HyperStep", "400Mbps"},
           {dcqcn + "::StepReferenceRate", "40Gbps"},
           {dcqcn + "::ClampTarget", "true"},
           {marker + "::MinDelay", "1us"},
           {marker + "::MaxDelay", "40us"},
           {marker + "::MaxProbability", "0.01"}}}},
        {"dcqcn-hpcc",
         {dcqcn,
          {{dcqcn + "::NotifyInAcks", "true"},
           {dcqcn + "::CutsOnTimer", "true"},
           {dcqcn + "::Gain", "0.00390625"},
           {dcqcn + "::ByteCounter", "0"},
           {dcqcn + "::AdditiveStages", "1"},
           {dcqcn + "::ResetsAtLineRate", "false"},
           {dcqcn + "::RemembersMarks", "false"},
           {dcqcn + "::HyperStepGrows", "false"},
           {"ns3::rdma::CongestionControl::MinRate", "1Gbps"},
           {"ns3::rdma::Nic::AckEvery", "1"}}}},
        {"dctcp",
         {"ns3::rdma::Dctcp", {{marker + "::MinDelay", "24us"}, {marker + "::MaxDelay", "24us"}}}},
        {"dbcc", {"ns3::rdma::Dbcc"}},
        {"pint", {"ns3::rdma::Pint"}},
        {"hpcc", {"ns3::rdma::Hpcc"}},
        {"powertcp", {"ns3::rdma::PowerTcp"}},
        {"timely", {"ns3::rdma::Timely"}},
        {"swift", {"ns3::rdma::Swift"}},
        {"nscc", {"ns3::rdma::Nscc"}},
        {"rccc", {"ns3::rdma::Rccc"}},
        {"nscc+rccc", {"ns3::rdma::NsccWithRccc"}},
        {"ib-cc", {"ns3::rdma::InfiniBandCc"}},
        {"none", {"ns3::rdma::NoCongestionControl"}},
    };
}

} // namespace ns3::rdma
