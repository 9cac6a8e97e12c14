// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Debian ships Vega as AMD modules. They follow in the order of their needs, each after a line that
// names it.
const modules = {};
let loading;

function define(needs, factory) {
    modules[loading] = {};
    factory(...needs.map(name => modules[name === 'exports' ? loading : name]));
}
define.amd = true;
