// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Where the jobs' time went, and what lengthened it.

const CAUSE_COLOURS = new Map([
    ['compute', '#b8c0cc'], ['tensor', '#0072b2'], ['context', '#56b4e9'], ['expert', '#009e73'],
    ['pipeline', '#cc79a7'], ['data', '#d55e00'], ['other', '#882255'], ['bubble', '#f0e442'],
    ['late-peer', '#e69f00']
]);

function listCauseBars({name: line, causes}) {
    let to = 0;
    return causes.filter(([, share]) => share > 0).map(([name, share]) => {
        const from = to;
        to = Math.min(100, to + 100 * share);
        return {line, name, from, to, tip: `${line}: ${name} takes ${formatNumber(100 * share)}%`};
    });
}

function showDiagnosis(clock) {
    const {causes, blame} = data.jobs;
    const bars = causes.rows.flatMap(listCauseBars);
    if (bars.length > 0) {
        const names = [...CAUSE_COLOURS.keys()].filter(name => bars.some(bar => bar.name === name));
        const colours = names.map(name => CAUSE_COLOURS.get(name));
        addFigure(
            'Where the time goes',
            plotBars(
                bars, {title: 'Share of an iteration (%)'}, {names, colours, width: WIDE - 70}));
        addNote(
            'A call counts only while it holds compute up.',
            describePart(causes, 'jobs', 'breakdown.csv'));
    }
    if (blame.count > 0) {
        addTable(
            'What lengthens the critical path',
            ['Job', 'GPU or link', `Cost (${clock.unit})`, 'Of the job (%)'],
            blame.rows.map(
                row => [row.job, row.name, clock.toUnit(row.cost), scale(row.share, 100)]));
        addNote(describePart(blame, 'GPUs and links', 'blame.csv'));
    }
}
