"""Parts in C++. They use no header of its standard library, which would take most of the time to compile."""

from dataclasses import replace

from generated.part import Part

VALUE_CLASS = Part(
    "value-class",
    change="layout",
    unsafe="across releases",
    header="""
        class API @Series {
         public:
          @Series() {}
          void add(double value);
          int size() const { return size_; }
          double mean() const { return total_ / size_; }
         private:
        #if $changed
          double lowest_ = 0, highest_ = 0;
        #endif
          double total_ = 0;
          int size_ = 0;
        };""",
    source="""
        void @Series::add(double value) {
        #if $changed
          if (value < lowest_) lowest_ = value;
          if (value > highest_) highest_ = value;
        #endif
          total_ += value;
          ++size_;
        }""",
    use="""
        @Series series;
        series.add(2);
        series.add(4);
        return series.size() != 2 || series.mean() != 3;""",
)

GROWN_CLASS = Part(
    "grown-class",
    change="layout",
    unsafe="across releases",
    header="""
        class API @Logger {
         public:
          explicit @Logger(int level);
          ~@Logger();
          bool enabled(int level) const;
         private:
          int level_;
        #if $changed
          char pattern_[120];
        #endif
          char* line_;
        };""",
    source="""
        @Logger::@Logger(int level) : level_(level), line_(new char[64]) {
        #if $changed
          strncpy(pattern_, "[%l] %v", sizeof pattern_);
        #endif
        }
        @Logger::~@Logger() { delete[] line_; }
        bool @Logger::enabled(int level) const { return level >= level_; }""",
    use="""
        @Logger* quiet = new @Logger(4);
        @Logger* loud = new @Logger(1);
        bool wrong = quiet->enabled(2) || !loud->enabled(2);
        delete loud;
        delete quiet;
        return wrong;""",
)

VIRTUAL_METHODS = Part(
    "virtual-methods",
    change="layout",
    unsafe="across releases",
    header="""
        struct API @Shape {
          virtual ~@Shape();
        #if $changed
          virtual int corners() const = 0;
        #endif
          virtual int area() const = 0;
          virtual int perimeter() const = 0;
        };
        API @Shape* @make_square(int side);""",
    source="""
        @Shape::~@Shape() {}
        struct @Square : @Shape {
          explicit @Square(int length) : side(length) {}
          int corners() const { return 4; }
          int area() const override { return side * side; }
          int perimeter() const override { return 4 * side; }
          int side;
        };
        @Shape* @make_square(int side) { return new @Square(side); }""",
    use="""
        @Shape* shape = @make_square(5);
        int area = shape->area();
        delete shape;
        return area != 25;""",
)

INLINE_FUNCTION = Part(
    "inline-function",
    change="behaviour",
    header="""
        template <typename Number> Number @bucket_of(Number value, Number width) {
        #if $changed
          return (value + width - 1) / width;
        #elif $tidied
          return width ? value / width : 0;
        #else
          return value / width;
        #endif
        }""",
    source="",
    use="return @bucket_of(25, 10) != ($changed ? 3 : 2);",
)

SINGLETON = Part(
    "inline-singleton",
    change="layout",
    unsafe="across releases",
    header="""
        struct API @Settings {
          @Settings() : separator(strdup(",")) {}
          ~@Settings() { free(separator); }
          static @Settings& instance() {
            static @Settings settings;
            return settings;
          }
        #if $changed
          long limits[12] = {};
        #endif
          int precision = 6;
          char* separator;
        };""",
    source="",
    use="return @Settings::instance().precision != 6 || @Settings::instance().separator[0] != ',';",
)

OWNING_GLOBAL = Part(
    "owning-global",
    unsafe="across copies",
    header="""
        class API @Path {
         public:
          explicit @Path(const char* text);
          ~@Path();
          const char* text() const { return text_; }
          static const @Path home;
         private:
          char* text_;
        };""",
    source="""
        @Path::@Path(const char* text) : text_(strcpy(new char[strlen(text) + 1], text)) {}
        @Path::~@Path() { delete[] text_; }
        const @Path @Path::home("/var/lib");""",
    use="return @Path::home.text()[0] != '/';",
)
# A guard lets only the first copy construct it.
INLINE_GLOBAL = replace(
    OWNING_GLOBAL,
    name="inline-global",
    unsafe="never",
    header=OWNING_GLOBAL.header + '\n        inline const @Path @Path::home("/var/lib");',
    source=OWNING_GLOBAL.source.rpartition("\n")[0],
)

PLAIN_GLOBAL = Part(
    "plain-global",
    header="""
        struct API @Counter {
          @Counter();
          ~@Counter();
          long next();
          long value;
          bool is_open;
        };
        API extern @Counter @requests;""",
    source="""
        @Counter::@Counter() : value(0), is_open(true) {}
        @Counter::~@Counter() { is_open = false; }
        long @Counter::next() { return ++value; }
        @Counter @requests;""",
    use="""
        long first = @requests.next();
        return @requests.next() != first + 1;""",
)


def _factory(name: str, on_duplicate: str) -> Part:
    """Static objects register themselves in a template's static member."""
    return Part(
        name,
        header=f"""
            template <typename Product> struct API @Factory {{
              explicit @Factory(const char* key) : name(key), next(first) {{
                if (has(key)) {{ {on_duplicate} }}
                first = this;
              }}
              static bool has(const char* key) {{
                for (@Factory* at = first; at; at = at->next) if (!strcmp(at->name, key)) return true;
                return false;
              }}
              static @Factory* first;
              const char* name;
              @Factory* next;
            }};
            template <typename Product> @Factory<Product>* @Factory<Product>::first;
            struct API @Filter {{ static bool exists(const char* key); }};""",
        source="""
            static @Factory<@Filter> blur("blur");
            bool @Filter::exists(const char* key) { return @Factory<@Filter>::has(key); }""",
        use='return !@Filter::exists("blur");',
    )


GROUPS = [
    [VALUE_CLASS],
    [GROWN_CLASS],
    [VIRTUAL_METHODS],
    [INLINE_FUNCTION],
    [SINGLETON],
    [OWNING_GLOBAL, INLINE_GLOBAL],
    [PLAIN_GLOBAL],
    [
        _factory("strict-factory", 'fprintf(stderr, "%s was already registered\\n", key); abort();'),
        _factory("tolerant-factory", "return;"),
    ],
]
