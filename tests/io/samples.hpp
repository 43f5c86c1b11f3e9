// Small tables in the formats of archives.
#pragma once

#include <fitsio.h>

#include <sstream>

#include "tests/io/files.hpp"

namespace kilochain {

inline std::string bytes_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline constexpr const char* ipac =
    "\\ A note\n\\fixlen = T\n"
    "|id     |x       |\n"
    "|char   |double  |\n"
    "|       |km / s  |\n"
    "|none   |-99     |\n"
    " Sum 1   1.500\n"
    " none    -99.0    \n"
    " Total  -2\n";

inline constexpr const char* vizier =
    "#\n#   VizieR Astronomical Server\n\n#Name: J/one\n"
    "id;x\n ;km / s\n-----;-----\nSum 1;1.500\n     ;     \nTotal;   -2\n\n";

/// Two tables: one binary, with a column of each kind, and one ASCII.
inline std::string fits_bytes() {
  const ScratchFile file("", ".fits");
  fitsfile* fits = nullptr;
  int status = 0;
  fits_create_file(&fits, ("!" + file.path).c_str(), &status);
  const auto create = [&](int type, std::vector<const char*> names, std::vector<const char*> forms,
                          const char* title) {
    fits_create_tbl(fits, type, 0, static_cast<int>(names.size()), const_cast<char**>(names.data()),
                    const_cast<char**>(forms.data()), nullptr, title, &status);
  };
  const auto write = [&]<class Value>(int column, int type, std::vector<Value> values) {
    fits_write_col(fits, type, column, 1, 1, std::ssize(values), static_cast<void*>(values.data()),
                   &status);
  };
  create(BINARY_TBL, {"flux", "id", "big", "name", "x", "n", "ok"},
         {"2D", "K", "W", "4A", "E", "I", "L"}, "stars");
  fits_write_key_lng(fits, "TNULL6", -1, "", &status);
  fits_write_key_str(fits, "TUNIT5", "mag", "", &status);
  fits_set_hdustruc(fits, &status);
  write(1, TDOUBLE, std::vector<double>{1, 2, 3, 4});
  write(2, TLONGLONG, std::vector<LONGLONG>{5853498713190525697, -3});
  write(3, TULONGLONG, std::vector<ULONGLONG>{18446744073709551615ULL, 0});
  write(4, TSTRING, std::vector<const char*>{"a b", " "});
  write(5, TFLOAT, std::vector<float>{0.1F, NAN});
  write(6, TSHORT, std::vector<short>{-1, 7});
  write(7, TLOGICAL, std::vector<char>{1, 0});
  create(ASCII_TBL, {"y", "k"}, {"F6.2", "I3"}, "notes");
  write(2, TINT, std::vector<int>{0, 5});
  write(1, TDOUBLE, std::vector<double>{1.25});
  fits_close_file(fits, &status);
  EXPECT_EQ(status, 0);
  return bytes_of(file.path);
}

}  // namespace kilochain
