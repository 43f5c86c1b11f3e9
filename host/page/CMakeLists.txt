add_library(
  kilochain_page STATIC
  choice.cpp
  cluster_figure.cpp
  corner.cpp
  data_figures.cpp
  evidence_figures.cpp
  histogram_pages.cpp
  html.cpp
  intervals.cpp
  log_scale.cpp
  orbit_figures.cpp
  pages.cpp
  ranks.cpp
  record.cpp
  regression_figure.cpp
  rejection_page.cpp)
target_compile_definitions(kilochain_page PRIVATE KILOCHAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kilochain_page PUBLIC kilochain_plot kilochain_histogram kilochain_report)
