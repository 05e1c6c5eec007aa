import random

import pytest

from codewell.languages.csharp.branches import with_every_branch
from tests.graph.marked import check, edges, graph_of

SHOP = {
    "Shop/Item.cs": """
        namespace Shop;
        public class Item {
          public int Price() => 1;
          public static Item Free() => new Item();  // -> Item
        }
    """,
    "Shop/Other.cs": "namespace Shop.Other { public class Item { public int Price() => 2; } }\n",
}


def test_namespaces_and_using_directives():
    check(SHOP | {
        "App/Plain.cs": """
            using Shop;
            using Shop.Other;
            namespace Shop.Web.Pages {
              class Inside { void F(Item item) { item.Price(); } }  // -> Shop/Item.cs:Item.Price
              class Relative { void F(Other.Item item) { item.Price(); } }  // -> Shop.Other.Item.Price
            }
            namespace App {
              using Shop.Other;
              class Nearer { void F(Item item) { item.Price(); } }  // -> Shop.Other.Item.Price
              class Full { void F() { global::Shop.Item.Free(); } }  // -> Item.Free
            }
        """,
        "App/Renamed.cs": """
            using Ware = Shop.Item;
            using Rest = Shop.Other;
            using Wares = System.Collections.Generic.List<Shop.Item>;
            using static Shop.Item;
            class Renamed {
              void F(Rest.Item other, Wares all) {
                new Ware();  // -> Shop/Item.cs:Item
                other.Price();  // -> Shop.Other.Item.Price
                all[0].Price();  // -> Shop/Item.cs:Item.Price
                Free();  // -> Item.Free
              }
            }
        """,
        "App/Stranger.cs": "using Vendor;\nclass Stranger { void F(Item item) { item.Price(); } }  // -> nothing\n",
    })  # fmt: skip


def test_global_usings_hold_in_their_project_alone():
    check(SHOP | {
        "Web/Web.csproj": '<Project><ItemGroup><!-- <Using Include="Shop" /> --></ItemGroup></Project>',
        "Web/Usings.cs": "global using Shop.Other;\nglobal using Ware = Shop.Item;\n",
        "Web/Page.cs": """
            class Page {
              void F(Item item) { item.Price(); }  // -> Shop.Other.Item.Price
              object G() => new Ware();  // -> Shop/Item.cs:Item
            }
        """,
        "Jobs/Directory.Build.props": '<Project><Using Include="Shop" /></Project>',
        "Jobs/Night/Night.csproj": '<Using Include="Shop.Item" Static="true" /><Using Include="Shop.Item" Alias="Good" />',
        "Jobs/Night/Run.cs": """
            class Run {
              void F(Item item) { item.Price(); }  // -> Shop/Item.cs:Item.Price
              object G() => Free();  // -> Item.Free
            }
        """,
        "Jobs/Night/Make.cs": "class Make { object G() => new Good(); }  // -> Shop/Item.cs:Item\n",
        "Tool/Tool.csproj": "<Project />",
        "Tool/Main.cs": "class Tool { void F(Item item) { item.Price(); } }  // -> nothing\n",
    })  # fmt: skip


def test_of_two_types_with_one_name_the_nearest_and_that_of_its_arity_is_meant():
    check({
        "a/Box.cs": "class Box { public void Open() {} }\nclass Box<T> { public void Open() {} }\n",
        "b/Box.cs": "class Box { public void Open() {} }\n",
        "a/Local.cs": "file class Secret { public static void Tell() {} }\n",
        "a/User.cs": """
            class User {
              void F(Box box) { box.Open(); }  // -> a/Box.cs:Box.Open@1
              void G(Box<int> box) { box.Open(); }  // -> a/Box.cs:Box.Open@2
              void H() { Secret.Tell(); }  // -> nothing
            }
        """,
        "c/User.cs": "class Far { void F(Box box) { box.Open(); } }  // -> ?a/Box.cs:Box.Open, ?b/Box.cs:Box.Open\n",
    })  # fmt: skip


def test_partial_types_are_one():
    graph = check({
        "Drawer.cs": "class Drawer { protected void Slide() {} }\n",
        "Safe.cs": """
            partial class Safe {
              private void Lock() {}
              partial void Opened();
              void Open() { Opened(); }  // -> Safe.Keys.cs:Safe.Opened
              void Pull() { base.Slide(); }  // -> Drawer.Slide
            }
        """,
        "Safe.Keys.cs": """
            partial class Safe : Drawer {
              public Safe(int code) { Lock(); }  // -> Safe.Lock
              partial void Opened() {}
            }
        """,
        "Bank.cs": "class Bank { object Buy() => new Safe(1); }  // -> Safe.cs:Safe\n",
    })  # fmt: skip
    assert edges(graph, "Safe.Keys.cs:Safe", "in") == edges(graph, "Safe.cs:Safe", "in") == ["calls Bank.Buy"]
    assert edges(graph, "Safe.Keys.cs:Safe.Safe", "in") == ["calls Bank.Buy"]


def test_overloads():
    check({"a.cs": """
        class Animal {} class Cat : Animal {}
        class Money { public static implicit operator Money(decimal amount) => null; }
        class Log {
          public void Put(object value) {}
          public void Put(string text) {}
          public void Put(long number) {}
          public void Put(Animal animal) {}
          public void Put(string text, int width = 0, bool bold = false) {}
          public void All(params object[] values) {}
          public void All<T>(T value) {}
          public void Pay(Money money) {}
          public void Pay(string voucher) {}
          public void Day(int? day) {}
          public void Day(string day) {}
          void F(Cat cat, object[] many, Cat? spare) {
            Put("a");  // -> Log.Put@6
            Put(1);  // -> Log.Put@7
            Put(1.5);  // -> Log.Put@5
            Put(cat);  // -> Log.Put@8
            Put(spare);  // -> Log.Put@8
            Put($"{cat}" + 1);  // -> Log.Put@6
            Put("a", bold: true);  // -> Log.Put@9
            Put(Library.Make(cat));  // -> ?Log.Put@5, ?Log.Put@6, ?Log.Put@7, ?Log.Put@8
            All(cat);  // -> Log.All@11
            All(many);  // -> Log.All@10
            All(1, 2);  // -> Log.All@10
            Pay(2m);  // -> Log.Pay@12
            Day(3);  // -> Log.Day@14
            Day(1, 2, 3);  // -> ?Log.Day@14, ?Log.Day@15
          }
        }
    """})  # fmt: skip


def test_overloads_across_bases():
    graph = check({
        "Pen.cs": """
            interface IPen { void Draw(int size); }
            class Pen : IPen {
              public virtual void Draw(int size) {}
              public virtual void Draw(object shape) {}
              public void Draw(string text, int copies) {}
              public void Lift(int height) {}
              private void Tip(string name) {}
              public void Tip(object name) {}
            }
        """,
        "Brush.cs": """
            class Brush : Pen {
              public override void Draw(object shape) { base.Draw(shape); }  // -> Pen.Draw@5
              public void Lift(double height) {}
              void F(Brush? other, IPen pen) {
                Draw(1);  // -> Pen.Draw@4
                Draw("a");  // -> Brush.Draw
                other?.Draw("a", 2);  // -> Pen.Draw@6
                Lift(1);  // -> Brush.Lift
                Tip("a");  // -> Pen.Tip@9
                pen.Draw(1);  // -> IPen.Draw
              }
            }
        """,
    })  # fmt: skip
    assert edges(graph, "Brush.cs:Brush.Draw", "out") == ["calls Pen.Draw", "inherits Pen.Draw"]
    assert edges(graph, "Brush.cs:Brush.Lift", "out") == []
    assert edges(graph, "Pen.cs:IPen.Draw", "in") == ["calls Brush.F", "inherits Pen.Draw"]


def test_extension_methods():
    check(SHOP | {
        "Sums.cs": """
            namespace Shop.Sums;
            public static class Sums {
              public static int Price(this Item item) => 0;
              public static int Price(this Item item, int count) => 0;
              public static T Cheapest<T>(this IEnumerable<T> items) where T : Item => null;
              public static string Slug(this string text) => text;
              extension(Item item) {
                public Item Wrapped() => item;
                public Item Twin => item;
              }
            }
        """,
        "User.cs": """
            using Shop; using Shop.Sums;
            class User {
              void F(Item item, List<Item> all, string name) {
                item.Price();  // -> Item.Price
                item.Price(count: 2);  // -> Sums.Price@5
                Sums.Price(item);  // -> Sums.Price@4
                all.Cheapest().Price();  // -> Sums.Cheapest, Item.Price
                name.Trim().Slug();  // -> Sums.Slug
                item.Wrapped().Twin.Price();  // -> Sums.Wrapped, Item.Price
                Library.Make(item).Slug();  // -> ?Sums.Slug
              }
            }
        """,
        "Stranger.cs": 'class Stranger { void F() { "a".Slug(); } }  // -> nothing\n',
    })  # fmt: skip


def test_types_flow_through_generics_lambdas_and_the_library():
    check(SHOP | {"Shop/User.cs": """
        namespace Shop;
        delegate void Visit<T>(T visited);
        class Box<T> {
          public T Value { get; }
          public Box<R> Map<R>(Func<T, R> change) => null;
          public void Each(Visit<T> visit) {}
          public void When(Func<T, bool> test) {}
          public void When(Func<T, Task<bool>> test) {}
          public class Lid { public T Under() => default; }
          public Lid Top => null;
        }
        class Crate : Box<Item> {}
        class User {
          async Task F<T>(Crate crate, Box<int> box, T bounded, Dictionary<string, Item> byName, Task<Item> later, object any)
              where T : Item {
            crate.Value.Price();  // -> Item.Price
            crate.Top.Under().Price();  // -> Box.Lid.Under, Item.Price
            box.Map(n => Item.Free()).Value.Price();  // -> Box.Map, Item.Free, Item.Price
            crate.Each(item => item.Price());  // -> Box.Each, Item.Price
            crate.When(item => item.Price() > 0);  // -> Box.When@8, Item.Price
            crate.When(async item => true);  // -> Box.When@9
            bounded.Price();  // -> Item.Price
            byName.Values.Where(item => true).Select(item => item).First().Price();  // -> Item.Price
            if (byName.TryGetValue("a", out var found)) found.Price();  // -> Item.Price
            foreach (var (name, item) in byName) item.Price();  // -> Item.Price
            (await later.ConfigureAwait(false)).Price();  // -> Item.Price
            if (any is Item { } matched) matched.Price();  // -> Item.Price
            (any as Item ?? found).Price();  // -> Item.Price
            var pair = (first: found, count: 1);
            pair.first.Price();  // -> Item.Price
            new { Inner = found }.Inner.Price();  // -> Item.Price
            var prices = from each in byName.Values let same = each select same.Price();  // -> Item.Price
          }
        }
    """})  # fmt: skip


def test_constructions():
    graph = check({
        "Line.cs": """
            class Line {
              public Line() : this(1) {}  // -> Line.Line@4
              public Line(int count) {}
              public Line Next { get; set; }
              public void Print() {}
            }
            class AuditAttribute : Attribute {}
            record Sale(Line First);
            record Refund(Line First) : Sale(First);  // -> Sale
        """,
        "User.cs": """
            class User(Line spare) : Line(2) {  // -> Line.Line@4
              Line field = new();  // -> Line
              Line Counted() => new(3);  // -> Line
              void Take(Line line) {}
              [Audit]  // -> AuditAttribute
              void F(Sale sale) {
                Take(new());  // -> User.Take, Line
                List<Line> lines = [new()];  // -> Line
                var copy = sale with { First = new() };  // -> Line
                copy.First.Print();  // -> Line.Print
                spare.Print();  // -> Line.Print
              }
            }
        """,
    })  # fmt: skip
    counted = next(each for each in graph.files["Line.cs"].named["Line"] if each.definition.start_line == 4)
    callers = [(edge.source.definition.name, edge.doubt) for edge in graph.hop(counted, "in").edges]
    assert callers == [("Line", None), ("User", None), ("Counted", None)]
    assert edges(graph, "Line.cs:Sale.First", "in") == ["references User.F"] * 2


def test_properties_delegates_and_locals():
    graph = check({"a.cs": """
        enum Colour { Red }
        class Lamp {
          public Colour Colour { get; set; }
          public int Count => 0;
          public event Action<Lamp> Lit;
          public Func<Lamp> Spare;
          public Lamp this[int index] => this;
          void Glow() {}
          void @switch() {}
          void F(Action Dim) {
            Spare().Glow();  // -> Lamp.Spare, Lamp.Glow
            this[0].Glow();  // -> Lamp.Glow
            Lit += lamp => lamp.Glow();  // -> Lamp.Glow
            Dim();  // -> nothing
            Inner();  // -> Lamp.F.Inner
            this.Count();  // -> ?Lamp.Count
            void Inner() { Colour = Colour.Red; Run(Glow); }
          }
          void Dim() {}
        }
    """})  # fmt: skip
    assert edges(graph, "a.cs:Colour.Red", "in") == ["references Lamp.F.Inner"]
    assert "references Lamp.F.Inner" in edges(graph, "a.cs:Lamp.Glow", "in")


def test_top_level_statements_and_a_long_chain():
    links = ".Then()" * 120
    check({
        "Flow.cs": "class Flow { public Flow Then() => this; public void End() {} }\n",
        "Program.cs": f"""
            var flow = new Flow();
            Finish(flow);  // -> Finish
            void Finish(Flow given) => given{links}
              .End();  // -> Flow.End
        """,
    })  # fmt: skip


def test_every_branch_of_a_condition_is_read():
    check({"a.cs": """
        class Bell {
        #if LOUD
          void Ring() {}
          void Both() {}
        #elif SOFT
          void Hum() {}
        #else
          void Buzz() { Hum(); }  // -> Bell.Hum
          void Both() {}
        #endif
        #if OLD
          void Sound(int times) {
        #else
          void Sound(long times) {
        #endif
        #if LOUD
            Ring();  // -> Bell.Ring
        #else
            Buzz();  // -> Bell.Buzz
        #endif
            Both();  // -> ?Bell.Both@5, ?Bell.Both@10
          }
          int Volume()
        #if LOUD
            => 11;
        #else
            ;
        #endif
          void Last() { Volume(); }  // -> Bell.Volume
        }
    """})  # fmt: skip


@pytest.mark.parametrize("seed", range(3))
def test_broken_code_keeps_its_offsets_and_raises_nothing(seed):
    words = (
        "class A record B < > ( ) { } [ ] ; , . ?. => = new this base var out params using static namespace is from in"
        ' select where : foreach switch with operator extension x 1 ? \n#if\n \n#else\n \n#endif\n /* "'
    )
    choose = random.Random(seed)
    for _ in range(40):
        source = "class A { void F() { " * choose.randrange(2) + " ".join(
            choose.choices(words.split(" "), k=40)
        )
        assert len(with_every_branch(source.encode())) == len(source)
        graph = graph_of({"a.cs": source})
        file = graph.files["a.cs"]
        for index, site in file.sites:
            graph.edges_at(file, index, site)


def test_a_project_means_the_type_of_the_project_that_it_refers_to():
    check({
        "old/Old.csproj": "<Project />",
        "old/Box.cs": "class Box { public void Open() {} }\n",
        "lib/Lib.csproj": "<Project />",
        "lib/Box.cs": "class Box { public void Open() {} }\n",
        "app/App.csproj": r'<ProjectReference Include="..\lib\Lib.csproj" />',
        "tests/Tests.csproj": '<ProjectReference Include="$(Root)App.csproj" />',
        "tests/T.cs": "class T { void F(Box box) { box.Open(); } }  // -> lib/Box.cs:Box.Open\n",
    })  # fmt: skip


def test_the_librarys_methods_keep_their_place():
    check({"a.cs": """
        static class More {
          public static bool IsDigit(this char sign, char least = '0') => char.IsDigit(sign);  // -> nothing
          public static int IndexOf<T>(this IEnumerable<T> all, T item) => 0;
        }
        class Size {
          public override string ToString() => "";
          public string ToString(bool unit = true) => "";
          public override int GetHashCode() => 0;
          void F(IList<Size> list, IEnumerable<Size> any) {
            ToString();  // -> Size.ToString@8
            this.GetHashCode();  // -> Size.GetHashCode
            list.IndexOf(this);  // -> ?More.IndexOf
            any.IndexOf(this);  // -> More.IndexOf
          }
        }
    """})  # fmt: skip


def test_a_static_method_is_not_taken_for_that_of_an_unknown_value():
    graph = graph_of({"a.cs": """
        static class Lists { public static void Get() {} }
        class Cache { public void Get() {} }
        class User { void F(dynamic any) { any.Get(); } }
    """})  # fmt: skip
    assert edges(graph, "a.cs:Lists.Get", "in") == []
    assert edges(graph, "a.cs:Cache.Get", "in") == ["?calls User.F"]
