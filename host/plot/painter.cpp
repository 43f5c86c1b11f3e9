#include "host/plot/painter.hpp"

#include <JavaScriptCore/JavaScript.h>
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "host/shared_library.hpp"

// The build joins Vega and chart.js into one file, and the assembler embeds it.
asm(".pushsection .rodata\n"
    ".local kilochain_painter_script\n"
    "kilochain_painter_script:\n"
    ".incbin \"" KILOCHAIN_PAINTER_SCRIPT
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kilochain_painter_script[];

namespace kilochain::plot {
namespace {

const SharedLibrary& engine() {
  static const SharedLibrary library("libjavascriptcoregtk-4.1.so.0", "libjavascriptcoregtk-4.1-0");
  return library;
}

#define KILOCHAIN_JS(name) engine().find<decltype(name)>(#name)

using JsString = std::unique_ptr<OpaqueJSString, decltype(&JSStringRelease)>;

JsString owned(JSStringRef string) { return {string, KILOCHAIN_JS(JSStringRelease)}; }

JsString js_string(const char* text) {
  return owned(KILOCHAIN_JS(JSStringCreateWithUTF8CString)(text));
}

std::string text_of(JSContextRef context, JSValueRef value) {
  const JsString string = owned(KILOCHAIN_JS(JSValueToStringCopy)(context, value, nullptr));
  std::string text(KILOCHAIN_JS(JSStringGetMaximumUTF8CStringSize)(string.get()), '\0');
  text.resize(KILOCHAIN_JS(JSStringGetUTF8CString)(string.get(), text.data(), text.size()) - 1);
  return text;
}

/// An engine with Vega loaded, which takes some 50 ms.
class Painter {
 public:
  Painter() { evaluate(kilochain_painter_script); }

  std::string svg(const std::string& chart, std::size_t number) {
    // The chart goes in as a value, so nothing in it can be run.
    JSContextRef context = context_.get();
    KILOCHAIN_JS(JSObjectSetProperty)
    (context, KILOCHAIN_JS(JSContextGetGlobalObject)(context), js_string("chart").get(),
     KILOCHAIN_JS(JSValueMakeString)(context, js_string(chart.c_str()).get()), 0, nullptr);
    evaluate(fmt::format("draw(JSON.parse(chart), {})", number).c_str());
    return evaluate("drawn()");
  }

 private:
  std::string evaluate(const char* script) {
    JSValueRef error = nullptr;
    const JSValueRef value = KILOCHAIN_JS(JSEvaluateScript)(context_.get(), js_string(script).get(),
                                                            nullptr, nullptr, 1, &error);
    if (error == nullptr) return text_of(context_.get(), value);
    throw std::runtime_error("Vega failed: " + text_of(context_.get(), error));
  }

  std::unique_ptr<OpaqueJSContext, decltype(&JSGlobalContextRelease)> context_{
      KILOCHAIN_JS(JSGlobalContextCreate)(nullptr), KILOCHAIN_JS(JSGlobalContextRelease)};
};

/// The engine would take SIGUSR1 from the program, to pause its threads with. Once something else
/// in the process has started it, it refuses another signal, and setting an option would crash.
bool configure_engine() {
  if (!engine().find<bool(int)>("JSConfigureSignalForGC")(SIGRTMAX - 4)) return false;
  // A page is drawn before an optimising compiler, or collecting its garbage, can repay its time.
  const auto set_flag = engine().find<int(const char*, int)>("jsc_options_set_boolean");
  set_flag("useDFGJIT", 0);
  set_flag("useConcurrentJIT", 0);
  engine().find<int(const char*, unsigned)>("jsc_options_set_uint")("smallHeapSize", 64U << 20U);
  return true;
}

}  // namespace

std::vector<std::string> paint(const std::vector<std::string>& charts) {
  [[maybe_unused]] static const bool configured = configure_engine();
  std::vector<std::size_t> longest_first(charts.size());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::sort(longest_first, std::greater(), [&](std::size_t i) { return charts[i].size(); });
  std::vector<std::string> drawings(charts.size());
  std::atomic<std::size_t> taken = 0;
  tbb::parallel_for(std::size_t{0}, charts.size(), [&](std::size_t /*worker*/) {
    if (taken >= charts.size()) return;
    Painter painter;
    for (std::size_t next = taken++; next < charts.size(); next = taken++) {
      const std::size_t i = longest_first[next];
      drawings[i] = painter.svg(charts[i], i);
    }
  });
  return drawings;
}

}  // namespace kilochain::plot
