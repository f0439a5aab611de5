// The names in the standard library of Linux and macOS, from sys.stdlib_module_names. Only a target that holds no
// standard library needs the ones written in Python.
#include "finder.hpp"

namespace linkclash::python {
namespace {

constexpr std::string_view compiled_modules =
    " __main__ _abc _ast _asyncio _bisect _blake2 _bz2 _codecs _collections _contextvars _crypt _csv _ctypes _curses"
    " _datetime _decimal _elementtree _frozen_importlib _frozen_importlib_external _functools _hashlib _heapq _hmac"
    " _imp _io _json _locale _lsprof _lzma _md5 _multibytecodec _multiprocessing _opcode _operator _pickle _posixshmem"
    " _posixsubprocess _queue _random _sha1 _sha2 _sha256 _sha3 _sha512 _signal _socket _sqlite3 _sre _ssl _stat"
    " _statistics _string _struct _suggestions _symtable _sysconfig _thread _tokenize _tracemalloc _types _typing _uuid"
    " _warnings _weakref _zoneinfo _zstd _math_integer _remote_debugging _interpreters _tkinter array atexit binascii "
    "builtins cmath errno faulthandler fcntl gc grp itertools"
    " marshal math mmap posix pwd pyexpat readline resource select sys syslog termios time unicodedata zipimport zlib ";

constexpr std::string_view source_modules =
    " __future__ _collections_abc _compat_pickle _markupbase _osx_support _strptime _threading_local _weakrefset abc"
    " argparse ast asyncio base64 bdb bisect bz2 cProfile calendar cmd code codecs codeop collections colorsys"
    " compileall concurrent configparser contextlib copy copyreg csv ctypes curses datetime dbm decimal difflib dis"
    " doctest email encodings ensurepip enum filecmp fileinput fnmatch fractions ftplib functools genericpath getopt"
    " getpass gettext glob gzip hashlib heapq hmac html http imaplib importlib inspect io ipaddress json keyword"
    " linecache locale logging lzma mailbox mimetypes modulefinder multiprocessing netrc ntpath nturl2path numbers"
    " opcode operator optparse os pathlib pdb pickle pickletools pkgutil platform plistlib poplib posixpath pprint"
    " profile pstats pty py_compile pyclbr pydoc queue quopri random re reprlib rlcompleter runpy sched secrets"
    " selectors shelve shlex shutil signal site smtplib socket socketserver sqlite3"
    " ssl stat statistics string stringprep struct subprocess symtable sysconfig tabnanny tarfile tempfile textwrap"
    " threading timeit tkinter token tokenize trace traceback tracemalloc tty turtle types typing unittest urllib uuid"
    " venv warnings wave weakref webbrowser wsgiref xml xmlrpc zipapp zipfile ";

struct Era {
  int first;
  int last;
  std::string_view names;
};

constexpr int current = 99;
constexpr Era eras[] = {
    {0, current, source_modules},
    {7, current, " contextvars dataclasses "},
    {9, current, " graphlib zoneinfo "},
    {11, current, " tomllib "},
    {14, current, " annotationlib compression "},
    {15, current, " profiling "},
    {0, 14, " sre_compile sre_constants sre_parse "},
    {0, 11, " asynchat asyncore distutils imp smtpd "},
    {0, 12, " aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap pipes sndhdr sunau telnetlib uu xdrlib "},
};

}  // namespace

bool is_standard_module(std::string_view name, int minor, bool compiled) {
  const std::string word = concat(' ', name, ' ');
  if (contains(compiled_modules, word)) return true;
  return !compiled && std::any_of(std::begin(eras), std::end(eras), [&](const Era& era) {
    return minor >= era.first && minor <= era.last && contains(era.names, word);
  });
}

}  // namespace linkclash::python
