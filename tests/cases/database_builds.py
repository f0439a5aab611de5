"""Builds with database clients and extensions. Each docstring starts with its report."""

from cases.build_trees import APP_IN_PLACE, with_make
from cases.rust_builds import with_cargo
from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from support import needs

SCENARIOS = Scenarios("Build trees, broken and repaired")


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="deparseSelectSql")
def build_two_foreign_data_wrappers(variant: Variant) -> Trial:
    """tds-fdw/tds_fdw#128: a server opens extensions globally, and two have a deparseSelectSql with other arguments.

    Small programs stand in for PostgreSQL and both extensions.
    """
    gcc = needs("gcc")
    rules = {
        "app: main.c postgres_fdw.so tds_fdw.so": f"{gcc} $<",
        "postgres_fdw.so: postgres_plan.c postgres_deparse.c": f"{gcc} -shared -fPIC $^",
        "tds_fdw.so: tds_plan.c tds_deparse.c": f"{gcc} -shared -fPIC {variant.pick('', '-fvisibility=hidden')} $^",
    }
    sources = {
        "main.c": """
            #include <dlfcn.h>
            static int plan(const char* extension, const char* handler) {
              return ((int (*)(void))dlsym(dlopen(extension, RTLD_NOW | RTLD_GLOBAL), handler))();
            }
            int main(void) {
              return plan("$ORIGIN/postgres_fdw.so", "postgres_plan") || plan("$ORIGIN/tds_fdw.so", "tds_plan");
            }
        """,
        "postgres_deparse.c": """
            #include <stdio.h>
            void deparseSelectSql(char* sql, const char* table) { sprintf(sql, "SELECT * FROM %s", table); }
        """,
        "postgres_plan.c": """
            void deparseSelectSql(char*, const char*);
            int postgres_plan(void) { char sql[64]; deparseSelectSql(sql, "orders"); return *sql != 'S'; }
        """,
        "tds_deparse.c": """
            #include <stdio.h>
            void deparseSelectSql(char* sql, long rows, const char* table) {
              sprintf(sql, "SELECT TOP %ld * FROM %s", rows, table);
            }
        """,
        "tds_plan.c": """
            void deparseSelectSql(char*, long, const char*);
            __attribute__((visibility("default"))) int tds_plan(void) {
              char sql[64];
              deparseSelectSql(sql, 10, "orders");
              return *sql != 'S';
            }
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=r"status (-6|-11|1)\n", culprit="lt_dl|libltdl")
def build_host_captures_libltdl(variant: Variant) -> Trial:
    """FreeRADIUS/freeradius-server#1277: a host names its dlopen wrappers as libltdl does, and unixODBC gets some.

    The driver is opened by libltdl, and its handle goes to the host's lt_dlsym. SQLite's driver stands in for FreeTDS.
    """
    odbc = variant.debs("unixodbc-dev", "libodbc2", "libodbcinst2", "libsqliteodbc", with_needs=True)
    prefix = variant.pick("lt", "fr")
    headers = f"-I{odbc.include} -I{odbc.include}/x86_64-linux-gnu"
    library = f"{headers} {odbc.lib}/libodbc.so.2 -Wl,--disable-new-dtags,-rpath,{odbc.lib}"
    rules = {
        "app: main.c libplugin.so": f"{needs('gcc')} -rdynamic $<",
        "libplugin.so: plugin.c": f"{needs('gcc')} -shared -fPIC $< {library}",
    }
    sources = {
        "main.c": f"""
            #include <dlfcn.h>
            void* {prefix}_dlopenext(const char* name) {{ return dlopen(name, RTLD_NOW); }}
            void* {prefix}_dlsym(void* handle, const char* name) {{ return dlsym(handle, name); }}
            int {prefix}_dlclose(void* handle) {{ return dlclose(handle); }}
            const char* {prefix}_dlerror(void) {{ return dlerror(); }}
            int main(void) {{
              int (*start)(void) = {prefix}_dlsym({prefix}_dlopenext("$ORIGIN/libplugin.so"), "start");
              return start();
            }}
        """,
        "plugin.c": f"""
            #include <sqlext.h>
            int start(void) {{
              SQLHANDLE environment, connection;
              SQLCHAR source[] = "Driver={odbc.lib}/odbc/libsqlite3odbc.so;Database=:memory:";
              SQLAllocHandle(SQL_HANDLE_ENV, 0, &environment);
              SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (void*)SQL_OV_ODBC3, 0);
              SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection);
              return !SQL_SUCCEEDED(SQLDriverConnect(connection, 0, source, SQL_NTS, 0, 0, 0, SQL_DRIVER_NOPROMPT));
            }}
        """,
    }
    with_make(variant, rules, sources)
    return APP_IN_PLACE


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="(?i)openssl|libcrypto|libssl|SSL_")
def build_rust_vendored_openssl_libpq(variant: Variant) -> Trial:
    """habitat-sh/builder#1571: a crate's static OpenSSL takes some of the calls of libpq, which has another.

    That one is 1.0.2, whose symbols have no versions. The program is its own server: it agrees to TLS and hangs up.
    """
    rust = variant.store.conda("rust", "rust=1.85")
    vendored = variant.store.conda("static-openssl", "--no-deps", "openssl=1.1.1a")
    libpq = variant.store.conda("old-libpq", "libpq=10", "openssl=1.0.2") / "lib"
    folder, kind = variant.pick((vendored / "lib", "static"), (libpq, "dylib"))
    lines = [f"rustc-link-search={folder}", f"rustc-link-lib={kind}=ssl", f"rustc-link-lib={kind}=crypto"]
    lines += [f"rustc-link-search={libpq}", "rustc-link-lib=dylib=pq"]
    lines += [f"rustc-link-arg=-Wl,--disable-new-dtags,-rpath,{libpq}"]
    main = r"""
        use std::io::{Read, Write};
        extern "C" {
            fn SSL_CTX_new(method: usize) -> usize;
            fn TLSv1_2_method() -> usize;
            fn PQconnectdb(settings: *const u8) -> usize;
            fn PQfinish(connection: usize);
        }
        fn main() {
            let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
            let port = listener.local_addr().unwrap().port();
            let server = std::thread::spawn(move || {
                let (mut client, _) = listener.accept().unwrap();
                client.read_exact(&mut [0; 8]).unwrap();
                client.write_all(b"S").unwrap();
                client.read(&mut [0; 4096]).unwrap()
            });
            let settings = format!("host=127.0.0.1 port={port} user=app sslmode=require\0");
            unsafe {
                PQfinish(PQconnectdb(settings.as_ptr()));
                assert!(SSL_CTX_new(TLSv1_2_method()) != 0);
            }
            assert!(server.join().unwrap() > 0, "no TLS greeting");
        }
    """
    return with_cargo(variant, rust, lines, main)
