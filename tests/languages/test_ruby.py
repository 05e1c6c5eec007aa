import random
import re
from pathlib import Path

from tests.graph.marked import check, edges, graph_of


def test_constants_by_lexical_scope_then_by_ancestors():
    check({
        "lib/shop.rb": """
            module Shop
              class Fault; end
              class Base
                class Fault; end
                class Note; end
              end
            end
            class Note; end
        """,
        "lib/shop/cart.rb": """
            module Shop
              class Cart < Base
                def close
                  Fault.new  # -> Shop.Fault
                  Note.new  # -> Shop.Base.Note
                  ::Note.new  # -> shop.rb:Note
                  Cart::Fault.new  # -> Shop.Base.Fault
                end
              end
            end
            class Shop::Till
              def close = Fault.new  # -> nothing
            end
        """,
        "app/admin/report.rb": "class Admin::Report\n  def self.run; end\nend\n",
        "bin.rb": "Admin::Report.run  # -> Admin.Report.run\nOther::Report.run  # -> nothing\n",
    })  # fmt: skip


def test_a_class_is_whole_however_many_files_open_it():
    graph = check({
        "lib/cart.rb": "class Cart\n  def total = tax  # -> Cart.tax\nend\n",
        "lib/extra.rb": "module Rounding\n  def round; end\nend\nclass Cart\n  include Rounding\n  def tax; end\nend\n",
        "lib/text.rb": "class String\n  def shout; end\nend\ndef Cart.load; end\nCart.class_eval do\n  def dump; end\nend\n",
        "use.rb": """
            cart = Cart.new  # -> cart.rb:Cart
            cart.round(cart.total, cart.dump)  # -> Rounding.round, Cart.total, Cart.dump
            Cart.load("a".shout)  # -> text.rb:load, String.shout
        """,
    })  # fmt: skip
    assert "calls use.rb" in edges(graph, "lib/extra.rb:Cart", "in")


def test_each_application_has_its_own_classes():
    user = "class User\n  def self.locate; end\nend\n"
    check({
        "web/Gemfile": "", "web/user.rb": user, "web/a.rb": "User.locate  # -> web/user.rb:User.locate\n",
        "api/Gemfile": "", "api/user.rb": user, "api/a.rb": "User.locate  # -> api/user.rb:User.locate\n",
        "task.rb": "User.locate  # -> ?web/user.rb:User.locate, ?api/user.rb:User.locate\n",
    })  # fmt: skip


def test_the_order_of_ancestors_and_super():
    graph = check({"a.rb": """
        module First; def pay; end; end
        module Second; def pay; end; end
        module Logged; def ship; end; end
        module Finders; def pay; end; end
        class Base
          def pay; end
          def self.open; end
        end
        class Cart < Base
          include First
          include Second
          prepend Logged
          extend Finders
          def ship = pay  # -> Second.pay
          def self.open
            super  # -> Base.open
            pay  # -> Finders.pay
            new.ship  # -> Cart, Logged.ship
          end
        end
        class Gift < Base
          def pay(sum) = super(sum)  # -> Base.pay
        end
        Base.new.pay  # -> Base, Base.pay
    """})  # fmt: skip
    assert "?calls a.rb" in edges(graph, "a.rb:Gift.pay", "in")
    assert "inherits Gift.pay" in edges(graph, "a.rb:Base.pay", "in")


def test_singleton_methods_are_apart_from_instance_methods():
    check({"a.rb": """
        module Money
          def round; end
          module_function :round
          module_function
          def split = round  # -> Money.round
        end
        module Tax
          extend self
          def rate; end
        end
        class Cart
          def load; end
          class << self
            def load; end
            attr_accessor :store
            def fresh = load  # -> Cart.load@15
          end
          def again = self.class.load(load)  # -> Cart.load@15, Cart.load@13
        end
        Money.round(Money.split, Tax.rate)  # -> Money.round, Money.split, Tax.rate
        Cart.store = 1  # -> Cart.store
        Cart.again  # -> ?Cart.again
    """})  # fmt: skip


def test_attributes_aliases_and_delegates():
    graph = check({
        "line.rb": "class Line\n  def total; end\n  def count=(n); end\n  def [](key); end\n  def <<(part); end\nend\n",
        "cart.rb": """
            class Cart
              attr_reader :line
              attr_accessor :note
              alias first line  # -> Cart.line
              alias_method :head, :line  # -> Cart.line
              def_delegators :@line, :total  # -> Line.total
              define_method(:last) { line }  # -> Cart.line
              def initialize
                @line = Line.new  # -> Line
              end
            end
        """,
        "use.rb": """
            cart = Cart.new
            cart.first.total  # -> Cart.first, Line.total
            cart.head.count = 2  # -> Cart.head, Line.count=
            cart.note ||= cart.total  # -> Cart.note, Cart.total
            cart.last << 1  # -> Cart.last, Line.<<
            cart.send(:line)  # -> Cart.line
        """,
    })  # fmt: skip
    assert edges(graph, "cart.rb:Cart.initialize", "in") == ["calls use.rb"]


def test_values_flow_through_variables_returns_and_blocks():
    check({"a.rb": """
        class Line; def total; end; end
        class Gift; def total; end; end
        class Fault < StandardError; def code; end; end
        class Cart
          def self.build = new
          def lines = @lines ||= [Line.new]
          def each_gift = yield(Gift.new)
          def pick
            return Line.new if lines.empty?
            Gift.new
          end
          def sum(given, total)
            total  # -> nothing
            given.total  # -> ?Line.total
            lines.each { |one| one.total }  # -> Cart.lines, Line.total
            lines.map(&:total)  # -> Cart.lines, Line.total
            each_gift { |given| given.total }  # -> Cart.each_gift, Gift.total
            given.total if given.is_a?(Gift)  # -> Gift.total
            case given
            when Line then "#{given.total}"  # -> Line.total
            end
            pick.total  # -> Cart.pick, ?Line.total, ?Gift.total
            given = Gift.new
            given.dup.total  # -> Gift.total
          rescue Fault => fault
            fault.code  # -> Fault.code
          end
        end
        class Basket < Cart; def weigh; end; end
        Basket.build.tap { |one| one.weigh }  # -> Cart.build, Basket.weigh
        Point = Struct.new(:x) do
          def far?; end
        end
        Point.new(1).far?  # -> Point, Point.far?
    """})  # fmt: skip


def test_a_value_that_may_be_an_array_has_a_namesake_there():
    check({"a.rb": """
        class Reply
          def each; end
          def finish; end
          def body = empty? ? [] : self
        end
        Reply.new.body.each  # -> Reply, Reply.body, ?Reply.each
        Reply.new.body.finish  # -> Reply, Reply.body, Reply.finish
    """})  # fmt: skip


def test_concerns_hooks_and_models():
    graph = check({
        "priced.rb": """
            module Priced
              extend ActiveSupport::Concern
              included do
                before_save :round, if: :exact?
                def self.cheap; end
              end
              class_methods do
                def dear; end
              end
              module ClassMethods
                def free; end
              end
              def round = self.class.free  # -> Priced.ClassMethods.free
              def exact?; end
            end
            module Tagged
              def self.included(base) = base.extend(Macros)
              module Macros; def tag; end; end
            end
        """,
        "line_item.rb": """
            class LineItem < ActiveRecord::Base
              include Priced, Tagged
              belongs_to :order
              scope :recent, -> { dear }  # -> Priced.dear
              tag  # -> Tagged.Macros.tag
            end
        """,
        "order.rb": """
            class Order < ActiveRecord::Base
              has_many :line_items
              def close
                LineItem.cheap(LineItem.free)  # -> Priced.cheap, Priced.ClassMethods.free
                line_items.recent.each { |item| item.round }  # -> Order.line_items, LineItem.recent, Priced.round
                LineItem.where(a: 1).first.order.close  # -> LineItem.order, Order.close
              end
            end
        """,
    })  # fmt: skip
    assert edges(graph, "priced.rb:Priced.exact?", "in") == ["references Priced"]


def test_examples_see_their_groups():
    check({
        "lib/cart.rb": "class Cart\n  def total; end\n  def self.empty; end\nend\n",
        "spec/spec_helper.rb": "def sign_in; end\n",
        "script.rb": "def stray; end\n",
        "spec/cart_spec.rb": """
            RSpec.describe Cart do
              let(:cart) { described_class.new }
              before { @other = Cart.new }
              def fill; end
              context "when full" do
                it "adds up" do
                  cart.total(fill, sign_in)  # -> Cart.total, fill, sign_in
                  @other.total  # -> Cart.total
                  subject.total(described_class.empty)  # -> Cart.total, Cart.empty
                  stray  # -> nothing
                end
              end
            end
        """,
    })  # fmt: skip


def test_what_a_project_adds_to_other_classes():
    check({
        "lib/cart.rb": "class Cart\n  def total; end\nend\n",
        "lib/patch.rb": "module Timed\n  def total; end\n  def took; end\nend\nCart.prepend(Timed)\n",
        "test/helper.rb": "module Minitest::Assertions\n  def assert_paid(sum); end\nend\n",
        "test/cart_test.rb": """
            class CartTest < ActiveSupport::TestCase
              setup { @cart = Cart.new }
              test "adds up" do
                assert_paid @cart.total, @cart.took  # -> Minitest.Assertions.assert_paid, Cart.total, Timed.took
              end
            end
        """,
    })  # fmt: skip


def test_required_files():
    graph = graph_of({
        "lib/shop/json.rb": "",
        "lib/shop.rb": 'require_relative "shop/json"\n',
        "test/a.rb": 'require "shop/json"\n',
        "test/b.rb": 'require "json"\n',
    })  # fmt: skip
    assert edges(graph, "lib/shop/json.rb", "in") == ["imports lib/shop.rb", "imports test/a.rb"]


def test_damaged_source_still_gives_an_answer_for_every_site():
    chance, whole = random.Random(1), Path(__file__).read_text()
    programs = re.findall(r'(?s)"""\n(.*?)"""', whole)
    for _ in range(60):
        words = chance.choice(programs).split(" ")
        for _ in range(4):
            words[chance.randrange(len(words))] = chance.choice(
                ["", "(", "end", "::", "|", "[", ".", "=", "&:"]
            )
        graph = graph_of({"a.rb": " ".join(words)})
        file = graph.files["a.rb"]
        for index, site in file.sites:
            assert all(edge.target.file is file for edge in graph.edges_at(file, index, site))


def test_a_view_that_names_a_method_is_a_possible_user():
    graph = graph_of({
        "cart.rb": "class Cart\n  def total; end\n  def close = total\nend\n",
        "show.html.erb": "<p><%= @cart.total %></p>\n",
    })  # fmt: skip
    assert edges(graph, "cart.rb:Cart.total", "in") == ["calls Cart.close", "?references show.html.erb"]
