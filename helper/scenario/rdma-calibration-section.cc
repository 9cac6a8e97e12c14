// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-json-document.h"
#include "rdma-scenario-sections.h"

#include "ns3/rdma-text-file.h"

#include <boost/algorithm/string/predicate.hpp>

namespace ns3::rdma
{

// Its values become the scenario's own, so scenario.json needs no copy of the file.
void
ReadCalibration(boost::json::value& document, const std::filesystem::path& folder)
{
    const JsonField root(document, "");
    const std::optional<JsonField> field = root.Find("calibration");
    if (!field)
    {
        return;
    }
    const std::filesystem::path path = folder / field->AsText();
    boost::json::value fitted;
    std::vector<std::pair<std::string, std::string>> open;
    field->Within([&] {
        const JsonField file(fitted, path.string());
        file.Within([&, text = ReadTextFile(path)] { fitted = ParseJson(text); });
        file.AllowKeys({"topology", "attributes"});
        for (const std::string& section : file.GetKeys())
        {
            const std::optional<JsonField> own = root.Find(section);
            const std::optional<JsonField> kind =
                own && section == "topology" ? own->Find("kind") : std::nullopt;
            // A topology file has its own links.
            if (section == "topology" && !(kind && boost::iequals(kind->AsText(), "gpu-cluster")))
            {
                continue;
            }
            for (const std::string& key : file.Get(section).GetKeys())
            {
                if (!own || !own->Find(key))
                {
                    open.emplace_back(Concat(section, ".", key),
                                      file.Get(section).Get(key).AsText());
                }
            }
        }
    });
    for (const auto& [key, text] : open)
    {
        SetJsonPath(document, key, text);
    }
    SetJsonPath(document, "calibration", "null");
}

} // namespace ns3::rdma
