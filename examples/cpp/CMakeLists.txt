cmake_minimum_required(VERSION 3.21)
project(example LANGUAGES CXX)

find_package(fuzzyseg 0.1 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE fuzzyseg::fuzzyseg)
