// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RESULT_TEXT_H
#define RDMA_RESULT_TEXT_H

#include "ns3/nstime.h"

#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace ns3::rdma
{

/// @return A number with so many decimals, or an empty string for nothing.
std::string FormatFixed(std::optional<long double> value, int decimals);

/// @return Nanoseconds with three decimals, or an empty string for nothing.
std::string FormatNanoseconds(const std::optional<Time>& time);

/// @return Text as one CSV field that a spreadsheet will not take for a formula.
std::string FormatCsvText(const std::string& text);

/// @return Text with its control characters escaped, so that it stays on one line of a terminal.
std::string FormatPrintable(const std::string& text);

/// Prints a table for a terminal. The first column is aligned left, the others right.
void PrintRows(std::ostream& out, const std::vector<std::vector<std::string>>& rows);

/// Writes a line of a CSV file from fields that are ready for it.
template <typename First, typename... Rest>
void
WriteRow(std::ostream& out, const First& first, const Rest&... rest)
{
    out << first;
    ((out << ',' << rest), ...);
    out << '\n';
}

} // namespace ns3::rdma

#endif // RDMA_RESULT_TEXT_H
