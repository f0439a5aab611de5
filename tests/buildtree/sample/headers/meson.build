# This folder comes first among the program's include folders, so its header wins.
configure_file(input: 'dnnl_version.h.in', output: 'dnnl_version.h', configuration: {'MINOR': 7})
executable('header_mismatch', 'main.c', link_with: dnnl)
