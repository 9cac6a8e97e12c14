// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_MODEL_CONFIG_H
#define RDMA_MODEL_CONFIG_H

#include "ns3/rdma-transformer.h"

#include <filesystem>

namespace ns3::rdma
{

/**
 * Reads the config.json of a model on Hugging Face.
 * @throws SetupError with the file, the key and the cause.
 */
Transformer ReadModelConfig(const std::filesystem::path& path);

} // namespace ns3::rdma

#endif // RDMA_MODEL_CONFIG_H
