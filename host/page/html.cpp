#include "host/page/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "host/page/draw_figures.hpp"
#include "host/plot/painter.hpp"

namespace kilochain::page {
namespace {

constexpr std::string_view style_sheet = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin-top: 2.5rem; } h3 { font-size: 1rem; }
.answer { border-left: 4px solid #0072b2; background: #f2f7fb; padding: .1rem 1rem; }
.answer.doubtful, .warning { border-left: 4px solid #d55e00; background: #fdf3ec; }
.answer p:first-child { font-size: 1.15rem; font-weight: 600; }
.warning { padding: .5rem 1rem; }
figure { margin: 0; break-inside: avoid; } svg { max-width: 100%; height: auto; }
figcaption, footer { color: #555; font-size: .9rem; } footer { margin-top: 2.5rem; }
table { border-collapse: collapse; margin-top: 1rem; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .8rem; text-align: right; border-bottom: 1px solid #ddd; }
pre { background: #f6f7f8; padding: .8rem; font-size: .8rem; overflow: auto; max-height: 45rem; }
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    if (std::string_view("&<>\"").find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += fmt::format("&#{};", int{letter});
    }
  }
  return html;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

std::string opening(const Page& page) {
  std::string html = fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
{}<style>{}</style>
{}<div class="answer{}">
)",
      element("title", page.title), style_sheet, element("h1", page.title),
      page.trustworthy ? "" : " doubtful");
  for (const std::string& sentence : page.answer) html += element("p", sentence);
  html += "</div>\n";
  for (const std::string& warning : page.warnings) {
    html += fmt::format("<p class=\"warning\">Warning: {}</p>\n", escaped(warning));
  }
  return html;
}

std::string figure_section(const Figure& figure, const std::string& svg) {
  std::string html = fmt::format(
      "{}<figure id=\"{}\">\n{}\n{}</figure>\n", element("h2", figure.heading), figure.name, svg,
      element("figcaption", figure.caption + " Saved as " + svg_name(figure.name) + "."));
  if (figure.table.empty()) return html;
  html += "<table>\n";
  for (const auto& line : figure.table) {
    html += "<tr>\n";
    for (const std::string& cell : line)
      html += element(&line == &figure.table[0] ? "th" : "td", cell);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string closing(const Page& page) {
  std::string html = element("h2", "The numbers") + element("pre", page.summary);
  if (!page.models.empty())
    html += element("h2", page.models.size() > 1 ? "The models" : "The model");
  for (const ModelText& model : page.models) {
    if (page.models.size() > 1) html += element("h3", model.name);
    html += element("pre", model.text);
  }
  return html + element("footer", "kilochain " KILOCHAIN_VERSION ", with figures drawn by Vega.") +
         "</html>\n";
}

std::ptrdiff_t place_in_page(const Figure& figure) {
  return std::ranges::find(figure_names, figure.name) - figure_names.begin();
}

std::vector<Figure> all_figures(const Page& page, const Draws& draws, const PageOptions& options) {
  std::vector<Figure> figures = page.figures;
  const Choice choice = choose(page, options);
  if (choice.plotted.empty()) return figures;
  figures.push_back(corner_figure(page, draws, choice));
  figures.push_back(ranks_figure(page, draws, choice));
  if (auto intervals = intervals_figure(page, draws, choice)) figures.push_back(*intervals);
  return figures;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> drawn_files(const Page& page, const Draws& draws,
                                                             const PageOptions& options) {
  std::vector<Figure> figures = all_figures(page, draws, options);
  std::ranges::sort(figures, {}, place_in_page);
  std::vector<std::string> charts;
  charts.reserve(figures.size());
  for (const Figure& figure : figures) {
    if (place_in_page(figure) == std::ssize(figure_names)) {
      throw std::runtime_error(fmt::format("'{}' is not among the figures' names", figure.name));
    }
    charts.push_back(figure.chart.dump());
  }
  const std::vector<std::string> drawings = plot::paint(charts);
  std::vector<std::pair<std::string, std::string>> files;
  std::string html = opening(page);
  for (std::size_t i = 0; i < figures.size(); ++i) {
    files.emplace_back(svg_name(figures[i].name), drawings[i]);
    html += figure_section(figures[i], drawings[i]);
  }
  files.emplace_back(html_name, html + closing(page));
  return files;
}

}  // namespace kilochain::page
