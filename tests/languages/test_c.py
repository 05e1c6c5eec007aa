from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.languages.c.bodies import bodies
from codewell.languages.c.repair import repair
from codewell.languages.facts import extract_facts
from codewell.languages.parse import parse
from tests.graph.marked import check, edges, find, graph_of

QUEUE = {
    "include/ring/queue.h": """
        #ifndef QUEUE_H
        #define QUEUE_H
        typedef struct queue queue_t;
        struct hooks { int (*flush)(queue_t *); };
        RING_API int queue_push(queue_t *queue, int item) WARN_UNUSED;
        struct hooks *queue_hooks(queue_t *queue);
        extern int queue_limit;
        static inline int queue_empty(queue_t *queue) { return 0; }
        #define QUEUE_FILL(queue) queue_push(queue, queue_limit)
        #endif
    """,
    "lib/queue.c": """
        #include <ring/queue.h>
        struct queue { struct hooks hooks; union { int (*grow)(int); long spare; }; };
        int queue_limit = 8;
        static int grow(int by);
        int queue_push(queue_t *queue, int item) {
            queue->grow(1);  // -> queue.grow
            return grow(item);  // -> queue.c:grow@10
        }
        static int grow(int by) { return by; }
        struct hooks *queue_hooks(queue_t *queue) { return &queue->hooks; }
    """,
}


def test_a_call_goes_through_its_header_to_the_definition():
    graph = check(QUEUE | {
        "app/all.h": '#include "ring/queue.h"\n',
        "app/run.c": """
            #include "all.h"
            static int grow(void) { return 0; }
            void run(queue_t *queue, int (*queue_empty)(void)) {
                queue_push(queue, grow());  // -> queue.c:queue_push, run.c:grow
                queue_hooks(queue)->flush(queue);  // -> queue.c:queue_hooks, hooks.flush
                (*queue_hooks(queue)[0].flush)(queue);  // -> queue.c:queue_hooks, hooks.flush
                QUEUE_FILL(queue);  // -> QUEUE_FILL
                queue_empty();  // -> nothing
            }
        """,
        "app/other.c": "static int queue_push(void) { return 0; }\nint f(void) { return queue_push(); }  // -> other.c:queue_push\n",
    })  # fmt: skip
    callers = ["calls run", "calls QUEUE_FILL"]
    assert edges(graph, "lib/queue.c:queue_push", "in") == callers
    assert edges(graph, "include/ring/queue.h:queue_push", "in") == callers
    assert edges(graph, "lib/queue.c:queue_limit", "in") == ["references QUEUE_FILL"]
    assert edges(graph, "include/ring/queue.h", "in") == ["imports app/all.h", "imports lib/queue.c"]


def test_hundreds_of_callers_are_all_resolved():
    users = {
        f"use/{n}.c": '#include "ring/queue.h"\n'
        + "".join(f"void f{n}_{m}(void) {{ queue_push(0, 0); }}\n" for m in range(10))
        for n in range(30)
    }
    graph = graph_of(QUEUE | users)
    hop = graph.hop(find(graph, "lib/queue.c:queue_push"), "in")
    assert (len(hop.edges), {edge.doubt for edge in hop.edges}, hop.limits) == (301, {None}, [])


def test_fields_in_initialisers():
    graph = graph_of(QUEUE | {"disk.c": """
        #include "ring/queue.h"
        static int write_out(queue_t *queue) { return 0; }
        static const struct hooks table[] = { { .flush = write_out } };
    """})  # fmt: skip
    assert edges(graph, "include/ring/queue.h:hooks.flush", "in") == ["references table"]
    assert edges(graph, "disk.c:write_out", "in") == ["references table"]


def test_a_name_that_no_header_declares_is_not_resolved():
    check({
        "compat/text.c": "int split(char *text) { return 0; }\n",
        "compat/string.h": "int strlcpy(char *, char *, int);\n",
        "a.c": """
            #include <string.h>
            void a(void) { split(0); strlcpy(0, 0, 0); }  // -> ?split, ?strlcpy
        """,
        "b.c": "int split(char *);\nvoid b(void) { split(0); }  // -> text.c:split\n",
    })  # fmt: skip


def test_a_quoted_include_that_is_missing_is_reported():
    graph = graph_of({"a.c": '#include <zlib.h>\n#include "config.h"\n'})
    assert graph.hop(find(graph, "a.c"), "out").remarks == [
        '1 import could not be followed, such as "config.h"'
    ]


def test_twins_under_conditions():
    check({
        "clock.h": """
            long now(void);
            #if defined(TRACING) && !defined(SMALL)
            void trace(int level);
            #else
            #define trace(level) ((void)level)
            #endif
            #ifdef CHECKED
            #define EXPECT(x) fail_unless(x)
            #else
            #define EXPECT(x) (x)
            #endif
            #ifdef LEAKS
            #define malloc(size) counted_malloc(size)
            #endif
        """,
        "clock.c": """
            #include "clock.h"
            void trace(int level) {}
            #ifdef _WIN32
            long now(void) { return 1; }
            long windows(void) { return now(); }  // -> now@5
            #else
            long now(void) { return 2; }
            #endif
            #if 0
            void trace(int level) { it's gone }
            #endif
        """,
        "use.c": """
            #include "clock.h"
            void use(void) {
                now();  // -> ?now@5, ?now@8
            #if !defined _WIN32
                now();  // -> now@8
            #endif
                trace(1);  // -> clock.c:trace@3
                EXPECT(1);  // -> EXPECT
                malloc(1);  // -> ?malloc
            #ifdef LEAKS
                malloc(1);  // -> malloc
            #endif
            }
        """,
    })  # fmt: skip


def test_twins_in_other_programs_and_platforms():
    usage = '#include "tool.h"\nvoid usage(void) {}\nint main(void) { usage(); }  // -> %s.c:usage\n'
    graph = check({
        "tool.h": "void usage(void);\nvoid wait_for(void);\n",
        "pack.c": usage % "pack",
        "unpack.c": usage % "unpack",
        "third.c": '#include "tool.h"\nint main(void) { usage(); }  // -> ?pack.c:usage, ?unpack.c:usage\n',
        "shared.c": '#include "tool.h"\nvoid fail(void) { wait_for(); }  // -> ?unix/wait.c:wait_for, ?win/wait.c:wait_for\n',
        "unix/wait.c": '#include "../tool.h"\nvoid wait_for(void) {}\n',
        "win/wait.c": '#include "../tool.h"\nvoid wait_for(void) {}\n',
        "unix/loop.c": '#include "../tool.h"\nvoid loop(void) { wait_for(); }  // -> unix/wait.c:wait_for\n',
    })  # fmt: skip
    assert edges(graph, "tool.h:wait_for", "in") == ["calls loop", "?calls fail"]


def test_a_stand_in_for_a_library_is_only_possible():
    check({
        "old.h": "#if ZIP_VERSION < 2\n#define zip_size(zip) ((zip)->size)\n#endif\n",
        "a.c": """
            #include "old.h"
            #ifdef _WIN32
            static int strsep(void) { return 0; }
            int windows(void) { return strsep(); }  // -> strsep
            #endif
            int any(void) { return strsep() + zip_size(0); }  // -> ?strsep, ?zip_size
        """,
    })  # fmt: skip


def test_a_macro_counts_from_where_it_is_defined():
    check({"a.c": """
        int step(int n) { return n; }
        int before(void) { return step(1); }  // -> step@2
        #define step(n) step((n) + 1)
        int after(void) { return step(1); }  // -> step@4
    """})  # fmt: skip


def test_code_that_only_a_preprocessor_could_read():
    check({"a.c": """
        #define EACH(item) for (item = first(); item; item = 0)
        #define FLAG(name) unsigned name : 1
        struct state { FLAG(open); };  // -> FLAG
        int ready(void) { return 1; }
        static ALWAYS_INLINE int CALLBACK set(void) { return 1; }
        void go(void) {}
        int walk(int item) {
        #ifdef FAST
            if (ready()) {  // -> ready
        #else
            if (set()) {  // -> set
        #endif
                EACH(item) { go(); }  // -> EACH, go
            }
            SECTION_START(item)
            go();  // -> go
            if (item) EACH(item);  // -> EACH
            /* EACH(item) */ return "FLAG(open)"[0];  // -> nothing
        }
        int last(void) { return walk(0); }  // -> walk
    """})  # fmt: skip


def test_a_functions_statements_do_not_derail_the_outline():
    source = b"""\
int wake_all(void)
{
\tfor_each_online_cpu(cpu) {  /* a brace: } */
#define LATE 5
\t\twake(cpu, "}");
\t}
}

static const struct ops ops = {
\tSLEEP_OPS(suspend, resume)
\tRUNTIME_OPS(idle,
\t\tNULL)
};

int first(void) {
\treturn 1; }
int second(void) {
\treturn 2;
}

typedef struct __attribute__((packed))
{
\tint left;
}
pair;

int outer(void)
{
\tif (a) { b(); } else if (c) { d(); }
\tint inner(int n) { return n; }
}

void counted(void)
{
\tstruct tally { int count; } tally;
}
"""
    parsed = parse(source, "c")
    spans = {one.qualified: (one.start_line, one.end_line) for one in parsed.definitions}
    assert [name for name in spans if name.startswith("wake_all")] == ["wake_all", "wake_all.LATE"]
    assert (spans["wake_all"], spans["ops"], spans["second"]) == ((1, 7), (9, 13), (17, 19))
    assert {"counted.tally.count", "pair.left", "outer.inner"} <= spans.keys()
    assert [one.qualified for one in parse(source.replace(b"\n", b" \n"), "c").definitions] == list(spans)
    assert [source[start:end] for start, end in parsed.comments] == [b"/* a brace: } */"]
    assert bodies(b"void f(void)\n{\n\tif (a) { b(); } else if (c) { d(); }\n}\n")


BLOCKS = [
    "int f(void)\n{\n",
    "void g() {\n",
    "int t[] = {\n",
    "\n}\n",
    "\n};\n",
    "\tx();\n",
    "/* c */",
    "// d\n",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*BLOCKS, "\n#define A 1\n", '"/*"', "/*", "*/", "{", "}"]), max_size=30))
def test_what_is_found_without_the_bodies_is_placed_in_the_whole_text(pieces):
    source = "".join(pieces).encode()
    parsed = parse(source, "c")
    for offset, index in parsed.name_offsets.items():
        found = parsed.definitions[index]
        assert source.startswith(found.name.encode(), offset)
        assert found.start_line <= source.count(b"\n", 0, offset) + 1 <= found.end_line
    assert all(source.startswith((b"/*", b"//"), start) for start, _ in parsed.comments)
    assert all(
        source.endswith(b"*/", 0, end) or source[end] == ord("\n")
        for _, end in parsed.comments
        if end < len(source)
    )


PIECES = [
    *(
        "\n#if A\n",
        "\n#else\n",
        "\n#elif 0\n",
        "\n#endif\n",
        "\n#define A(x) b::c(x)\\\n",
        "\n#include <a>\n",
    ),
    *("class ", "struct ", "enum ", "namespace ", "using ", "template <", "typedef ", "operator ", "friend "),
    *("API_MACRO", "name", "int ", "auto ", "new ", "TEST_F", "::", "->", "/*", "*/", '"', "é"),
    *"(){}[]<>;:,.*&=~ \n",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["c", "cpp"]))
def test_any_text_keeps_its_offsets_and_gives_facts(pieces, language):
    source = "".join(pieces).encode()
    assert list(map(len, repair(source).split(b"\n"))) == list(map(len, source.split(b"\n")))
    assert extract_facts(parse(source, language), source, language)
