// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// The links and ports of a run.

const QUEUE_SHARE_AXIS = {
    title: 'Time with a longer queue (%)',
    log: true
};

function showPorts({rows, count, leaders}) {
    addNote(
        rows.length < count &&
        `Only ${rows.length} of the ${formatNumber(count)} ports that were used are shown: ` +
            `the top ${leaders} by utilisation, by queue and by time paused. ports.csv has all.`);
    const ifTrims = cell => rows.some(port => port.trims > 0) ? [cell] : [];
    const toRow = port =>
        [`${port.node} to ${port.peer}`, port.port, port.tier, port.rate / 1e9,
         port.utilisation * 100, port.queue / 1e3, port.paused * 1e6, ...ifTrims(port.trims)];
    addTable(
        'Ports',
        [
            'Link', 'Port', 'Tier', 'Rate (Gb/s)', 'Utilisation (%)', 'Longest queue (kB)',
            'Paused (µs)', ...ifTrims('Trimmed')
        ],
        rows.map(toRow), rows.some(port => port.paused > 0) ? 'Paused (µs)' : 'Utilisation (%)');
}

function showQueues(queues) {
    const rows = queues.slice(0, -1).map(([bytes], i) => {
        const y = 100 * queues.slice(i + 1).reduce((sum, [, share]) => sum + share, 0);
        const tip = `Over ${formatNumber(bytes / 1e3)} kB for ${formatNumber(y)}% of the time`;
        return {name: '', x: bytes / 1e3, until: queues[i + 1][0] / 1e3, y, tip};
    });
    if (rows.length > 0) {
        addFigure(
            'Distribution of queue length',
            plotLines(rows, {title: 'Queue at a used switch port (kB)'}, QUEUE_SHARE_AXIS));
    } else {
        addNote('No frame waited at any switch.');
    }
}

function showSeries({series, merged, hottest}, clock) {
    const ports = formatCount(series.rows.length, 'sampled port');
    addSection(
        'Ports over time',
        `These plots have only ${ports}; ${formatCount(hottest.count, 'port')} had traffic.`,
        'Each is named node:port to peer. A queue is its peak in each interval.',
        merged > 1 && `Each step merges ${merged} samples.`,
        describePart(series, 'sampled ports', 'port-series.csv'));
    const plot = (title, axis, column, factor, unit) => {
        const toRow = (name, sample) => {
            const [start, end] = sample;
            const y = sample[column] * factor;
            const tip = `${name}: ${formatNumber(y)}${unit}, ${clock.formatSpan(start, end)}`;
            return {name, x: clock.toUnit(start), until: clock.toUnit(end), y, tip};
        };
        const rows =
            series.rows.flatMap(({name, samples}) => samples.map(sample => toRow(name, sample)));
        if (rows.some(row => row.y > 0)) {
            addFigure(title, plotLines(rows, clock.makeAxis(), {title: axis}));
        } else {
            addNote(`${title}: zero at the ${ports}. The table of ports above covers the others.`);
        }
    };
    plot('Queue length', 'Queue (kB)', 2, 1e-3, ' kB');
    plot('Sending rate', 'Rate (Gb/s)', 3, 1e-9, ' Gb/s');
    plot('Time paused', 'Paused (% of time)', 4, 100, '%');
    if (hottest.rows.some(port => port.trims > 0)) {
        plot('Trimming', 'Trimmed (packets per ms)', 5, 1e-3, ' per ms');
    }
}

function showNetwork(clock) {
    const {topology, ports} = data;
    addSection(
        'Network', 'A link shows its busier direction, from the first start to the end of the run.',
        topology.merges &&
            'In a long row a point stands for several nodes, and a line for the busiest of their links.',
        topology.leftOut > 0 &&
            `The ${formatNumber(topology.leftOut)} least busy lines are left out.`,
        'A port is paused while PFC or a lack of credits holds it back.');
    addFigure('Topology and its busiest links', plotTopology(topology));
    if (ports.hottest.count === 0) {
        return;
    }
    showPorts(ports.hottest);
    addNote(describePart(ports.tiers, 'tiers', 'paused-by-tier.csv'));
    addTable(
        'Time paused by tier', ['Tier', 'Used ports', 'Paused in all (µs)', 'Of their time (%)'],
        ports.tiers.rows.map(tier => [tier.name, tier.ports, tier.paused * 1e6, tier.share * 100]));
    showQueues(ports.queues);
    if (ports.series.rows.length > 0) {
        showSeries(ports, clock);
    } else {
        addNote('No port was sampled over time.');
    }
}
