// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Vega specifications. Names reach Vega as data alone, never inside an expression.

// Okabe and Ito's colours, which most colour-blind readers can tell apart, and three more.
const COLOURS = [
    '#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000', '#999999',
    '#882255', '#999933'
];
const WIDE = 1000;
const THEME = {
    background: 'white',
    padding: 6,
    title: {anchor: 'start', frame: 'group', fontSize: 14},
    axis: {
        labelFontSize: 12,
        titleFontSize: 13,
        titleFontWeight: 'normal',
        gridColor: '#e6e9ee',
        labelLimit: 260
    },
    legend: {labelFontSize: 12, titleFontSize: 12, titleFontWeight: 'normal', labelLimit: 260},
    range: {category: COLOURS},
};

function getExtent(values) {
    return values.reduce(
        ([least, most], value) => [Math.min(least, value), Math.max(most, value)],
        [Infinity, -Infinity]);
}

/** Numbers the rows' names, since Vega's hash tables cannot take every text as a key. */
function numberNames(rows, field) {
    const numbers = new Map([...new Set(rows.map(row => row[field]))].map((name, i) => [name, i]));
    rows.forEach(row => row[field] = numbers.get(row[field]));
    return [...numbers.keys()];
}

function labelsFrom(field, names) {
    return {
        scale: {name: field + 'Name', type: 'ordinal', domain: [...names.keys()], range: names},
        encode: {labels: {update: {text: {scale: field + 'Name', field: 'value'}}}},
    };
}

/**
 * An axis is {title, log, whole, span}. A span can be changed on the page.
 */
function makeScale(name, axis, values) {
    const range = name === 'x' ? 'width' : 'height';
    if (axis.span) {
        return {name, range, zero: false, domain: [{signal: 'from'}, {signal: 'to'}]};
    }
    const [least, most] = getExtent(values);
    if (axis.log) {
        return {name, range, type: 'log', domain: [least / 1.15, most * 1.15]};
    }
    return {
        name,
        range,
        nice: name === 'x',
        zero: false,
        domain: [Math.min(0, least), most * (name === 'y' ? 1.02 : 1) || 1]
    };
}

function makeAxis(name, axis, values = []) {
    const made = {
        scale: name,
        orient: name === 'x' ? 'bottom' : 'left',
        title: axis.title,
        grid: true,
        tickCount: 6,
        labelOverlap: true,
        labelSeparation: 6
    };
    if (axis.log) {
        const [least, most] = getExtent(values);
        const steps = most / least > 300 ? [1] :
            most / least > 4             ? [1, 2, 5] :
                                           [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8];
        const ticks = [...Array(17).keys()].flatMap(power => steps.map(step => step * 10 ** power));
        made.values = ticks.filter(tick => tick >= least / 1.15 && tick <= most * 1.15);
        made.tickCount = undefined;
        made.encode = {labels: {update: {text: {signal: 'format(datum.value, "~s")'}}}};
    }
    return axis.whole ? {...made, tickMinStep: 1, format: 'd'} : made;
}

function makeSignals(axis) {
    return !axis.span ? [] : [
        {name: 'from', value: axis.span[0], description: 'From'},
        {name: 'to', value: axis.span[1], description: 'to'}
    ];
}

const at = (scale, field = scale) => ({scale, field});

/** Rows are {name, x, y, tip}, and may have the ends of a confidence interval as low and high. */
function plotLines(rows, x, y, {steps = false, points = !steps, width = 440, height = 240} = {}) {
    const names = numberNames(rows, 'name');
    const labels = labelsFrom('name', names);
    const xs = rows.map(row => row.x);
    const floor = y.log ? getExtent(rows.map(row => row.y))[0] / 1.15 : -Infinity;
    const bounded = rows.filter(row => row.low !== undefined)
                        .map(row => ({...row, low: Math.max(row.low, floor)}));
    const ys = [...rows.map(row => row.y), ...bounded.flatMap(row => [row.low, row.high])];
    const colour = at('colour', 'name');
    return {
        width,
        height,
        signals: makeSignals(x),
        data: [{name: 'rows', values: rows}, {name: 'bounded', values: bounded}],
        scales: [
            makeScale('x', x, xs), makeScale('y', y, ys), labels.scale,
            {name: 'colour', type: 'ordinal', range: 'category', domain: [...names.keys()]}
        ],
        axes: [makeAxis('x', x, xs), makeAxis('y', y, ys)],
        legends: names[0] === undefined ?
            [] :
            [{stroke: 'colour', symbolType: 'stroke', symbolStrokeWidth: 3, encode: labels.encode}],
        marks: [
            {
                type: 'group',
                clip: Boolean(x.span),
                from: {facet: {name: 'line', data: 'rows', groupby: 'name'}},
                marks: [{
                    type: 'line',
                    from: {data: 'line'},
                    encode: {
                        update: {
                            x: at('x'),
                            y: at('y'),
                            stroke: colour,
                            strokeWidth: {value: 1.5},
                            interpolate: {value: steps ? 'step-after' : 'linear'}
                        }
                    },
                }],
            },
            {
                type: 'rule',
                from: {data: 'bounded'},
                encode:
                    {update: {x: at('x'), y: at('y', 'low'), y2: at('y', 'high'), stroke: colour}},
            },
            ...(points ? [{
                type: 'symbol',
                from: {data: 'rows'},
                encode: {
                    update: {
                        x: at('x'),
                        y: at('y'),
                        fill: colour,
                        size: {value: 36},
                        tooltip: {field: 'tip'}
                    }
                },
            }] :
                         []),
        ],
    };
}

/**
 * Rows are {name, colour, from, to, tip}, and may have low and high. `colours` names the legend's
 * entries.
 */
function plotBars(rows, x, {colours = [], width = 400} = {}) {
    const names = numberNames(rows, 'name');
    const labels = labelsFrom('name', names);
    const legend = labelsFrom('colour', colours);
    const bounded = rows.filter(row => row.low !== undefined);
    const xs = [...rows.map(row => row.to), ...bounded.flatMap(row => [row.low, row.high])];
    const band = (share) => ({scale: 'y', field: 'name', band: share});
    return {
        width,
        height: 30 * names.length,
        signals: makeSignals(x),
        data: [{name: 'rows', values: rows}, {name: 'bounded', values: bounded}],
        scales: [
            makeScale('x', x, xs),
            labels.scale,
            legend.scale,
            {name: 'y', type: 'band', range: 'height', padding: 0.2, domain: [...names.keys()]},
            {
                name: 'fill',
                type: 'ordinal',
                range: 'category',
                domain: [...(colours.length ? colours : COLOURS).keys()]
            },
        ],
        axes: [
            makeAxis('x', x),
            {scale: 'y', orient: 'left', ticks: false, labelPadding: 6, encode: labels.encode}
        ],
        legends: colours.length ? [{fill: 'fill', symbolType: 'square', encode: legend.encode}] :
                                  [],
        marks: [
            {
                type: 'rect',
                clip: true,
                from: {data: 'rows'},
                encode: {
                    update: {
                        x: at('x', 'from'),
                        x2: at('x', 'to'),
                        y: band({field: 'top'}),
                        y2: band({field: 'bottom'}),
                        fill: at('fill', 'colour'),
                        tooltip: {field: 'tip'}
                    }
                },
            },
            {
                type: 'rule',
                from: {data: 'bounded'},
                encode: {
                    update: {
                        x: at('x', 'low'),
                        x2: at('x', 'high'),
                        y: band(0.5),
                        stroke: {value: 'black'},
                        strokeWidth: {value: 2}
                    }
                },
            },
        ],
    };
}

/**
 * Points are {x, row, name, rowSize}, and links {from, to, node, peer, utilisation}, the busiest
 * first.
 */
function plotGraph(points, links) {
    const rows = [...new Set(points.map(point => point.row))].reverse();
    const step = Math.min(90, 600 / rows.length);
    const placed = points.map(
        point => ({...point, x: WIDE * point.x, y: step * (rows.indexOf(point.row) + 0.5)}));
    const lines =
        links
            .map(link => {
                const [a, b] = [placed[link.from], placed[link.to]];
                const bow = a.y === b.y ? Math.min(step * 0.8, Math.abs(a.x - b.x) / 3) : 0;
                return {
                    path:
                        `M${a.x},${a.y}Q${(a.x + b.x) / 2},${(a.y + b.y) / 2 - bow} ${b.x},${b.y}`,
                    percent: 100 * link.utilisation,
                    tip: `${link.node} to ${link.peer}: ${formatNumber(100 * link.utilisation)}%`,
                };
            })
            .reverse();
    const domain = [0, lines.at(-1)?.percent || 100];
    const thickest = lines.length > 200 ? 1.5 : 4;
    const place = {x: {field: 'x'}, y: {field: 'y'}};
    return {
        width: WIDE,
        height: step * rows.length,
        data: [
            {name: 'lines', values: lines}, {name: 'points', values: placed},
            {name: 'named', values: placed.filter(point => point.rowSize <= 32)}
        ],
        scales: [
            {name: 'row', type: 'band', range: 'height', domain: rows},
            {name: 'heat', domain, range: {scheme: ['#d5dae1', '#56b4e9', '#e69f00', '#a3130b']}},
            {name: 'thickness', domain, range: [0.5, thickest]},
        ],
        axes: [{scale: 'row', orient: 'left', domain: false, ticks: false}],
        legends:
            [{stroke: 'heat', type: 'gradient', title: 'Utilisation (%)', gradientLength: 120}],
        marks: [
            {
                type: 'path',
                from: {data: 'lines'},
                encode: {
                    update: {
                        path: {field: 'path'},
                        stroke: at('heat', 'percent'),
                        strokeWidth: at('thickness', 'percent'),
                        tooltip: {field: 'tip'}
                    }
                },
            },
            {
                type: 'symbol',
                from: {data: 'points'},
                encode: {
                    update: {
                        ...place,
                        size: {signal: 'datum.rowSize <= 32 ? 620 : 30'},
                        fill: {value: 'white'},
                        stroke: {value: '#1c2430'},
                        strokeWidth: {value: 1},
                        tooltip: {field: 'name'}
                    }
                },
            },
            {
                type: 'text',
                from: {data: 'named'},
                encode: {
                    update: {
                        ...place,
                        text: {field: 'name'},
                        align: {value: 'center'},
                        baseline: {value: 'middle'},
                        fontSize: {value: 10}
                    }
                },
            },
        ],
    };
}
