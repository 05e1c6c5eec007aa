from tests.graph.marked import check, edges, find, graph_of

STORE = {
    "store/table.h": """
        #pragma once
        #include <memory>
        namespace store {
        class Cursor;
        class STORE_EXPORT Key {
        public:
            Key(const char* text);
            explicit Key(int number);
            int size() const { return 0; }
        };
        struct API Source {
            virtual Cursor* open() = 0;
            void close();
        };
        class STORE_EXPORT LOCKABLE Table final : public Source {
            Q_OBJECT
        public:
            static std::unique_ptr<Table> make();
            Cursor* open() override;
            void close();
            void put(const Key& key, bool sync = false) LOCKS_EXCLUDED(mutex_);
            void put(double amount);
            void put(const Key&, const Key&, const Key&);
        private:
            struct Rep;
            Rep* const rep_ GUARDED_BY(mutex_);
        };
        namespace detail { int hash(const Key& key); }
        void describe(const Key& key);
        }
    """,
    "store/cursor.h": """
        namespace store {
        class Cursor { public: void next(); };
        }
    """,
    "store/table.cc": """
        #include "store/table.h"
        namespace store {
        namespace { void flush() {} }
        struct Table::Rep { Key last; };
        Key::Key(const char* text) {}
        Key::Key(int number) {}
        void Table::put(const Key& key, bool sync) {
            rep_->last.size();  // -> store.Key.size
            flush();  // -> table.cc:store.flush
            close();  // -> table.cc:store.Table.close
            this->Source::close();  // -> table.cc:store.Source.close
        }
        void Table::put(double amount) {}
        void Table::put(const Key& a, const Key& b, const Key& c) {}
        Cursor* Table::open() { return nullptr; }
        void Table::close() {}
        void Source::close() {}
        void describe(const Key& key) {}
        }
        int store::detail::hash(const Key& key) { return key.size(); }  // -> store.Key.size
    """,
}


def test_namespaces_and_using():
    check(STORE | {
        "short.h": '#include "store/table.h"\nnamespace app { using namespace store; }\nnamespace sd = store::detail;\n',
        "main.cc": """
            #include "short.h"
            void describe(int number) {}
            namespace app::inner {
            void a(Key key) {
                detail::hash(key);  // -> table.cc:store.detail.hash
                ::describe(1);  // -> main.cc:describe
            }
            }
            void b(store::Key key) {
                describe(key);  // -> table.cc:store.describe
                sd::hash(key);  // -> table.cc:store.detail.hash
                flush();  // -> nothing
                std::hash(key);  // -> nothing
            }
            void c() { using store::detail::hash; hash("a"); }  // -> table.cc:store.detail.hash
            void d() { using namespace store::detail; hash("a"); }  // -> table.cc:store.detail.hash
        """,
    })  # fmt: skip


def test_overloads():
    check(STORE | {"main.cc": """
        #include "store/table.h"
        using store::Key;
        struct Base { void log(int); void log(const char*); };
        struct Hiding : Base { void log(double) {} };
        struct Widening : Base { using Base::log; void log(double) {} };
        void take(Base*) {}
        void take(Hiding*) {}
        void f(store::Table& table, Key key, Hiding hiding, Widening widening) {
            table.put(key);  // -> table.cc:store.Table.put@8
            table.put("text", true);  // -> table.cc:store.Table.put@8
            table.put("text");  // -> table.cc:store.Table.put@8
            table.put(1);  // -> table.cc:store.Table.put@14
            table.put(key, key, key);  // -> table.cc:store.Table.put@15
            table.put(unknown());  // -> ?store.Table.put@8, ?store.Table.put@14
            hiding.log(1);  // -> Hiding.log
            widening.log(1);  // -> Base.log
            widening.log(1.5);  // -> Widening.log
            take(&hiding);  // -> take@8
            take(&widening);  // -> take@7
        }
    """})  # fmt: skip


def test_auto_pointers_and_containers():
    check(STORE | {"main.cc": """
        #include "store/table.h"
        #include "store/cursor.h"
        using namespace store;
        template <typename T> struct Ref { T* operator->(); T& get(); void close(); };
        template <typename T> T* lookup(int id);
        typedef std::map<int, Ref<Table>> Tables;
        void f(std::vector<std::shared_ptr<Table>> all, Tables named, Ref<Table> ref, Source* source) {
            auto table = Table::make();  // -> store.Table.make
            table->open()->next();  // -> table.cc:store.Table.open, store.Cursor.next
            table.close();  // -> nothing
            table.get()->close();  // -> table.cc:store.Table.close
            for (const auto& one : all) one->close();  // -> table.cc:store.Table.close
            for (auto& [id, one] : named) one.close();  // -> Ref.close
            Tables::const_iterator at; at->second.close();  // -> Ref.close
            named.find(1)->second->close();  // -> table.cc:store.Table.close
            ref.get().close();  // -> Ref.get, table.cc:store.Table.close
            lookup<Cursor>(1)->next();  // -> lookup, store.Cursor.next
            static_cast<Table*>(source)->close();  // -> table.cc:store.Table.close
            auto later = [moved = std::move(table)](Key key) { moved->put(key); };  // -> store.Table.put@8
        }
        template <typename T> void g(T any) { any.next(); }  // -> ?store.Cursor.next
    """})  # fmt: skip


def test_constructions_and_overrides():
    graph = check(STORE | {"main.cc": """
        #include "store/table.h"
        typedef int Count;
        void text(const char* name) { store::Key key(name); Count count; }  // -> store.Key
        void number() { new store::Key(1); }  // -> store.Key
        void made() { std::make_unique<store::Key>("a")->size(); }  // -> store.Key, store.Key.size
        struct Named : store::Key { int n; Named() : Key("a"), n(1) {} };  // -> store.Key
        void use(store::Source& source) { source.open(); source.close(); }
    """})  # fmt: skip
    assert edges(graph, "store/table.cc:store.Key.Key", "in") == [
        "calls text",
        "calls made",
        "calls Named.Named",
    ]
    assert edges(graph, "store/table.cc:store.Table.open", "in") == ["?calls use"]
    assert edges(graph, "store/table.cc:store.Table.close", "in") == ["calls store.Table.put"]
    assert edges(graph, "store/table.h:store.Source.open", "in") == ["calls use", "inherits store.Table.open"]


def test_a_test_is_a_method_of_its_fixture():
    check({"a_test.cc": """
        void fill() {}
        class Fixture : public testing::Test { protected: void fill() {} };
        TEST_F(Fixture, Fills) { EXPECT_TRUE(fill()); }  // -> Fixture.fill
        TEST(Fixture, Plain) { fill(); }  // -> a_test.cc:fill
    """})  # fmt: skip


def test_a_specialised_template_is_one_of_several():
    check({"a.cc": """
        template <class T> struct Codec { static void write(T); };
        template <> struct Codec<int> { static void write(int); };
        void f() { Codec<int>::write(1); }  // -> ?Codec.write, ?Codec<int>.write
    """})  # fmt: skip


def test_a_header_with_no_class_and_a_macro_that_heads_a_block():
    check({
        "span.h": "struct Text {};\nint width(const Text& text, bool wide = false);\n",
        "span.cc": """
            #include "span.h"
            #define WHEN_SET(x) /* any value */ \\
                if (x) /* but zero */
            int width(const Text& text, bool wide) {
                WHEN_SET (!text.empty()) { return width(text); }  // -> WHEN_SET, span.cc:width
            }
        """,
    })  # fmt: skip


def test_a_qualified_call_runs_no_override():
    graph = graph_of({"a.cc": """
        struct Base { virtual void save(); virtual int* id() const = 0; };
        struct Sub : Base { void save() override; };
        void Base::save() {}
        void Sub::save() { Base::save(); }
    """})  # fmt: skip
    [definition] = [
        one for one in graph.files["a.cc"].qualified["Sub.save"] if one.definition.start_line == 5
    ]
    assert graph.hop(definition, "in").edges == []
    assert edges(graph, "a.cc:Base.save", "in") == ["calls Sub.save", "inherits Sub.save"]
    assert find(graph, "a.cc:Base.id").definition.kind == "method"
    assert [edge for edge in edges(graph, "a.cc:Sub", "out") if "contains" in edge] == ["contains Sub.save"]
