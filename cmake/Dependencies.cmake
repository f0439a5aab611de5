find_package(Threads REQUIRED)
find_package(LIEF 0.17 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(toml11 4.4 REQUIRED)
find_package(yaml-cpp 0.8 REQUIRED)
find_package(BZip2 REQUIRED)

# Boost.Graph is all headers, and Boost's CMake package would bring the compiled libraries and ICU.
find_path(BOOST_INCLUDE_DIR boost/graph/adjacency_list.hpp REQUIRED)
add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE ${BOOST_INCLUDE_DIR})

find_package(PkgConfig REQUIRED)
pkg_check_modules(capstone REQUIRED IMPORTED_TARGET capstone>=5)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(mbedcrypto REQUIRED IMPORTED_TARGET mbedcrypto>=3)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.36)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# LLVM's own CMake package would ask for all that the rest of LLVM needs. The demangler needs nothing.
find_path(LLVM_DEMANGLE_INCLUDE_DIR llvm/Demangle/ItaniumDemangle.h REQUIRED)
find_library(LLVM_DEMANGLE_LIBRARY libLLVMDemangle.a REQUIRED)
add_library(LLVM::Demangle STATIC IMPORTED)
set_target_properties(LLVM::Demangle PROPERTIES IMPORTED_LOCATION ${LLVM_DEMANGLE_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${LLVM_DEMANGLE_INCLUDE_DIR})

if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  enable_testing()
endif()
