// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-cdf-file.h"

#include "rdma-record-reader.h"
#include "rdma-units.h"

#include <cmath>
#include <vector>

namespace ns3::rdma
{

namespace
{

std::vector<SizeDistribution::Point>
ReadPoints(RecordReader& reader)
{
    std::vector<SizeDistribution::Point> points;
    bool afterNote = false;
    while (reader.Next())
    {
        if (reader.CountNumbers() == 0)
        {
            afterNote = !points.empty();
            continue;
        }
        if (afterNote)
        {
            throw SetupError("the line before this one is not \"size_bytes cumulative\"");
        }
        reader.RequireFields(2, "size_bytes cumulative");
        const SizeDistribution::Point point{static_cast<double>(ParseNumber(reader.GetWords()[0])),
                                            static_cast<double>(ParseNumber(reader.GetWords()[1]))};
        const SizeDistribution::Point previous =
            points.empty() ? SizeDistribution::Point{0, 0} : points.back();
        if (point.bytes < previous.bytes || point.share < previous.share)
        {
            throw SetupError("sizes and cumulative values must not fall or be negative");
        }
        points.push_back(point);
    }
    return points;
}

} // namespace

SizeDistribution
ReadCdfFile(const std::filesystem::path& path)
{
    RecordReader reader(path);
    return reader.Parse([&] {
        std::vector<SizeDistribution::Point> points = ReadPoints(reader);
        if (points.empty())
        {
            throw SetupError("there is no line of \"size_bytes cumulative\"");
        }
        // A sum of rounded shares may just miss the total.
        constexpr double TOLERANCE = 1e-6;
        const double total = points.back().share;
        if (std::abs(total - 1) > TOLERANCE && std::abs(total / 100 - 1) > TOLERANCE)
        {
            throw SetupError("the last cumulative value is ", total, ", but must be 1 or 100");
        }
        for (SizeDistribution::Point& point : points)
        {
            point.share /= total;
        }
        return SizeDistribution(points);
    });
}

} // namespace ns3::rdma
