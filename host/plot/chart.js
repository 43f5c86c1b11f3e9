// Translates a Chart (see chart.hpp) into a Vega specification, and has Vega draw it as SVG.
const {View} = modules['vega-view'];
const {parse} = modules['vega-parser'];
Object.assign(
    modules['vega-dataflow'].transforms, modules['vega-transforms'],
    modules['vega-view-transforms'], modules['vega-encode']);
// With no fonts to measure, Vega would allow every letter the width of an M.
modules['vega-scenegraph'].textMetrics.width = (item, text) =>
    0.56 * item.fontSize * String(text ?? '').length;

const font = 'Helvetica, Arial, sans-serif';
const ink = '#222';
const dashes = [5, 3];
const config = {
  aria: false,
  background: 'white',
  axis: {
    domain: false,
    tickColor: ink,
    labelColor: ink,
    labelFont: font,
    labelFontSize: 12,
    labelOverlap: 'parity',
    labelSeparation: 4,
    titleColor: ink,
    titleFont: font,
    titleFontSize: 14,
    titleFontWeight: 'normal',
    titlePadding: 8,
  },
  legend: {labelColor: ink, labelFont: font, labelFontSize: 13, labelLimit: 0, columnPadding: 16},
  title: {color: ink, font, fontSize: 13, fontWeight: 'normal', frame: 'group'},
  text: {font, fontSize: 12},
};

const constants = values =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, {value}]));

// The user's text reaches Vega only as titles, data and the ranges of scales, never as expressions.
const lookup = (name, domain, range) => ({name, type: 'ordinal', domain, range});

function scalesOf(name, axis, range) {
  const scale = {name, type: axis.scale, domain: [axis.low, axis.high], range, zero: false};
  if (axis.labels.length === 0) return [scale];
  return [scale, lookup(`${name}_labels`, axis.ticks, axis.labels)];
}

function axesOf(name, axis, orient, length) {
  if (!axis.numbered && axis.title === '') return [];
  const size = Math.max(Math.abs(axis.low), Math.abs(axis.high));
  const isExtreme = size < 1e-3 || (size >= 1e7 && axis.high - axis.low > 1e4);
  const spec = {
    scale: name,
    orient,
    title: String(axis.title) || undefined,
    tickCount: axis.ticks.length || Math.max(3, Math.round(length / (orient === 'left' ? 55 : 80))),
    format: isExtreme ? '~e' : undefined,
    tickMinStep: axis.whole ? 1 : undefined,
    values: axis.ticks.length > 0 ? axis.ticks : undefined,
    ticks: axis.numbered,
    labels: axis.numbered,
    // Room for most numbers, so that the titles of neighbouring panels line up.
    minExtent: orient === 'left' && axis.numbered ? 42 : undefined,
  };
  if (axis.slanted) {
    Object.assign(spec, {labelAngle: -45, labelAlign: 'right', labelOverlap: false, minExtent: 46});
  }
  if (axis.labels.length > 0) {
    const text = {scale: `${name}_labels`, field: 'value'};
    Object.assign(spec, {labelOverlap: false, encode: {labels: {update: {text}}}});
  }
  return [spec];
}

/// The outline of rings on linear axes, in pixels.
function pathOf(layer, {x, y, width, height}) {
  const starts = new Set(layer.starts);
  const steps = layer.x.map((_, i) => {
    const across = width * (layer.x[i] - x.low) / (x.high - x.low);
    const down = height * (y.high - layer.y[i]) / (y.high - y.low);
    return `${i === 0 ? 'M' : starts.has(i) ? 'ZM' : 'L'}${across.toFixed(1)},${down.toFixed(1)}`;
  });
  return `${steps.join('')}Z`;
}

const isFilled = layer => ['area', 'shape', 'symbol', 'text'].includes(layer.mark);

function paintOf(layer) {
  const {colour, opacity, size, dashed, symbol} = layer.style;
  if (!isFilled(layer)) {
    const pen = {stroke: colour, strokeOpacity: opacity, strokeWidth: size, strokeJoin: 'round'};
    return dashed ? {...pen, strokeDash: dashes} : pen;
  }
  const extras = {
    symbol: {size: (2 * size) ** 2, shape: symbol || 'circle'},
    text: {align: 'center', dy: -10},
  };
  return {fill: colour, fillOpacity: opacity, ...extras[layer.mark]};
}

function markOf(layer, panel, name) {
  const enter = constants(paintOf(layer));
  if (['shape', 'outline'].includes(layer.mark)) {
    enter.path = {value: pathOf(layer, panel)};
    return {mark: {type: 'path', encode: {enter}}};
  }
  const fields = ['x', 'y', 'x2', 'y2', 'text'].filter(field => layer[field].length > 0);
  for (const field of fields) enter[field] = field === 'text' ? {field} : {scale: field[0], field};
  const values = layer.x.map((_, i) => Object.fromEntries(fields.map(key => [key, layer[key][i]])));
  // Numbers that are not finite arrive as null.
  const known = values.filter(datum => !Object.values(datum).includes(null));
  return {
    data: {name, values: known},
    mark: {type: layer.mark, from: {data: name}, encode: {enter}},
  };
}

function groupOf(panel) {
  const {left, top, width, height} = panel;
  const layers = panel.layers.filter(layer => layer.x.length > 0)
                     .map((layer, index) => markOf(layer, panel, `layer${index}`));
  const box = extras => ({enter: constants({width, height, ...extras})});
  return {
    type: 'group',
    encode: box({x: left, y: top}),
    title: panel.title ? {text: String(panel.title)} : undefined,
    data: layers.flatMap(layer => layer.data ?? []),
    scales: [...scalesOf('x', panel.x, [0, width]), ...scalesOf('y', panel.y, [height, 0])],
    axes: [...axesOf('x', panel.x, 'bottom', width), ...axesOf('y', panel.y, 'left', height)],
    marks: [
      {type: 'group', encode: box({clip: true}), marks: layers.map(layer => layer.mark)},
      {type: 'rect', encode: box({stroke: ink, strokeWidth: 0.8})},
    ],
  };
}

/// One entry for each text in the layers' styles.
function legendOf(chart) {
  const named = chart.panels.flatMap(panel => panel.layers).filter(layer => layer.style.legend);
  const entries = [...new Map(named.map(layer => [layer.style.legend, layer])).values()];
  if (entries.length === 0) return {};
  const looks = {
    text: ({style}) => style.legend,
    shape: layer => !isFilled(layer) ? 'stroke' :
        layer.mark === 'symbol'      ? layer.style.symbol || 'circle' :
                                       'square',
    size: layer => !isFilled(layer) ? 500 :
        layer.mark === 'symbol'     ? 50 :
                                      170,
    fill: ({style}) => style.colour,
    opacity: ({style}) => style.opacity,
    stroke: ({style}) => style.colour,
    strokeWidth: layer => isFilled(layer) ? 0 : layer.style.size,
    strokeDash: ({style}) => style.dashed ? dashes : [1, 0],
  };
  const indices = entries.map((_, index) => index);
  const {text, ...channels} =
      Object.fromEntries(Object.keys(looks).map(key => [key, `legend_${key}`]));
  const hasLongText = entries.some(layer => layer.style.legend.length > 30);
  const columns = hasLongText ? 1 : entries.length > 4 ? 3 : 4;
  const place = chart.legend_inside ?
      {orient: 'top-right', offset: 0} :
      {orient: 'top', direction: 'horizontal', columns, offset: 10};
  return {
    scales:
        Object.keys(looks).map(key => lookup(`legend_${key}`, indices, entries.map(looks[key]))),
    legends: [{
      ...channels,
      clipHeight: 16,
      symbolLimit: 0,
      ...place,
      encode: {labels: {update: {text: {scale: text, field: 'value'}}}},
    }],
  };
}

/// Hundredths of a pixel are enough, and XML has no place for control characters.
const tidied = svg =>
    svg.replace(/<(?:path|line) [^>]*>/g, tag => tag.replace(/(\.\d\d)\d+(?![e\d])/g, '$1'))
        .replace(/[\x00-\x1f\ufffe\uffff]/g, '\ufffd');

/// Vega numbers clips across all that it has drawn. These names depend on the one chart alone.
function withOwnIds(svg, number) {
  const ids = new Map();
  return svg.replace(/(<[^>]*(?:url\(#|id="))(clip\d+)/g, (_, before, id) => {
    if (!ids.has(id)) ids.set(id, `chart${number}clip${ids.size}`);
    return before + ids.get(id);
  });
}

let outcome;

/// Vega works in promises, which the engine settles before it runs the next script.
function draw(chart, number) {
  const spec = {
    width: Math.max(...chart.panels.map(panel => panel.left + panel.width)),
    height: Math.max(...chart.panels.map(panel => panel.top + panel.height)),
    padding: 8,
    marks: chart.panels.map(groupOf),
    ...legendOf(chart),
  };
  outcome = {};
  const view = new View(parse(spec, config), {renderer: 'none'});
  view.error = error => outcome.error = error;
  view.toSVG().then(svg => outcome.svg = withOwnIds(tidied(svg), number), view.error);
}

function drawn() {
  if (outcome.error) throw outcome.error;
  return outcome.svg;
}
