cmake_minimum_required(VERSION 3.16)
project(chase C CXX)

set(MOONSTEER "${CMAKE_CURRENT_SOURCE_DIR}/../../.." CACHE PATH "The moonsteer checkout")
set(MOONSTEER_LIBRARIES "${MOONSTEER}/target/release" CACHE PATH "Where cargo left the libraries")

# Luau is C++, so the static library needs a C++ linker. The shared one needs nothing else.
find_package(Threads REQUIRED)
add_library(moonsteer STATIC IMPORTED)
set_target_properties(moonsteer PROPERTIES
  IMPORTED_LOCATION "${MOONSTEER_LIBRARIES}/${CMAKE_STATIC_LIBRARY_PREFIX}moonsteer_c${CMAKE_STATIC_LIBRARY_SUFFIX}"
  IMPORTED_LINK_INTERFACE_LANGUAGES CXX
  INTERFACE_INCLUDE_DIRECTORIES "${MOONSTEER}/crates/moonsteer_c/include")
target_link_libraries(moonsteer INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(moonsteer INTERFACE ntdll userenv ws2_32)
endif()

add_executable(chase chase.c)
target_link_libraries(chase moonsteer)
