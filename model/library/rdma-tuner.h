// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TUNER_H
#define RDMA_TUNER_H

#include "ns3/object.h"
#include "ns3/rdma-call.h"
#include "ns3/rdma-group.h"
#include "ns3/rdma-tuning.h"

#include <optional>
#include <vector>

namespace ns3::rdma
{

/// A way to run a call.
struct Choice
{
    TypeId algorithm; ///< A Collective.
    Tuning tuning;
};

/**
 * @ingroup gpu-rdma
 * The seam for a collective library: it chooses each call's algorithm, protocol and channels.
 *
 * It is asked before the run, once for all ranks of a call.
 */
class Tuner : public Object
{
  public:
    static TypeId GetTypeId();

    /**
     * @param algorithm The one that the user has named, which all choices must then have.
     * @return The best first. The first that the group can run and route is taken.
     * @throws SetupError for wishes that it cannot meet.
     */
    virtual std::vector<Choice> ListChoices(const Call& call,
                                            const Group& group,
                                            const std::optional<TypeId>& algorithm,
                                            const LibraryWishes& wishes) const = 0;

    /// @return The connections between two ranks over the network, for each of a job's queue pairs.
    virtual uint32_t CountConnections() const
    {
        return 1;
    }

  protected:
    bool MayChooseNvls() const
    {
        return m_nvls;
    }

  private:
    bool m_nvls{false};
};

} // namespace ns3::rdma

#endif // RDMA_TUNER_H
