// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Prints a rank's mean compute time without a simulation, so that a fit can ask for thousands.
// Each line of input is {"preset": NAME, "gpu": {ATTRIBUTE: VALUE}, "training": {...}}.
// With no "training", it prints the preset's own value of the attribute that "ask" names.

#include "ns3/rdma-gpu-presets.h"
#include "ns3/rdma-json-document.h"
#include "ns3/rdma-layer-work.h"
#include "ns3/rdma-scenario-sections.h"
#include "ns3/string.h"

#include <iostream>

using namespace ns3;
using namespace ns3::rdma;

namespace
{

double
SumCompute(const Layout& layout, const Gpu& gpu)
{
    const LayerWork work(layout);
    double seconds = 0;
    for (uint32_t stage = 0; stage < layout.pipelineParallel; ++stage)
    {
        seconds += work.MakeOptimizerStep(stage).kernels->GetSeconds(0, gpu);
        for (uint32_t chunk = 0; chunk < layout.virtualStages; ++chunk)
        {
            for (const ModelPart& part : layout.ListParts(stage, chunk))
            {
                for (const Pass::Kind pass : {Pass::FORWARD, Pass::BACKWARD})
                {
                    for (const LayerStep& step : work.GetSteps(part.kind, pass))
                    {
                        seconds += step.compute ? layout.microBatches *
                                                      step.compute->kernels->GetSeconds(0, gpu)
                                                : 0;
                    }
                }
            }
        }
    }
    return seconds / layout.pipelineParallel;
}

} // namespace

int
main()
{
    std::cout.precision(12);
    for (std::string line; std::getline(std::cin, line);)
    {
        boost::json::value value = ParseJson(line);
        const JsonField request(value, "");
        const auto gpu = CreateObject<Gpu>();
        gpu->ApplyPreset(GetServerProfile(ReadChoice(request.Get("preset"), GetGpuPresets())).gpu);
        for (const std::string& name : request.Get("gpu").GetKeys())
        {
            gpu->SetAttribute(name, StringValue(request.Get("gpu").Get(name).AsText()));
        }
        if (const std::optional<JsonField> name = request.Find("ask"))
        {
            StringValue text;
            gpu->GetAttribute(name->AsText(), text);
            std::cout << (name->AsText() == "ExpertTime" ? Concat(gpu->expertTime.GetSeconds())
                                                         : text.Get())
                      << "\n";
            continue;
        }
        std::vector<std::string> warnings;
        std::cout << SumCompute(Layout(ReadTraining(request.Get("training"), ".", warnings)), *gpu)
                  << "\n";
    }
}
