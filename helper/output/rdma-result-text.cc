// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-result-text.h"

#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cstdio>
#include <iomanip>
#include <string_view>

namespace ns3::rdma
{

std::string
FormatFixed(std::optional<long double> value, int decimals)
{
    std::array<char, 64> text{};
    if (value)
    {
        std::snprintf(text.data(), text.size(), "%.*Lf", decimals, *value);
    }
    return text.data();
}

std::string
FormatNanoseconds(const std::optional<Time>& time)
{
    if (time && time->IsZero())
    {
        return "0.000"; // Most of a breakdown, and far quicker.
    }

    return time ? FormatFixed(time->GetTimeStep() / (GetTicksPerSecond() / 1e9L), 3) : "";
}

std::string
FormatCsvText(const std::string& text)
{
    const bool looksLikeFormula = text.find_first_of("=+-@\t\r") == 0;
    const std::string inert = looksLikeFormula ? "'" + text : text;
    const bool needsQuotes = inert.find_first_of(",;\"\r\n") != std::string::npos;
    return needsQuotes ? '"' + boost::replace_all_copy(inert, "\"", "\"\"") + '"' : inert;
}

std::string
FormatPrintable(const std::string& text)
{
    constexpr std::string_view DIGITS = "0123456789abcdef";
    std::string printable;
    for (const char character : text)
    {
        const auto code = static_cast<unsigned char>(character);
        printable += std::iscntrl(code) != 0
                         ? std::string{'\\', 'x', DIGITS[code / 16], DIGITS[code % 16]}
                         : std::string{character};
    }
    return printable;
}

void
PrintRows(std::ostream& out, const std::vector<std::vector<std::string>>& rows)
{
    std::vector<std::size_t> widths(rows.front().size());
    for (const std::vector<std::string>& row : rows)
    {
        for (std::size_t i = 0; i < row.size(); ++i)
        {
            widths[i] = std::max(widths[i], row[i].size());
        }
    }
    for (const std::vector<std::string>& row : rows)
    {
        for (std::size_t i = 0; i < row.size(); ++i)
        {
            out << (i == 0 ? std::left : std::right)
                << std::setw(static_cast<int>(widths[i] + (i == 0 ? 0 : 2)))
                << (row[i].empty() ? "-" : row[i]);
        }
        out << '\n';
    }
    out << '\n';
}

} // namespace ns3::rdma
