// Joins Vega's modules, which are packaged one by one. The build wraps each in a call of `provide`.
const modules = {};

function provide(name, define) {
  modules[name] = {};
  define(modules[name], {}, wanted => modules[wanted]);
}
