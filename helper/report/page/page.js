// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// The parts of a page. Text only ever goes in as text, never as markup.

const data = JSON.parse(document.getElementById('data').textContent);
const main = document.querySelector('main');
const canPlot = 'vega-view' in modules;
const drawings = [];

if (canPlot) {
    Object.assign(
        modules['vega-dataflow'].transforms, modules['vega-transforms'],
        modules['vega-view-transforms'], modules['vega-encode']);
}

function add(parent, tag, text = '', properties = {}) {
    return parent.appendChild(
        Object.assign(document.createElement(tag), {textContent: text}, properties));
}

function addSection(title, note = '') {
    add(main, 'h2', title);
    add(main, 'p', note);
}

function formatNumber(value) {
    const digits =
        Math.abs(value) >= 1000 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 4};
    return value === null ? '' : value.toLocaleString('en', digits);
}

/** A cell is a text, a number, null, or {text, href}. */
function addTable(headings, rows) {
    const table = add(main, 'table');
    const top = add(table, 'tr');
    headings.forEach(heading => add(top, 'th', heading));
    for (const row of rows) {
        const line = add(table, 'tr');
        for (const cell of row) {
            if (cell?.href) {
                add(add(line, 'td'), 'a', cell.text, {href: cell.href});
            } else {
                add(line, 'td', typeof cell === 'string' ? cell : formatNumber(cell));
            }
        }
    }
}

/** Draws a Vega specification. Each of its signals that has a label gets a field. */
function addFigure(title, specification) {
    if (!canPlot) {
        return;
    }
    const figure = add(main, 'figure');
    const canvas = add(figure, 'div');
    const caption = add(figure, 'figcaption');
    const runtime = modules['vega-parser'].parse({...specification, title}, THEME);
    const view = new modules['vega-view'].View(runtime, {renderer: 'svg', container: canvas});
    drawings.push(view.runAsync());

    const link = add(
        caption, 'a', 'Save as SVG',
        {href: '#', download: title.toLowerCase().replace(/\W+/g, '-').replace(/-$/, '') + '.svg'});
    link.onclick = () => {
        const text = new XMLSerializer().serializeToString(canvas.querySelector('svg'));
        link.href = 'data:image/svg+xml;charset=utf-8,' + encodeURIComponent(text);
    };
    for (const {name, value, description} of specification.signals ?? []) {
        const field =
            add(add(caption, 'label', description), 'input', '',
                {type: 'number', step: 'any', value: +value.toPrecision(9)});
        field.onchange = () => field.value !== '' && view.signal(name, +field.value).runAsync();
    }
}

function beginPage(title) {
    add(main, 'h1', title);
    if (!canPlot) {
        add(main, 'p', 'There are no plots, because gpu-rdma was built without Vega (libjs-vega).',
            {className: 'problem'});
    }
}
