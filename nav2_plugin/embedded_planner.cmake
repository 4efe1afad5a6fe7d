# The target embedded_planner: the half of the plugin that needs no ROS. The tests use it too.
find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
set(PYBIND11_NOPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)

# A newer ROS may deprecate what the oldest one still needs.
add_compile_options(-Wall -Wextra -Wpedantic -Werror -Wno-error=deprecated-declarations)

add_library(embedded_planner STATIC "${CMAKE_CURRENT_LIST_DIR}/embedded_planner.cpp")
set_target_properties(embedded_planner PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_features(embedded_planner PUBLIC cxx_std_17)
target_compile_definitions(embedded_planner PRIVATE PYTHON_EXECUTABLE="${Python3_EXECUTABLE}")
target_include_directories(embedded_planner PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
target_link_libraries(embedded_planner PRIVATE pybind11::headers Python3::Python ${CMAKE_DL_LIBS})
# Python outlives every planner, and keeps pointers into the library, which must stay loaded.
target_link_options(embedded_planner INTERFACE "LINKER:-z,nodelete")
