# The faulty programs of CMakeLists.txt, but for the one that needs LLVM's OpenMP.
project('sample', 'c', 'cpp')

settings = static_library('settings', 'double_free/settings.cpp')
reader = shared_library('reader', 'double_free/reader.cpp', link_with: settings)
writer = shared_library('writer', 'double_free/writer.cpp', link_with: settings)
executable('double_free', 'double_free/main.cpp', link_with: [reader, writer])

legacy = static_library('legacy', 'archives/legacy_checksum.c')
codec = static_library('codec', 'archives/codec.c', 'archives/codec_checksum.c')
executable('archive_conflict', 'archives/main.c', link_with: [legacy, codec])

configure_file(input: 'headers/dnnl_version.h.in', output: 'dnnl_version.h', configuration: {'MINOR': 0})
dnnl = shared_library('dnnl', 'headers/dnnl.c')
subdir('headers')
