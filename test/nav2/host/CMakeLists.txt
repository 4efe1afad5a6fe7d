cmake_minimum_required(VERSION 3.20)
project(host CXX)

include(../../../nav2_plugin/embedded_planner.cmake)
find_package(Threads REQUIRED)

add_library(commands SHARED commands.cpp)
target_link_libraries(commands PRIVATE embedded_planner)
add_executable(host host.cpp)
target_link_libraries(host ${CMAKE_DL_LIBS} Threads::Threads)
