cmake_minimum_required(VERSION 3.16)
project(chase C CXX)

set(MOONSTEER "${CMAKE_CURRENT_SOURCE_DIR}/../../.." CACHE PATH "The moonsteer checkout")
set(MOONSTEER_LIBRARIES "${MOONSTEER}/target/release" CACHE PATH "Where cargo left the libraries")
option(MOONSTEER_STATIC "Link the library that bindings/build_static makes, in place of the shared one" OFF)

add_executable(chase chase.c)
target_include_directories(chase PRIVATE "${MOONSTEER}/crates/moonsteer_c/include")

# Luau is C++, so both libraries need the C++ runtime. The shared one loads it by itself: ship it with the game.
if(MOONSTEER_STATIC)
  find_package(Threads REQUIRED)
  set_target_properties(chase PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(chase "${MOONSTEER_LIBRARIES}/libmoonsteer_c.a" Threads::Threads ${CMAKE_DL_LIBS})
  if(WIN32)
    target_link_libraries(chase ntdll userenv ws2_32)
  endif()
else()
  target_link_directories(chase PRIVATE "${MOONSTEER_LIBRARIES}")
  target_link_libraries(chase moonsteer_c$<$<BOOL:${MSVC}>:.dll.lib>)
endif()
