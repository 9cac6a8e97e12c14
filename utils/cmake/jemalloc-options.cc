// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// A large run is bound by memory, so huge pages save much of it. Freed memory is soon needed again.
// jemalloc reads this before main(); the variable MALLOC_CONF overrides it.
// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage)
const char* malloc_conf = "thp:always,dirty_decay_ms:-1,oversize_threshold:0";
