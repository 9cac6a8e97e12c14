// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JSON_FIELD_H
#define RDMA_JSON_FIELD_H

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/rdma-saved-scenario.h"
#include "ns3/rdma-setup-error.h"

#include <boost/json/value.hpp>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * One value of a scenario, read as a type. Every error names its key, such as "jobs.0.hosts".
 *
 * Reading tidies the document in place: it fills in defaults, respells keys and choices, and points
 * paths at the copies of their files. What remains is the scenario as it ran.
 */
class JsonField
{
  public:
    /// @param saved Learns of the files that this value and its members name.
    JsonField(boost::json::value& value, std::string path, SavedScenario* saved = nullptr);

    /// Throws a SetupError with this key and the parts as its cause.
    template <typename... Parts>
    [[noreturn]] void Refuse(const Parts&... parts) const
    {
        throw SetupError(m_path, m_path.empty() ? "" : ": ", parts...);
    }

    /// Runs a function, and puts this key in front of any SetupError.
    template <typename Function>
    auto Within(const Function& function) const
    {
        try
        {
            return function();
        }
        catch (const SetupError& error)
        {
            Refuse(error.what());
        }
    }

    bool IsList() const;
    bool IsObject() const;

    /// @return A string, number or boolean as it would be typed.
    std::string AsText() const;
    uint64_t AsCount(uint64_t least, uint64_t most) const;
    double AsNumber(double least, double most) const;
    bool AsBoolean() const;
    uint64_t AsSize() const;
    Time AsTime() const;
    DataRate AsRate() const;
    /// @return The one of the names that this is, in any letter case.
    std::string AsChoice(const std::vector<std::string>& names) const;
    /**
     * @return The path of an input; a relative one starts from `folder`. Call it only once.
     * @param listFiles For a path that is the start of several files' names.
     */
    std::filesystem::path AsPath(const std::filesystem::path& folder,
                                 std::vector<std::filesystem::path> (*listFiles)(
                                     const std::filesystem::path&) = nullptr) const;
    std::vector<JsonField> AsList() const;

    /// Requires an object with no keys but these, and puts them in this order. Call it before
    /// Get().
    void AllowKeys(const std::vector<std::string>& keys) const;

    /// @return The keys of an object.
    std::vector<std::string> GetKeys() const;

    /// @return A member, unless it is missing or null.
    std::optional<JsonField> Find(const std::string& key) const;

    /// @return A member that must be there.
    JsonField Get(const std::string& key) const;

    /// @return A member, which gets this value if it is missing.
    JsonField Get(const std::string& key, boost::json::value fallback) const;

  private:
    boost::json::object& AsObject() const;
    JsonField GetChild(boost::json::value& value, const std::string& step) const;

    boost::json::value* m_value;
    std::string m_path;
    SavedScenario* m_saved;
};

} // namespace ns3::rdma

#endif // RDMA_JSON_FIELD_H
