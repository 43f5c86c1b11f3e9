find_package(nlohmann_json 3.10 REQUIRED)
find_path(KILOCHAIN_VEGA_DIR vega-view.min.js PATHS /usr/share/javascript/vega REQUIRED
          DOC "The folder of Vega's modules, from the package libjs-vega")
find_path(KILOCHAIN_JAVASCRIPTCORE_DIR JavaScriptCore/JavaScript.h PATH_SUFFIXES webkitgtk-4.1
          REQUIRED)

# One script: the modules that charts need, each after those it requires, and then chart.js.
file(READ modules.js script)
foreach(module util canvas time format loader statistics dataflow scale scenegraph expression
               event-selector selections functions runtime parser view encode view-transforms
               transforms)
  string(REPLACE selections selection stem ${module})
  set(path ${KILOCHAIN_VEGA_DIR}/vega-${stem}.min.js)
  file(READ ${path} text)
  string(APPEND script "provide('vega-${module}', function(exports, module, require) {\n${text}\n});\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
file(READ chart.js text)
string(APPEND script "${text}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS modules.js chart.js)
# Its name changes with its text, so that whatever embeds it is compiled again.
string(SHA1 digest "${script}")
set(script_path ${CMAKE_CURRENT_BINARY_DIR}/painter-${digest}.js)
if(NOT EXISTS ${script_path})
  file(WRITE ${script_path} "${script}")
endif()

add_library(kilochain_plot STATIC chart.cpp contours.cpp painter.cpp sample.cpp)
target_compile_definitions(kilochain_plot PRIVATE KILOCHAIN_PAINTER_SCRIPT="${script_path}")
target_include_directories(kilochain_plot SYSTEM PRIVATE ${KILOCHAIN_JAVASCRIPTCORE_DIR})
target_link_libraries(kilochain_plot PUBLIC kilochain_common nlohmann_json::nlohmann_json
                                     PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
