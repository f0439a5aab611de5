"""Parts in the C that is also C++."""

from dataclasses import replace

from generated.part import Part

CHECKSUM = Part(
    "checksum",
    change="behaviour",
    header="API unsigned @checksum(const char* text);",
    source="""
        unsigned @mix(unsigned sum, unsigned char byte) {
        #if $changed
          return (sum * 33) ^ byte;
        #else
          return sum * 31 + byte;
        #endif
        }
        unsigned @checksum(const char* text) {
          unsigned sum = 0;
        #if $tidied
          while (*text) sum = @mix(sum, *text++);
        #else
          for (size_t at = 0; at < strlen(text); at++) sum = @mix(sum, text[at]);
        #endif
          return sum;
        }""",
    use='return @checksum("abc") != ($changed ? 108832u : 96354u);',
)

UNITS = Part(
    "renumbered-enum",
    change="behaviour",
    header="""
        enum @unit {
        #if $changed
          @millisecond,
        #endif
          @second, @minute, @hour };
        API long @to_millis(long count, enum @unit unit);""",
    source="""
        long @to_millis(long count, enum @unit unit) {
          switch (unit) {
            case @second: return count * 1000;
            case @minute: return count * 60000;
            case @hour: return count * 3600000;
            default: return count;
          }
        }""",
    use="return @to_millis(2, @minute) != 120000;",
)

SIGNATURE = Part(
    "new-parameter",
    change="behaviour",
    unsafe="across releases",
    header="""
        #if $changed
        API int @count_byte(const char* text, size_t length, int byte);
        #else
        API int @count_byte(const char* text, int byte);
        #endif""",
    source="""
        #if $changed
        int @count_byte(const char* text, size_t length, int byte) {
        #else
        int @count_byte(const char* text, int byte) {
          size_t length = strlen(text);
        #endif
          int count = 0;
          for (size_t at = 0; at < length; at++) count += text[at] == byte;
          return count;
        }""",
    use="""
        #if $changed
          return @count_byte("a,b,c,d", 4, ',') != 2;
        #else
          return @count_byte("a,b,c,d", ',') != 3;
        #endif""",
)

VERSION_CHECK = Part(
    "version-check",
    change="behaviour",
    header="""
        #define FORMAT_LEVEL ($changed ? 17 : 16)
        API void @require_level(int compiled_for);""",
    source="""
        void @require_level(int compiled_for) {
          if (compiled_for == FORMAT_LEVEL) return;
          fprintf(stderr, "headers are of level %d, but the library is of level %d\\n", compiled_for, FORMAT_LEVEL);
          abort();
        }""",
    use="@require_level(FORMAT_LEVEL); return 0;",
)

INSERTED_FIELD = Part(
    "inserted-field",
    change="layout",
    unsafe="across releases",
    header="""
        struct @image {
          int width;
        #if $changed
          int stride;
        #endif
          int height;
          const unsigned char* pixels;
        };
        API long @brightness(const struct @image* image);""",
    source="""
        long @brightness(const struct @image* image) {
          long sum = 0;
        #if $tidied
          if (!image) return 0;
        #endif
          for (int at = 0; at < image->width * image->height; at++) sum += image->pixels[at];
          return sum;
        }""",
    use="""
        static const unsigned char pixels[] = {1, 2, 3, 4, 5, 6};
        struct @image image;
        memset(&image, 0, sizeof image);
        image.width = 3;
        image.height = 2;
        image.pixels = pixels;
        return @brightness(&image) != 21;""",
)

GROWN_STRUCT = Part(
    "grown-struct",
    change="layout",
    unsafe="across releases",
    header="""
        struct @stream {
          long position, limit;
        #if $changed
          long history[6];
        #endif
        };
        API void @stream_open(struct @stream* stream, long limit);
        API long @stream_skip(struct @stream* stream, long count);""",
    source="""
        void @stream_open(struct @stream* stream, long limit) {
          memset(stream, 0, sizeof *stream);
          stream->limit = limit;
        }
        long @stream_skip(struct @stream* stream, long count) {
          stream->position += count;
          if (stream->position > stream->limit) stream->position = stream->limit;
          return stream->position;
        }""",
    use="""
        struct { struct @stream stream; const char* title; } reader;
        reader.title = "input";
        @stream_open(&reader.stream, 10);
        return @stream_skip(&reader.stream, 25) != 10 || reader.title[0] != 'i';""",
)

# Only the library sees the layout, so either release will do as long as it gets every call.
OPAQUE_HANDLE = Part(
    "opaque-handle",
    change="layout",
    header="""
        struct @queue;
        API struct @queue* @queue_new(void);
        API void @queue_push(struct @queue* queue, int item);
        API int @queue_pop(struct @queue* queue);
        API void @queue_free(struct @queue* queue);""",
    source="""
        struct @queue {
        #if $changed
          long pushes, pops;
        #endif
          int* items;
          int count;
        };
        struct @queue* @queue_new(void) {
          struct @queue* queue = (struct @queue*)calloc(1, sizeof *queue);
          queue->items = (int*)calloc(16, sizeof(int));
          return queue;
        }
        void @queue_push(struct @queue* queue, int item) { if (queue->count < 16) queue->items[queue->count++] = item; }
        int @queue_pop(struct @queue* queue) { return queue->count ? queue->items[--queue->count] : -1; }
        void @queue_free(struct @queue* queue) {
        #if $tidied
          if (!queue) return;
        #endif
          free(queue->items);
          free(queue);
        }""",
    use="""
        struct @queue* queue = @queue_new();
        @queue_push(queue, 7);
        int item = @queue_pop(queue);
        @queue_free(queue);
        return item != 7;""",
)

EXTENDED_HANDLE = Part(
    "extended-handle",
    change="layout",
    unsafe="across releases",
    header="""
        struct @document;
        API struct @document* @document_parse(const char* text);
        API size_t @document_length(const struct @document* document);
        API void @document_free(struct @document* document);
        #if $changed
        API int @document_first(const struct @document* document);
        #endif""",
    source="""
        struct @document {
        #if $changed
          size_t length;
          char* text;
        #else
          char* text;
          size_t length;
        #endif
        };
        struct @document* @document_parse(const char* text) {
          struct @document* document = (struct @document*)malloc(sizeof *document);
          document->text = strdup(text);
          document->length = strlen(text);
          return document;
        }
        size_t @document_length(const struct @document* document) { return document->length; }
        void @document_free(struct @document* document) { free(document->text); free(document); }
        #if $changed
        int @document_first(const struct @document* document) { return document->text[0]; }
        #endif""",
    use="""
        struct @document* document = @document_parse("hello");
        int wrong = @document_length(document) != 5;
        #if $changed
        wrong |= @document_first(document) != 'h';
        #endif
        @document_free(document);
        return wrong;""",
)

NEW_FUNCTION = Part(
    "new-function",
    change="addition",
    header="""
        API int @clamp(int value, int low, int high);
        #if $changed
        API int @to_byte(int value);
        #endif""",
    source="""
        int @clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }
        #if $changed
        int @to_byte(int value) { return @clamp(value, 0, 255); }
        #endif""",
    use="""
        #if $changed
          return @to_byte(300) != 255;
        #else
          return @clamp(300, 0, 255) != 255;
        #endif""",
)

PRIVATE_STATE = Part(
    "private-state",
    change="addition",
    header="""
        API void @locale_setup(void);
        API int @locale_upper(int letter);
        #if $changed
        API int @locale_is_upper(int letter);
        #endif""",
    source="""
        static unsigned char* upper_table;
        void @locale_setup(void) {
          if (upper_table) return;
          upper_table = (unsigned char*)malloc(256);
          for (int at = 0; at < 256; at++) upper_table[at] = at >= 'a' && at <= 'z' ? at - 32 : at;
        }
        int @locale_upper(int letter) { return upper_table[letter & 255]; }
        #if $changed
        int @locale_is_upper(int letter) { return upper_table[letter & 255] == letter; }
        #endif""",
    use="""
        @locale_setup();
        #if $changed
        if (!@locale_is_upper('Q')) return 1;
        #endif
        return @locale_upper('q') != 'Q';""",
)

GROWN_ARRAY = Part(
    "grown-array",
    change="layout",
    unsafe="across releases",
    header="""
        #define SQUARE_COUNT ($changed ? 96 : 8)
        API extern long @squares[SQUARE_COUNT];
        API void @squares_fill(void);""",
    source="""
        long @squares[SQUARE_COUNT];
        void @squares_fill(void) { for (long at = 0; at < SQUARE_COUNT; at++) @squares[at] = at * at; }""",
    use="""
        @squares_fill();
        return @squares[SQUARE_COUNT - 1] != (SQUARE_COUNT - 1) * (SQUARE_COUNT - 1);""",
)

OPERATIONS = Part(
    "table-of-functions",
    change="layout",
    unsafe="across releases",
    header="""
        struct @codec {
        #if $changed
          const char* name;
        #endif
          int (*encode)(int);
          int (*decode)(int);
        };
        API const struct @codec* @default_codec(void);""",
    source="""
        static int zigzag(int value) { return value < 0 ? -2 * value - 1 : 2 * value; }
        static int unzigzag(int code) { return code % 2 ? -(code + 1) / 2 : code / 2; }
        const struct @codec @zigzag_codec = {
        #if $changed
          "zigzag",
        #endif
          zigzag, unzigzag};
        const struct @codec* @default_codec(void) { return &@zigzag_codec; }""",
    use="""
        const struct @codec* codec = @default_codec();
        return codec->encode(-3) != 5 || codec->decode(5) != -3;""",
)


def _registry(name: str, on_duplicate: str) -> Part:
    """The library's constructor registers what is built in."""
    return Part(
        name,
        header="API void @driver_add(const char* name);\nAPI int @driver_find(const char* name);",
        source=f"""
            const char* @drivers[16];
            int @driver_count;
            int @driver_find(const char* name) {{
              for (int at = 0; at < @driver_count; at++) if (!strcmp(@drivers[at], name)) return at;
              return -1;
            }}
            void @driver_add(const char* name) {{
              if (@driver_find(name) >= 0) {{ {on_duplicate} }}
              if (@driver_count < 16) @drivers[@driver_count++] = name;
            }}
            __attribute__((constructor)) static void add_drivers(void) {{ @driver_add("file"); }}""",
        use='return @driver_find("file") < 0;',
    )


STRICT_REGISTRY = _registry("strict-registry", 'fprintf(stderr, "driver %s is registered twice\\n", name); abort();')
TOLERANT_REGISTRY = _registry("tolerant-registry", "return;")

# Here the users register, each under its own name or all under one.
OWN_SCHEMAS = Part(
    "own-schemas",
    header="API void @schema_add(const char* name);\nAPI int @schema_known(const char* name);",
    source="""
        struct schema { const char* name; struct schema* next; };
        static struct schema* schemas;
        int @schema_known(const char* name) {
          for (struct schema* at = schemas; at; at = at->next) if (!strcmp(at->name, name)) return 1;
          return 0;
        }
        void @schema_add(const char* name) {
          if (@schema_known(name)) {
            fprintf(stderr, "schema %s already exists\\n", name);
            exit(1);
          }
          struct schema* added = (struct schema*)malloc(sizeof *added);
          added->name = name;
          added->next = schemas;
          schemas = added;
        }""",
    user_globals='__attribute__((constructor)) static void add_schema(void) { @schema_add("$user.schema"); }',
    use='return !@schema_known("$user.schema");',
)
COMMON_SCHEMA = replace(
    OWN_SCHEMAS,
    name="common-schema",
    user_globals=OWN_SCHEMAS.user_globals.replace("$user", "common"),
    use=OWN_SCHEMAS.use.replace("$user", "common"),
)

FREED_GLOBAL = Part(
    "freed-global",
    unsafe="across copies",
    header="API const char* @last_error(void);",
    source="""
        char* @error_text;
        __attribute__((constructor)) static void make_error_text(void) { @error_text = (char*)calloc(1, 80); }
        __attribute__((destructor)) static void drop_error_text(void) { free(@error_text); }
        const char* @last_error(void) { return @error_text; }""",
    use="return @last_error()[0] != 0;",
)
CLEARED_GLOBAL = replace(
    FREED_GLOBAL,
    name="cleared-global",
    unsafe="never",
    source=FREED_GLOBAL.source.replace("free(@error_text);", "free(@error_text); @error_text = 0;"),
)
COUNTED_GLOBAL = replace(
    FREED_GLOBAL,
    name="counted-global",
    unsafe="never",
    source="""
        char* @error_text;
        int @error_users;
        __attribute__((constructor)) static void make_error_text(void) {
          if (@error_users++ == 0) @error_text = (char*)calloc(1, 80);
        }
        __attribute__((destructor)) static void drop_error_text(void) { if (--@error_users == 0) free(@error_text); }
        const char* @last_error(void) { return @error_text; }""",
)

# A library takes at most one part of each group, since they share names.
GROUPS = [
    [CHECKSUM],
    [UNITS],
    [SIGNATURE],
    [VERSION_CHECK],
    [INSERTED_FIELD],
    [GROWN_STRUCT],
    [OPAQUE_HANDLE],
    [EXTENDED_HANDLE],
    [NEW_FUNCTION],
    [PRIVATE_STATE],
    [GROWN_ARRAY],
    [OPERATIONS],
    [STRICT_REGISTRY, TOLERANT_REGISTRY],
    [OWN_SCHEMAS, COMMON_SCHEMA],
    [FREED_GLOBAL, CLEARED_GLOBAL, COUNTED_GLOBAL],
]
