// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_REPORT_PAGE_H
#define RDMA_REPORT_PAGE_H

#include <boost/json/object.hpp>
#include <ostream>
#include <string_view>

namespace ns3::rdma
{

/// The text of the files in helper/report/page, and of Vega. The build generates their definitions.
namespace asset
{
extern const std::string_view VEGA; ///< Empty if it was not found.
extern const std::string_view STYLE;
extern const std::string_view LOADER;
extern const std::string_view PAGE;
extern const std::string_view CHARTS;
extern const std::string_view RUN;
extern const std::string_view SWEEP;
} // namespace asset

/// Writes a page that needs no other file, and in which a script draws the data.
void WriteReportPage(std::ostream& out, std::string_view script, const boost::json::object& data);

} // namespace ns3::rdma

#endif // RDMA_REPORT_PAGE_H
