cmake_minimum_required(VERSION 3.28)
project(crosstally LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CROSSTALLY_LIBRARIES "" CACHE PATH "The prefix that holds the C++ libraries")

# The prefix also holds the host's C headers, which Emscripten must not see.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/libraries)
foreach(library ankerl boost catch2 fast_float nlohmann)
  file(CREATE_LINK ${CROSSTALLY_LIBRARIES}/include/${library}
       ${CMAKE_BINARY_DIR}/libraries/${library} SYMBOLIC)
endforeach()
include_directories(include)
include_directories(SYSTEM ${CMAKE_BINARY_DIR}/libraries)
add_compile_definitions(JSON_NO_IO BOOST_JSON_NO_LIB BOOST_CONTAINER_NO_LIB
                        BOOST_DISABLE_CURRENT_LOCATION)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Werror
                    -Wreserved-identifier -Wno-missing-field-initializers)

if(EMSCRIPTEN)
  # Even -Oz copies small functions, such as destructors, to each use: 5% of the download.
  set(inline_only_to_shrink -inline-threshold=-20)
  add_compile_definitions(NDEBUG EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
  add_compile_options(-flto -msimd128 -fno-exceptions -fno-rtti -Wno-version-check)
else()
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # The fuzzer links the same objects as the tests, so they all carry its coverage counters.
  add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -gline-tables-only
                      -fno-sanitize-coverage=trace-cmp,stack-depth -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers} -fuse-ld=lld)
endif()

# Makes a folder one compilation unit, so that the libraries' headers are read once for it.
# FAST marks the code that every bucket passes through; the rest is optimised for size.
function(add_folder target folder)
  cmake_parse_arguments(arg FAST "" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  string(REPLACE / _ name ${folder})
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(EMSCRIPTEN)
    # Emscripten maps SSE2, which Boost.JSON scans text with, to WebAssembly's SIMD.
    set(for_speed -O3 -msse2)
    set(for_size -Oz -mllvm ${inline_only_to_shrink})
    target_compile_options(${name} PRIVATE "$<IF:$<BOOL:${arg_FAST}>,${for_speed},${for_size}>")
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# What any module needs: text, dates, fields, filters and probes.
add_library(common STATIC)
set_target_properties(common PROPERTIES LINKER_LANGUAGE CXX)
foreach(folder base filter json libraries local/settings network plan)
  add_folder(common wasm/${folder})
endforeach()
add_folder(common wasm/reply FAST)

add_library(federation STATIC)
set_target_properties(federation PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(federation PUBLIC common)
foreach(folder config counts job kinds live search translate)
  add_folder(federation wasm/${folder})
endforeach()
add_folder(federation wasm/merge FAST)

# The local index and the OpenSearch writer, each of which is a download of its own.
add_library(local_engine STATIC)
set_target_properties(local_engine PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(local_engine PUBLIC common)
foreach(folder store read query)
  add_folder(local_engine wasm/local/${folder} FAST)
endforeach()
foreach(folder ingest opensearch)
  add_folder(local_engine wasm/local/${folder})
endforeach()

# What `crosstally serve` adds to the local index. No page downloads it.
add_library(served_engine STATIC)
set_target_properties(served_engine PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(served_engine PUBLIC local_engine federation)
add_folder(served_engine wasm/served FAST)

if(EMSCRIPTEN)
  # Links a module that runs under a strict Content-Security-Policy and loads nothing by itself.
  function(add_module name)
    add_executable(${name})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_options(
      ${name} PRIVATE -O3 -flto -msimd128 -fno-exceptions -fno-rtti -Wno-version-check -lembind --no-entry
      -sMODULARIZE -sENVIRONMENT=web,worker -sINCOMING_MODULE_JS_API=instantiateWasm,onAbort
      -sDYNAMIC_EXECUTION=0 -sFILESYSTEM=0 -sTEXTDECODER=2 -sSTACK_SIZE=1MB
      -sINITIAL_HEAP=512KB -sALLOW_MEMORY_GROWTH -sABORTING_MALLOC
      -Wl,-mllvm,${inline_only_to_shrink})
  endfunction()

  # The parser is as fast as at -O3, and smaller.
  target_compile_options(wasm_reply PRIVATE -Os "SHELL:-mllvm -inline-threshold=200")

  add_module(engine)
  add_folder(engine wasm/binding)
  set(page_library ${CMAKE_SOURCE_DIR}/wasm/binding/page.js)
  target_link_libraries(engine PRIVATE federation)
  target_link_options(engine PRIVATE -sFETCH -sFETCH_SUPPORT_INDEXEDDB=0 -sEMBIND_AOT
                      -sMALLOC=emmalloc -sEXPORTED_RUNTIME_METHODS=HEAPU8 --js-library=${page_library})
  set_target_properties(engine PROPERTIES LINK_DEPENDS ${page_library})
else()
  find_package(Catch2 3 REQUIRED PATHS ${CROSSTALLY_LIBRARIES} NO_DEFAULT_PATH)
  function(add_tests name)
    add_executable(${name})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
  endfunction()

  add_tests(engine_tests)
  add_folder(engine_tests tests/engine/core)
  target_link_libraries(engine_tests PRIVATE federation)
endif()

if(EMSCRIPTEN)
  add_folder(local_engine wasm/local/binding)
  add_module(local)
  add_folder(local wasm/local/index_binding)
  add_module(writer)
  add_folder(writer wasm/local/writer_binding)
  add_module(served)
  add_folder(served wasm/served_binding)
  target_link_libraries(served PRIVATE wasm_local_index_binding served_engine)
  foreach(module local writer served)
    target_link_libraries(${module} PRIVATE local_engine)
    # Each index has an instance of its own, so its stack is small.
    target_link_options(${module} PRIVATE -sSTACK_SIZE=128KB -sMAXIMUM_MEMORY=4GB)
  endforeach()
  # It reads filters, which recurses.
  target_link_options(served PRIVATE -sSTACK_SIZE=1MB)
else()
  add_tests(search_tests)
  add_folder(search_tests tests/engine/search)
  target_link_libraries(search_tests PRIVATE federation)

  add_tests(local_tests)
  add_folder(local_tests tests/engine/local)
  target_link_libraries(local_tests PRIVATE served_engine)
endif()

if(NOT EMSCRIPTEN)
  add_executable(fuzzer)
  set_target_properties(fuzzer PROPERTIES LINKER_LANGUAGE CXX)
  add_folder(fuzzer tests/fuzz)
  target_link_libraries(fuzzer PRIVATE federation local_engine)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
