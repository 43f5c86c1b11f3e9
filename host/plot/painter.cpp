#include "host/plot/painter.hpp"

#include <JavaScriptCore/JavaScript.h>

#include <memory>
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

}  // namespace

Painter::Painter() : context_(KILOCHAIN_JS(JSGlobalContextCreate)(nullptr)) {
  evaluate(kilochain_painter_script);
}

Painter::~Painter() { KILOCHAIN_JS(JSGlobalContextRelease)(context_); }

std::string Painter::svg(const std::string& chart) {
  // The chart goes in as a value, so nothing in it can be run.
  KILOCHAIN_JS(JSObjectSetProperty)
  (context_, KILOCHAIN_JS(JSContextGetGlobalObject)(context_), js_string("chart").get(),
   KILOCHAIN_JS(JSValueMakeString)(context_, js_string(chart.c_str()).get()), 0, nullptr);
  evaluate("draw(JSON.parse(chart))");
  return evaluate("drawn()");
}

std::string Painter::evaluate(const char* script) {
  JSValueRef error = nullptr;
  const JSValueRef value = KILOCHAIN_JS(JSEvaluateScript)(context_, js_string(script).get(),
                                                          nullptr, nullptr, 1, &error);
  if (error != nullptr) throw std::runtime_error("Vega failed: " + text_of(context_, error));
  return text_of(context_, value);
}

}  // namespace kilochain::plot
