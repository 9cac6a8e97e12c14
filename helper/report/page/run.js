// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// The report of one run.

/** A sweep keeps each run in folders named KEY=VALUE, one for each of its keys. */
function showTitle() {
    const folders = listFolders();
    const isSwept = name => {
        const key = /^(\w+)[\w.:]*=./.exec(name);
        return key && (key[1] === 'ns3' || data.scenario.includes(`"${key[1]}":`));
    };
    const home = folders.findLastIndex(name => !isSwept(name));
    const values = folders.slice(home + 1);
    const name = values.length > 0 ? values.join(', ') : folders.slice(-2).join('/');
    if (values.length > 0) {
        add(add(main, 'nav'), 'a', 'Back to the sweep',
            {href: '../'.repeat(values.length) + 'report.html'});
    }
    beginPage([name, data.traits.join(', ')].filter(Boolean).join(': ') || 'gpu-rdma report');
}

function showTotals() {
    if (data.status !== 'done') {
        addProblem(`Unfinished (${data.status}): ${data.problem}. ` + UNFINISHED);
    }
    if (data.doubt) {
        addProblem(data.doubt + '.');
    }
    if (data.fidelity) {
        add(main, 'p', data.fidelity);
    }
    const cards = add(main, 'div', '', {className: 'cards'});
    for (const {label, value} of data.figures) {
        add(add(cards, 'div', label), 'b', formatNumber(value), {className: value ? '' : 'zero'});
    }
}

function describeFault({kind, rate, lossRate, factor}) {
    const texts = {
        linkDown: 'goes down',
        linkUp: 'comes up',
        switchDown: 'goes down',
        switchUp: 'comes up',
        gpuSlow: `computes ${formatNumber(factor)} times as long`,
        linkSlow: `runs at ${formatNumber(rate / 1e9)} Gb/s`,
        linkLoss: `loses ${formatNumber(lossRate * 100)}% of frames`
    };
    return texts[kind] || kind;
}

function describeFaultPlace({node, peer, index, factor}) {
    if (node === peer) {
        return `${factor === null ? 'switch' : 'GPU'} ${node}`;
    }
    return `${node} to ${peer}` + (index === null ? '' : `, link ${index}`);
}

function showFaults(clock) {
    const {rows, drops, allDrops} = data.faults;
    addSection(
        'Faults',
        'A fault hits the flows that lose a frame to it, or that send one over a slowed link.',
        `Faults account for ${formatNumber(drops)} of the run's ${formatCount(allDrops, 'drop')}.`,
        'The plots over time and the topology mark them by number.',
        describePart(data.faults, 'faults', 'faults.csv'));
    const listFlows = flows => flows.rows.join(', ') +
        (flows.count > flows.rows.length ?
             ` and ${formatNumber(flows.count - flows.rows.length)} more` :
             '');
    const toRow = (fault, number) =>
        ['F' + number, describeFaultPlace(fault),
         describeFault(fault) + (fault.end === null ? ' (due after the run)' : ''),
         clock.toCell(fault.start), clock.toCell(fault.end), fault.drops, fault.flows.count,
         {text: listFlows(fault.flows), className: 'prose'}];
    addTable(
        'Faults',
        [
            'Fault', 'Place', 'Change', `From (${clock.unit})`, `Until (${clock.unit})`, 'Drops',
            'Flows hit', 'Their numbers'
        ],
        rows.map(toRow));
}

function showRun() {
    const clock = makeClock(data.start, data.end, data.faults.rows);
    showTitle();
    showTotals();
    showDiagnosis(clock);
    if (data.faults.count > 0) {
        showFaults(clock);
    }
    if (data.jobs.totals.count > 0) {
        showJobs(clock);
    }
    if (data.flows.count > 0) {
        showFlows(clock);
    }
    if (data.topology.links.length > 0) {
        showNetwork(clock);
    }
    addSection('Scenario', data.isScenarioCut && 'Only its start is shown; scenario.json has all.');
    add(main, 'pre', data.scenario);
}
