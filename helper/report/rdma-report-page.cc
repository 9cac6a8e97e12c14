// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-report-page.h"

#include "ns3/rdma-result-writers.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>

namespace ns3::rdma
{

void
WriteReportPage(std::ostream& out, std::string_view script, const boost::json::object& data)
{
    // Vega compiles its expressions, hence the eval. With no "<", no name can end the data's
    // element.
    out << R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>gpu-rdma report</title>
<style>)"
        << asset::STYLE << R"(</style>
<main><noscript>This page needs JavaScript. Its numbers are also in the CSV files.</noscript></main>
<footer>)"
        << DescribeVersion()
        << R"(. Plots by Vega, &copy; University of Washington Interactive Data Lab, with
D3, &copy; Mike Bostock, both under the BSD 3-Clause licence.</footer>
<script id="data" type="application/json">)"
        << boost::replace_all_copy(boost::json::serialize(data), "<", "\\u003c") << "</script>\n";
    for (const std::string_view code :
         {asset::LOADER, asset::VEGA, asset::PAGE, asset::CHARTS, script})
    {
        out << "<script>\n" << code << "</script>\n";
    }
    out << "</html>\n";
}

} // namespace ns3::rdma
