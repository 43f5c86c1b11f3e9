# A project of its own, which uses an installed kilochain:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(kilochain_examples LANGUAGES C CXX Fortran)

find_package(kilochain 0.1 REQUIRED)

add_executable(fit_cpp fit.cpp)
add_executable(fit_c fit.c)
add_executable(line_fortran line.f90)
foreach(example fit_cpp fit_c line_fortran)
  target_link_libraries(${example} PRIVATE kilochain::kilochain)
endforeach()
